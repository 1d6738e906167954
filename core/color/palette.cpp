#include "color/palette.hpp"

#include <algorithm>
#include <array>
#include <cmath>
#include <locale>
#include <numbers>

#include "base/names.hpp"
#include "color/level_lists.hpp"
#include "color/palette_file.hpp"

namespace escapade {
namespace {

// A stretch of the ring runs from one key to the next.
struct Stretch {
  std::size_t key = 0;
  double part = 0;
  double length_before = 1, length_after = 1;  // These are the lengths of its neighbors, over its own.
};

Stretch stretch_at(const Palette& palette, std::size_t index, std::size_t size) {
  const std::size_t keys = palette.keys.size();
  const std::vector<double>& places = palette.places;
  if (places.empty())
    return {index * keys / size, static_cast<double>(index * keys % size) / static_cast<double>(size)};
  const auto length_of = [&](std::size_t key) {
    return key % keys + 1 < keys ? places[key % keys + 1] - places[key % keys] : places[0] + 1 - places.back();
  };
  double turns = static_cast<double>(index) / static_cast<double>(size);
  if (turns < places[0]) turns += 1;
  const auto key = static_cast<std::size_t>(std::ranges::upper_bound(places, turns) - places.begin() - 1);
  const double length = length_of(key);
  return {key, (turns - places[key]) / length, length_of(key + keys - 1) / length, length_of(key + 1) / length};
}

// Interpolates by a monotone cubic, which is flat at a key that is an extreme, so it has no kink and no overshoot.
// Beside two keys at one place it goes straight.
double blend(double before, double from, double to, double after, const Stretch& stretch) {
  const double rise = to - from;
  const auto slope = [rise](double other_rise, double length) {
    if (length == 0) return rise;
    return other_rise * rise > 0 ? 2 * other_rise * rise / (other_rise + rise * length) : 0.0;
  };
  const double start = slope(from - before, stretch.length_before);
  const double end = slope(after - to, stretch.length_after);
  const double t = stretch.part;
  return from + t * (start + t * (3 * rise - 2 * start - end + t * (start + end - 2 * rise)));
}

using Levels = std::array<double, 3>;

Levels levels_between(const Levels& from, const Levels& to, double t) {
  return {std::lerp(from[0], to[0], t), std::lerp(from[1], to[1], t), std::lerp(from[2], to[2], t)};
}

Levels cosine_entry(const Palette& palette, std::size_t entry) {
  const auto levels = [&](std::size_t key) {
    const unsigned code = palette.keys[key % palette.keys.size()];
    return Levels{static_cast<double>(code >> 16), static_cast<double>(code >> 8 & 255),
                  static_cast<double>(code & 255)};
  };
  const Stretch stretch = stretch_at(palette, entry % kf_table_entries, kf_table_entries);
  Levels blended =
      levels_between(levels(stretch.key), levels(stretch.key + 1), (1 - std::cos(std::numbers::pi * stretch.part)) / 2);
  for (double& level : blended) level = std::floor(level);
  return blended;
}

LinearRgb unblended_or_cosine(const Palette& palette, std::size_t index, std::size_t size) {
  if (palette.blend == Blend::None) return linear_from_hex(palette.keys[stretch_at(palette, index, size).key]);
  const std::size_t entry = index * kf_table_entries / size;
  const double t = static_cast<double>(index * kf_table_entries % size) / static_cast<double>(size);
  const auto [red, green, blue] = levels_between(cosine_entry(palette, entry), cosine_entry(palette, entry + 1), t);
  return {linear_from_srgb(red / 255), linear_from_srgb(green / 255), linear_from_srgb(blue / 255)};
}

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

void add_key(Palette& palette, std::string_view text) {
  const std::size_t mark = text.find('@');
  palette.keys.push_back(parse_color(text.substr(0, mark)));
  if (mark != std::string_view::npos) {
    const auto place = number_in<double>(text.substr(mark + 1));
    if (!place || std::isnan(*place) || *place < 0 || *place > 1)
      throw InputError("{} has no place from 0 to 1; write one as f80@0.25", shown(text));
    if (!palette.places.empty() && *place < palette.places.back())
      throw InputError("{} lies before the color in front of it; list them by rising place", shown(text));
    palette.places.push_back(std::abs(*place));
  }
  if (!palette.places.empty() && palette.places.size() != palette.keys.size())
    throw InputError("only some colors have a place; give all a place or none, as 000@0,f00@0.1,fff@1");
}

// Colors are separated by commas or blanks.
Palette palette_of_list(std::string_view text) {
  Palette palette;
  constexpr std::string_view separators = ", \t\r\n";
  for (auto at = text.find_first_not_of(separators); at != std::string_view::npos;) {
    const auto end = text.find_first_of(separators, at);
    if (palette.keys.size() == most_listed_colors) throw InputError("give at most {} colors", most_listed_colors);
    add_key(palette, text.substr(at, end - at));
    at = text.find_first_not_of(separators, end);
  }
  if (palette.keys.empty()) throw InputError("the list has no color; write one such as 012,f80,fff");
  return palette;
}

}  // namespace

// A palette starts dark, because the start of the ring fills a picture's large smooth areas. Scene files name
// them, so a palette's keys never change.
std::span<const Palette> built_in_palettes() {
  static const std::vector<Palette> palettes{
      {"tide", {0x070b24, 0x12306b, 0x1f74b0, 0x7cc7dc, 0xf7f3df, 0xf9c04f, 0xe06a24, 0x8c1f3c, 0x2d1040}},
      {"ember", {0x0d0309, 0x4a0918, 0xb01c1c, 0xf7761a, 0xffd25e, 0xfff4dc, 0xf58f9b, 0xa2308a, 0x3a1058}},
      {"aurora", {0x03101c, 0x063f4f, 0x089070, 0x55e08a, 0xeafdd0, 0x8fdcf0, 0x7a86f0, 0x6a2fb8, 0x25104f}},
      {"orchid", {0x0c0418, 0x2e0d52, 0x801890, 0xf45a9e, 0xffe9dc, 0xa5f0e6, 0x2fb4d0, 0x1c5fae, 0x171d5c}},
      {"gilt", {0x03110f, 0x06393a, 0x0f8078, 0x7fd6b8, 0xfffbe0, 0xfbd060, 0xdb8a1a, 0x8f3510, 0x350d12}},
      {"prism", {0x06041f, 0x181470, 0x0a62e0, 0x2fe0d8, 0xf4ffb0, 0xffd22e, 0xff7a2a, 0xe81c64, 0x640c78}},
      {"glacier", {0x030814, 0x0a2a5c, 0x146cb8, 0x52c4ec, 0xf2feff, 0xc9d0fa, 0x8c88e6, 0x4c3fa8, 0x1b1650}},
      // This one is light all round, since the roots coloring takes only hues from it.
      {"jewel", {0x1498e0, 0x4a68f4, 0x9a48e0, 0xe83878, 0xff6648, 0xff9030, 0xffbe40, 0x70d078, 0x10c4b8}},
      // The last two palettes keep their contrasts without red-green vision, and silver without any color vision.
      {"cobalt", {0x03061f, 0x0a1f7a, 0x1f56e0, 0x9cc0ff, 0xffffff, 0xffe14a, 0xf0ae00, 0x9c5c00, 0x331a06}},
      {"silver", {0x060709, 0x262a33, 0x646c7a, 0xb9c0ca, 0xffffff, 0xb9c0ca, 0x646c7a, 0x262a33}},
  };
  return palettes;
}

Palette default_palette() {
  Palette palette = built_in_palettes().front();
  palette.is_chosen = false;
  return palette;
}

Palette palette_for_roots() { return parse_palette("jewel"); }

Palette as_ramp(Palette palette) {
  std::vector<unsigned>& keys = palette.keys;
  std::vector<double>& places = palette.places;
  // Steps are equally long only if the last key has one too.
  const std::size_t stretches = palette.blend == Blend::None ? keys.size() : std::max<std::size_t>(keys.size() - 1, 1);
  while (places.size() < keys.size())
    places.push_back(static_cast<double>(places.size()) / static_cast<double>(stretches));
  if (places.front() > 0) {
    keys.insert(keys.begin(), keys.front());
    places.insert(places.begin(), 0);
  }
  if (places.back() < 1) {
    keys.push_back(keys.back());
    places.push_back(1);
  }
  return palette;
}

std::vector<LinearRgb> sample_ring(const Palette& palette, std::size_t size) {
  std::vector<Oklab> keys(palette.keys.size());
  std::ranges::transform(palette.keys, keys.begin(), [](unsigned code) { return to_oklab(linear_from_hex(code)); });
  std::vector<LinearRgb> ring(size);
  for (std::size_t i = 0; i < size; ++i) {
    if (palette.blend != Blend::Oklab) {
      ring[i] = unblended_or_cosine(palette, i, size);
      continue;
    }
    const Stretch stretch = stretch_at(palette, i, size);
    const std::size_t key = stretch.key + keys.size();
    const auto part = [&](double Oklab::*member) {
      const auto at = [&](std::size_t index) { return keys[index % keys.size()].*member; };
      return blend(at(key - 1), at(key), at(key + 1), at(key + 2), stretch);
    };
    ring[i] = to_linear({part(&Oklab::lightness), part(&Oklab::a), part(&Oklab::b)});
  }
  return ring;
}

unsigned parse_color(std::string_view text) {
  if (const auto code = hex_color(trim(text))) return *code;
  throw InputError("{} is not a color; write 3 or 6 hex digits, as f80 or ff8800", shown(text));
}

Palette parse_palette(std::string_view text) {
  if (names_palette_file(text)) return palette_of_file(std::string(text));
  const std::string word = lower_case(trim(text));
  const auto palettes = built_in_palettes();
  if (const auto named = std::ranges::find(palettes, word, &Palette::name); named != palettes.end()) return *named;
  if (hex_color(word) || word.find_first_of("#@, \t\n") != std::string::npos) return palette_of_list(word);
  throw InputError("choose {}; or give hex colors, as 012,f80,fff; or a file, as fire.map or sunset.png",
                   list_choices(names_in(palettes)));
}

bool names_palette_file(std::string_view text) {
  const std::size_t dot = text.rfind('.');
  if (text.find('/') != std::string_view::npos) return true;
  return dot != std::string_view::npos &&
         (text.find('@') > dot || (dot + 1 < text.size() && std::isalpha(text[dot + 1], std::locale::classic())));
}

std::vector<std::string> key_texts(const Palette& palette) {
  std::vector<std::string> texts(palette.keys.size());
  std::ranges::transform(palette.keys, texts.begin(), color_text);
  for (std::size_t key = 0; key < palette.places.size(); ++key) texts[key] += fmt::format("@{}", palette.places[key]);
  return texts;
}

std::string color_text(unsigned code) { return fmt::format("#{:06x}", code); }

}  // namespace escapade
