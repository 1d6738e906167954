#include "color/palette_file.hpp"

#include <algorithm>
#include <array>
#include <charconv>

#include "base/error.hpp"
#include "base/text.hpp"
#include "base/text_file.hpp"
#include "color/kf_text.hpp"

namespace escapade {
namespace {

constexpr std::size_t most_map_colors = 256;

bool has_kf_colors(std::string_view text) {
  return std::ranges::any_of(filled_lines(text), [](const TextLine& line) {
    const std::size_t colon = line.text.find(':');
    return colon != std::string_view::npos && lower_case(trim(line.text.substr(0, colon))) == "colors";
  });
}

Palette kf_file_palette(std::string_view text, std::string_view name) {
  const std::vector<KfEntry> entries = kf_entries(text, name);
  const auto colors = std::find_if(entries.rbegin(), entries.rend(),
                                   [](const KfEntry& entry) { return lower_case(entry.key) == "colors"; });
  if (colors == entries.rend()) throw InputError("the file has no Colors line; give one that holds a palette");
  return with_context(fmt::format("{}:{}: Colors", name, colors->line), [&] { return kf_palette(colors->value); });
}

struct MapLine {
  unsigned levels = 0;  // The line starts with this many of red, green and blue.
  unsigned color = 0;
  std::string_view rest;
};

MapLine map_line(std::string_view text) {
  MapLine line{.rest = text};
  for (; line.levels < 3; ++line.levels) {
    int number = 0;
    const auto [end, error] = std::from_chars(line.rest.data(), line.rest.data() + line.rest.size(), number);
    if (error != std::errc()) break;
    // Fractint sends six bits to the display, on which 63 is full brightness.
    const unsigned level = static_cast<unsigned>(number) % 256 / 4;
    line.color = line.color << 8 | (level * 255 + 31) / 63;
    line.rest.remove_prefix(end - line.rest.data());
    line.rest.remove_prefix(std::min(line.rest.find_first_not_of(" \t,;"), line.rest.size()));
  }
  return line;
}

bool starts_as_map(std::string_view text) {
  const std::vector<TextLine> lines = uncommented_lines(text);
  return !lines.empty() && map_line(lines.front().text).levels == 3;
}

bool starts_with_letter(std::string_view text) {
  const std::string first = lower_case(text.substr(0, 1));
  return first >= "a" && first <= "z";
}

// A short map makes a short ring. Fractint pads it with gray, which a display of 16 colors never showed.
Palette map_palette(std::string_view text, std::string_view name) {
  Palette palette;
  palette.blend = Blend::None;
  std::vector<unsigned>& keys = palette.keys;
  std::size_t notes = 0;
  for (const auto& [number, words] : uncommented_lines(text)) {
    if (keys.size() + notes >= most_map_colors) break;
    const MapLine line = map_line(words);
    if (line.levels == 3) {
      // As in Fractint, a note between colors takes a place, and shows the color before it.
      for (; notes > 0; --notes) keys.push_back(keys.back());
      keys.push_back(line.color);
    } else if (line.levels == 0 || (line.levels == 1 && starts_with_letter(line.rest))) {
      notes += keys.empty() ? 0 : 1;
    } else {
      throw InputError("{}:{}: {} is not a color; write red, green and blue from 0 to 255, as 252 128 0", name, number,
                       shown(words));
    }
  }
  if (keys.empty()) throw InputError("the file has no color; write red, green and blue on each line, as 252 128 0");
  return palette;
}

struct PaletteFormat {
  std::string_view extension;
  bool (*recognizes)(std::string_view text);
  Palette (*read)(std::string_view text, std::string_view name);
};

// A map's notes can say anything, so that format is tried first.
constexpr std::array<PaletteFormat, 4> palette_formats{{{".map", starts_as_map, map_palette},
                                                        {".ggr", starts_as_gradient, gradient_palette},
                                                        {".kfp", has_kf_colors, kf_file_palette},
                                                        {".kfr", has_kf_colors, kf_file_palette}}};

const PaletteFormat* format_named_by(std::string_view name) {
  const std::string lower = lower_case(name);
  for (const PaletteFormat& format : palette_formats) {
    if (lower.ends_with(format.extension)) return &format;
  }
  return nullptr;
}

}  // namespace

bool has_palette_extension(std::string_view name) { return format_named_by(name) != nullptr; }

std::optional<Palette> palette_in_text(std::string_view text, std::string_view name) {
  if (const PaletteFormat* const format = format_named_by(name)) return format->read(text, name);
  for (const PaletteFormat& format : palette_formats) {
    if (format.recognizes(text)) return format.read(text, name);
  }
  return std::nullopt;
}

}  // namespace escapade
