#include "color/kf_text.hpp"

#include "base/error.hpp"
#include "base/text.hpp"
#include "base/text_file.hpp"
#include "color/level_lists.hpp"

namespace escapade {
namespace {

constexpr std::string_view key_letters = "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789_";

std::string unescaped_shader(std::string_view value) {
  std::string shader;
  for (std::size_t i = 0; i < value.size(); ++i) {
    if (value[i] != '\\') {
      shader += value[i];
    } else if (++i < value.size()) {
      const std::size_t control = std::string_view("nrt").find(value[i]);
      shader += control == std::string_view::npos ? value[i] : "\n\r\t"[control];
    }
  }
  return shader;
}

bool is_numbers(std::string_view text) {
  return text.find_first_of("0123456789") != std::string_view::npos &&
         text.find_first_not_of("0123456789+-.,eE \t") == std::string_view::npos;
}

// Refuses a line that is no entry, if ignoring it could move the view. Prose passes.
void refuse_mistyped_entry(std::string_view line, std::string_view word, std::string_view rest) {
  refuse_stray_number(line);
  if (!word.empty() && (rest.starts_with('=') || is_numbers(rest)))
    throw InputError("{} has no colon after it; write Key: value", shown(word));
}

}  // namespace

std::string_view without_remark(std::string_view value) {
  for (const std::string_view mark : {" #", "\t#", " //", "\t//", " ;", "\t;"}) {
    value = value.substr(0, value.find(mark));
  }
  return trim(value);
}

void refuse_stray_number(std::string_view line) {
  if (is_numbers(line)) throw InputError("{} has no key; if it continues the line before, join them", shown(line));
}

std::vector<KfEntry> kf_entries(std::string_view text, std::string_view name) {
  std::vector<KfEntry> entries;
  for (const auto& [number, line] : filled_lines(text)) {
    const std::string_view word = line.substr(0, line.find_first_not_of(key_letters));
    const std::string_view rest = trim(line.substr(word.size()));
    if (!word.empty() && rest.starts_with(':')) {
      const std::string_view value = rest.substr(1);
      entries.push_back({number, std::string(word),
                         word == "GLSL" ? unescaped_shader(trim(value)) : std::string(without_remark(value))});
    } else if (!entries.empty() && entries.back().key == "GLSL") {
      // A shader that is pasted in by hand runs on to the next key.
      entries.back().value.append("\n").append(line);
    } else {
      with_context(fmt::format("{}:{}", name, number), [&, line = line] { refuse_mistyped_entry(line, word, rest); });
    }
  }
  return entries;
}

Palette kf_palette(std::string_view colors) {
  return {.keys = keys_of_levels(colors, LevelOrder::BlueFirst), .blend = Blend::Cosine};
}

}  // namespace escapade
