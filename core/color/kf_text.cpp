#include "color/kf_text.hpp"

#include "base/error.hpp"
#include "base/text.hpp"
#include "base/text_file.hpp"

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

std::string_view without_remark(std::string_view value) {
  for (const std::string_view mark : {" #", "\t#", " //", "\t//", " ;", "\t;"}) {
    value = value.substr(0, value.find(mark));
  }
  return trim(value);
}

bool is_numbers(std::string_view text) {
  return text.find_first_of("0123456789") != std::string_view::npos &&
         text.find_first_not_of("0123456789+-.,eE \t") == std::string_view::npos;
}

// Says what is wrong with a line that is no entry, if ignoring it could move the view. Prose gets an empty text.
std::string fault_of(std::string_view line, std::string_view word, std::string_view rest) {
  if (is_numbers(line)) return fmt::format("{} has no key; if it continues the line before, join them", shown(line));
  if (!word.empty() && (rest.starts_with('=') || is_numbers(rest))) {
    return fmt::format("{} has no colon after it; write Key: value", shown(word));
  }
  return "";
}

}  // namespace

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
    } else if (const std::string fault = fault_of(line, word, rest); !fault.empty()) {
      throw InputError("{}:{}: {}", name, number, fault);
    }
  }
  return entries;
}

Palette kf_palette(std::string_view colors) {
  std::vector<std::string_view> levels = split(colors, ',');
  if (levels.back().empty()) levels.pop_back();
  if (levels.empty() || levels.size() % 3 != 0) {
    throw InputError("the list has {} numbers; give blue, green and red for each color", levels.size());
  }
  if (levels.size() > 3 * kf_table_entries) throw InputError("give at most {} colors", kf_table_entries);
  Palette palette;
  palette.blend = Blend::Cosine;
  palette.keys.resize(levels.size() / 3);
  for (std::size_t i = 0; i < levels.size(); ++i) {
    const auto level = number_in<std::uint8_t>(levels[i]);
    if (!level) {
      throw InputError("number {} of the list is {}; use a whole number from 0 to 255", i + 1, shown(levels[i]));
    }
    palette.keys[i / 3] |= unsigned{*level} << 8 * (i % 3);
  }
  return palette;
}

}  // namespace escapade
