#include "scene/toml_values.hpp"

#include <fmt/format.h>

namespace escapade {

std::string toml_string(std::string_view text) {
  std::string quoted = "\"";
  for (const char letter : text) {
    const auto code = static_cast<unsigned char>(letter);
    if (code < ' ' || code == 0x7f) {
      quoted += fmt::format("\\u{:04x}", code);
      continue;
    }
    if (letter == '"' || letter == '\\') quoted += '\\';
    quoted += letter;
  }
  return quoted + '"';
}

// A scene file's reader keeps no sign on zero.
std::string toml_real(double number) { return fmt::format("{}", number == 0 ? 0.0 : number); }

}  // namespace escapade
