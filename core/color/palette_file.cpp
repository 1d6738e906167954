#include "color/palette_file.hpp"

#include <stb_image.h>

#include <algorithm>
#include <array>
#include <charconv>
#include <memory>

#include "base/input_file.hpp"
#include "base/names.hpp"
#include "base/size.hpp"
#include "base/text_file.hpp"
#include "color/entry_palettes.hpp"
#include "color/kf_text.hpp"
#include "color/level_lists.hpp"

namespace escapade {
namespace {

constexpr std::uint32_t most_picture_keys = 256;
constexpr std::uint64_t most_palette_text_bytes = std::uint64_t{8} << 20;
constexpr std::uint64_t most_picture_bytes = std::uint64_t{64} << 20;
constexpr std::uint64_t most_picture_pixels = 64'000'000;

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
    line.color = line.color << 8 | level_of_six_bits(static_cast<unsigned>(number) % 256 / 4);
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

// A terminal's escape code may hide a color, so a line that starts with one is no note.
bool is_map_note(const MapLine& line) {
  return line.levels == 0 ? !line.rest.starts_with('\x1b') : line.levels == 1 && starts_with_letter(line.rest);
}

// A short map makes a short ring. Fractint pads it with gray, which a display of 16 colors never showed.
Palette map_palette(std::string_view text, std::string_view name) {
  Palette palette;
  palette.blend = Blend::None;
  std::vector<unsigned>& keys = palette.keys;
  std::size_t notes = 0;
  for (const auto& [number, words] : uncommented_lines(text)) {
    if (keys.size() + notes >= fractint_palette_size) break;
    const MapLine line = map_line(words);
    if (line.levels == 3) {
      // As in Fractint, a note between colors takes a place, and shows the color before it.
      for (; notes > 0; --notes) keys.push_back(keys.back());
      keys.push_back(line.color);
    } else if (is_map_note(line)) {
      notes += keys.empty() ? 0 : 1;
    } else {
      throw InputError("{}:{}: {} is not a color; write red, green and blue from 0 to 255, as 252 128 0", name, number,
                       shown(words));
    }
  }
  if (keys.empty()) throw InputError("the file has no color; write red, green and blue on each line, as 252 128 0");
  return palette;
}

bool has_palette_entries(std::string_view text) { return std::ranges::any_of(text_entries(text), has_palette); }

Palette palette_of_entry(std::string_view text, std::string_view name, std::string_view wanted) {
  std::vector<TextEntry> entries = text_entries(text);
  if (std::ranges::none_of(entries, has_palette))
    throw InputError("the file has no entry with colors; give one that Ultra Fractal or Fractint saved");
  std::erase_if(entries, [](const TextEntry& entry) { return entry.name.empty() && !has_palette(entry); });
  const ChosenEntry chosen = choose_entry(entries, name, wanted);
  Palette palette = entry_palette(chosen.entry, name);
  palette.warning = chosen.warning;
  return palette;
}

// Adapts the reader of a format that has one palette in a file.
template <auto read>
Palette only_palette(std::string_view text, std::string_view name, std::string_view entry) {
  refuse_entry(name, entry);
  return read(text, name);
}

struct PaletteFormat {
  std::string_view name;  // A format is named by its extension.
  bool (*recognizes)(std::string_view text);
  Palette (*read)(std::string_view text, std::string_view name, std::string_view entry);
  bool is_scene_too = false;
};

// A map's notes can say anything, so that format is tried first.
constexpr auto palette_formats = std::to_array<PaletteFormat>({
    {".map", starts_as_map, only_palette<map_palette>},
    {".ggr", starts_as_gradient, only_palette<gradient_palette>},
    {".kfp", has_kf_colors, only_palette<kf_file_palette>, true},
    {".kfr", has_kf_colors, only_palette<kf_file_palette>, true},
    {".gpl", has_gpl_heading, only_palette<gpl_palette>},
    {".ugr", has_palette_entries, palette_of_entry},
    {".par", has_palette_entries, palette_of_entry, true},
    {".toml", has_rust_fractal_palette, only_palette<rust_fractal_file_palette>, true},
});

// Cuts the longer side into slices, and averages each in linear RGB. A pixel counts as far as it is opaque, and a
// slice that is all clear gives no key.
std::vector<unsigned> keys_along(const stbi_uc* rgba, Size size) {
  std::array<double, 256> linear{};
  for (unsigned level = 0; level < linear.size(); ++level) linear[level] = linear_from_hex(level).blue;
  const bool is_wide = size.width >= size.height;
  const std::uint64_t length = std::max(size.width, size.height);
  std::vector<std::array<double, 4>> sums(std::min<std::uint64_t>(length, most_picture_keys));
  for (std::uint32_t row = 0; row < size.height; ++row) {
    for (std::uint32_t column = 0; column < size.width; ++column, rgba += 4) {
      auto& sum = sums[(is_wide ? column : row) * sums.size() / length];
      for (int channel = 0; channel < 3; ++channel) sum[channel] += linear[rgba[channel]] * rgba[3];
      sum[3] += rgba[3];
    }
  }
  std::vector<unsigned> keys;
  for (const auto& [red, green, blue, weight] : sums) {
    if (weight > 0) keys.push_back(to_srgb({red / weight, green / weight, blue / weight}));
  }
  return keys;
}

// The result is empty for a file that is no picture.
std::optional<Palette> palette_of_picture(std::string_view file) {
  const auto* const bytes = reinterpret_cast<const stbi_uc*>(file.data());
  const auto length = static_cast<int>(file.size());
  int width = 0;
  int height = 0;
  int channels = 0;
  if (stbi_info_from_memory(bytes, length, &width, &height, &channels) == 0) return std::nullopt;
  // A BMP whose rows run downward has a negative height.
  if (std::abs(std::int64_t{width} * height) > std::int64_t{most_picture_pixels}) {
    throw InputError("the picture is {}x{}; scale it down to at most {} million pixels", width, height,
                     most_picture_pixels / 1'000'000);
  }
  const std::unique_ptr<stbi_uc, void (*)(void*)> rgba(
      stbi_load_from_memory(bytes, length, &width, &height, &channels, 4), stbi_image_free);
  if (!rgba) throw InputError("the picture is damaged; save it again as a PNG");
  Palette palette{"", keys_along(rgba.get(), {static_cast<std::uint32_t>(width), static_cast<std::uint32_t>(height)})};
  if (palette.keys.empty()) throw InputError("the picture is wholly transparent; give one with colors");
  return palette;
}

}  // namespace

std::optional<Palette> palette_in_text(std::string_view text, std::string_view name, std::string_view entry) {
  const PaletteFormat* const named = row_for_extension(palette_formats, name);
  if (named != nullptr && !starts_as_map(text)) return named->read(text, name, entry);
  for (const PaletteFormat& format : palette_formats) {
    if (format.recognizes(text)) return format.read(text, name, entry);
  }
  return std::nullopt;
}

Palette palette_of_file(const std::string& path) {
  EntryFile opened = open_entry_file(path);
  const std::string name = opened.path.substr(opened.path.rfind('/') + 1);
  const bool is_text = row_for_extension(palette_formats, name) != nullptr;
  Palette palette = palette_of_bytes(opened.file.read_rest(is_text ? most_palette_text_bytes : most_picture_bytes),
                                     name, opened.entry);
  palette.file = opened.path;
  return palette;
}

bool is_palette_file_name(std::string_view name) {
  const auto* const format = row_for_extension(palette_formats, name);
  return format != nullptr && !format->is_scene_too;
}

Palette palette_of_bytes(std::string_view file, std::string_view name, std::string_view entry) {
  if (auto palette = palette_of_picture(file)) {
    refuse_entry(name, entry);
    return *palette;
  }
  std::string text;
  try {
    if (file.size() <= most_palette_text_bytes) text = decode_text(file);
  } catch (const InputError&) {
    // Binary data under another name is more likely a picture of some other kind.
    if (row_for_extension(palette_formats, name) != nullptr) throw;
  }
  if (auto palette = palette_in_text(text, name, entry)) return *palette;
  throw InputError(
      "it is not a palette or a picture that can be read; give a .kfp, .map, .ggr, .gpl, .ugr, .par, "
      "PNG, JPEG, BMP, GIF or PPM file");
}

}  // namespace escapade
