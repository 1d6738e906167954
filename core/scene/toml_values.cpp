#include "scene/toml_values.hpp"

#include <fmt/ranges.h>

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

std::string toml_array(const std::vector<std::string>& values) {
  constexpr std::size_t width = 100;
  std::string line = fmt::format("[{}]", fmt::join(values, ", "));
  if (line.size() <= width) return line;
  std::string lines = "[";
  std::size_t column = width;
  for (const std::string& value : values) {
    if (column + value.size() + 2 > width) {
      lines += "\n ";
      column = 1;
    }
    lines += ' ' + value + ',';
    column += value.size() + 2;
  }
  return lines + "\n]";
}

}  // namespace escapade
