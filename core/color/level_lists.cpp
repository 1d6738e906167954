#include "color/level_lists.hpp"

#include <algorithm>

#include "base/error.hpp"
#include "base/text.hpp"
#include "base/text_file.hpp"

namespace escapade {
namespace {

bool is_gpl_heading(const TextLine& line) { return lower_case(line.text).starts_with("gimp palette"); }

unsigned gpl_color(std::string_view line) {
  constexpr std::string_view separators = " \t,;";
  unsigned color = 0;
  std::string_view rest = line;
  for (int channel = 0; channel < 3; ++channel) {
    const std::string_view word = rest.substr(0, rest.find_first_of(separators));
    const auto level = number_in<std::uint8_t>(word);
    if (!level)
      throw InputError("{} is not a color; write red, green and blue from 0 to 255, as 255 128 0", shown(line));
    color = color << 8 | *level;
    rest.remove_prefix(std::min(rest.find_first_not_of(separators, word.size()), rest.size()));
  }
  return color;
}

struct LevelList {
  unsigned line = 0;
  std::string levels;
};

// Finds `palette = [...]`, which may take several lines. Its items are numbers, where those of a scene are text.
std::optional<LevelList> rust_fractal_list(std::string_view text) {
  std::optional<LevelList> list;
  for (auto [number, line] : uncommented_lines(text)) {
    line = line.substr(0, line.find('#'));
    if (!list) {
      const std::vector<std::string_view> sides = split(line, '=');
      if (sides.size() != 2 || lower_case(sides[0]) != "palette" || !sides[1].starts_with('[')) continue;
      list = LevelList{number, ""};
      line = sides[1].substr(1);
    }
    list->levels.append(line.substr(0, line.find(']'))) += ' ';
    if (line.find(']') != std::string_view::npos)
      return list->levels.find_first_of("\"'") == std::string::npos ? list : std::nullopt;
  }
  return std::nullopt;
}

}  // namespace

std::vector<unsigned> keys_of_levels(std::string_view list, LevelOrder order) {
  const bool is_red_first = order == LevelOrder::RedFirst;
  std::vector<std::string_view> levels = split(list, ',');
  if (levels.back().empty()) levels.pop_back();
  if (levels.empty() || levels.size() % 3 != 0) {
    throw InputError("the list has {} numbers; give {} for each color", levels.size(),
                     is_red_first ? "red, green and blue" : "blue, green and red");
  }
  if (levels.size() > 3 * most_listed_colors) throw InputError("give at most {} colors", most_listed_colors);
  std::vector<unsigned> keys(levels.size() / 3);
  for (std::size_t i = 0; i < levels.size(); ++i) {
    const auto level = number_in<std::uint8_t>(levels[i]);
    if (!level) {
      throw InputError("number {} of the list is {}; use a whole number from 0 to 255", i + 1, shown(levels[i]));
    }
    keys[i / 3] |= unsigned{*level} << 8 * (is_red_first ? 2 - i % 3 : i % 3);
  }
  return keys;
}

bool has_gpl_heading(std::string_view text) { return std::ranges::any_of(filled_lines(text), is_gpl_heading); }

Palette gpl_palette(std::string_view text, std::string_view name) {
  const std::vector<TextLine> lines = uncommented_lines(text);
  const auto heading = std::ranges::find_if(lines, is_gpl_heading);
  if (heading == lines.end()) throw InputError("this is not a palette of GIMP's, whose first line is GIMP Palette");
  Palette palette;
  for (const TextLine& line : std::span(heading + 1, lines.end())) {
    const std::string key = lower_case(split(line.text, ':').front());
    if (key == "name" || key == "columns" || key == "channels") continue;
    palette.keys.push_back(with_context(fmt::format("{}:{}", name, line.number), [&] { return gpl_color(line.text); }));
    if (palette.keys.size() > most_listed_colors)
      throw InputError("{}:{}: give at most {} colors", name, line.number, most_listed_colors);
  }
  if (palette.keys.empty())
    throw InputError("the file has no color; write red, green and blue on each line, as 255 128 0");
  return palette;
}

bool has_rust_fractal_palette(std::string_view text) { return rust_fractal_list(text).has_value(); }

Palette rust_fractal_file_palette(std::string_view text, std::string_view name) {
  const std::optional<LevelList> list = rust_fractal_list(text);
  if (!list)
    throw InputError("it has no line such as palette = [0, 0, 0, 255, 128, 0]; if it is a scene, give it as one");
  return with_context(fmt::format("{}:{}: palette", name, list->line),
                      [&] { return rust_fractal_palette(list->levels); });
}

Palette rust_fractal_palette(std::string_view levels) {
  Palette palette{.keys = keys_of_levels(levels, LevelOrder::RedFirst)};
  // A list that closes the ring itself would show its first color twice.
  if (palette.keys.size() > 1 && palette.keys.front() == palette.keys.back()) palette.keys.pop_back();
  return palette;
}

}  // namespace escapade
