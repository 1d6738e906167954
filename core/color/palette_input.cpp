#include "color/palette_input.hpp"

#include <stb_image.h>

#include <algorithm>
#include <array>
#include <memory>
#include <optional>

#include "base/input_file.hpp"
#include "base/names.hpp"
#include "base/size.hpp"
#include "base/text_file.hpp"
#include "color/palette_file.hpp"

namespace escapade {
namespace {

constexpr std::size_t most_listed_colors = 1024;
constexpr std::uint32_t most_picture_keys = 256;
constexpr std::uint64_t most_palette_text_bytes = std::uint64_t{8} << 20;
constexpr std::uint64_t most_picture_bytes = std::uint64_t{64} << 20;
constexpr std::uint64_t most_picture_pixels = 64'000'000;

std::optional<unsigned> hex_color(std::string_view text) {
  if (text.starts_with('#')) {
    text.remove_prefix(1);
  } else if (text.starts_with("0x")) {
    text.remove_prefix(2);
  }
  const auto code = number_in<unsigned>(text, 16);
  if (!code || (text.size() != 3 && text.size() != 6)) return {};
  return text.size() == 6 ? *code : ((*code & 0xf00U) << 8 | (*code & 0xf0U) << 4 | (*code & 0xfU)) * 0x11;
}

// Colors are separated by commas or blanks.
Palette palette_of_list(std::string_view text) {
  Palette palette;
  constexpr std::string_view separators = ", \t\r\n";
  for (auto at = text.find_first_not_of(separators); at != std::string_view::npos;) {
    const auto end = text.find_first_of(separators, at);
    if (palette.keys.size() == most_listed_colors) throw InputError("give at most {} colors", most_listed_colors);
    palette.keys.push_back(parse_color(text.substr(at, end - at)));
    at = text.find_first_not_of(separators, end);
  }
  if (palette.keys.empty()) throw InputError("the list has no color; write one such as 012,f80,fff");
  return palette;
}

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

Palette palette_of_file(const std::string& path) {
  const std::string name = path.substr(path.rfind('/') + 1);
  const std::string file = read_input(path, has_palette_extension(name) ? most_palette_text_bytes : most_picture_bytes);
  if (auto palette = palette_of_picture(file)) return *palette;
  std::string text;
  try {
    if (file.size() <= most_palette_text_bytes) text = decode_text(file);
  } catch (const InputError&) {
    // Binary data under another name is more likely a picture of some other kind.
    if (has_palette_extension(name)) throw;
  }
  if (auto palette = palette_in_text(text, name)) return *palette;
  throw InputError(
      "it is not a palette or a picture that can be read; give a .kfp, .map, .ggr, PNG, JPEG, BMP, GIF or PPM file");
}

}  // namespace

unsigned parse_color(std::string_view text) {
  if (const auto code = hex_color(trim(text))) return *code;
  throw InputError("{} is not a color; write 3 or 6 hex digits, as f80 or ff8800", shown(text));
}

Palette parse_palette(std::string_view text) {
  if (names_palette_file(text)) {
    Palette palette = palette_of_file(std::string(text));
    palette.file = text;
    return palette;
  }
  const std::string word = lower_case(trim(text));
  const auto palettes = built_in_palettes();
  if (const auto named = std::ranges::find(palettes, word, &Palette::name); named != palettes.end()) return *named;
  if (hex_color(word) || word.find_first_of("#, \t\n") != std::string::npos) return palette_of_list(word);
  throw InputError("choose {}; or give hex colors, as 012,f80,fff; or a file, as fire.map or sunset.png",
                   list_choices(names_in(palettes)));
}

bool names_palette_file(std::string_view text) { return text.find_first_of("./") != std::string_view::npos; }

std::string color_text(unsigned code) { return fmt::format("#{:06x}", code); }

}  // namespace escapade
