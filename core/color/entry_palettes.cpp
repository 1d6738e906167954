#include "color/entry_palettes.hpp"

#include <algorithm>
#include <array>
#include <map>

#include "base/error.hpp"
#include "base/text.hpp"

namespace escapade {
namespace {

constexpr std::int64_t ugr_places = 400;

using SixBitColor = std::array<unsigned, 3>;

SixBitColor take_six_bit_color(std::string_view& text) {
  constexpr std::string_view digits = "0123456789ABCDEFGHIJKLMNOPQRSTUVWXYZ_`abcdefghijklmnopqrstuvwxyz";
  const std::string_view letters = text.substr(0, 3);
  if (letters.size() < 3 || letters.find_first_not_of(digits) != std::string_view::npos)
    throw InputError("{} is not a color of three letters or digits; copy the entry again", shown(letters));
  SixBitColor color{};
  std::ranges::transform(letters, color.begin(), [&](char letter) { return digits.find(letter); });
  text.remove_prefix(3);
  return color;
}

// Takes <N>, which stands for N colors between its neighbors, and returns N.
unsigned take_gap(std::string_view& text) {
  if (!text.starts_with('<')) return 0;
  const std::size_t end = text.find('>');
  const auto gap = number_in<std::uint8_t>(text.substr(1, end - 1));
  if (!gap || end == std::string_view::npos) throw InputError("a < must have a count below 256 and a > after it");
  text.remove_prefix(end + 1);
  return *gap;
}

std::int64_t whole_value(const EntryWord& word, std::string_view file_name) {
  if (const auto number = number_in<std::int64_t>(word.value.value_or(""))) return *number;
  throw InputError("{}:{}: {} is {}; use a whole number", file_name, word.line, word.key,
                   shown(word.value.value_or("")));
}

// The gradient is a ring, so an index may lie outside 0 to 399. The sections after it have indices of their own.
Palette ugr_palette(const TextEntry& entry, std::string_view file_name) {
  std::map<std::int64_t, unsigned> colors;
  std::optional<std::int64_t> index;
  auto word = std::ranges::find(entry.words, "gradient:", &EntryWord::key);
  for (++word; word != entry.words.end() && !word->key.ends_with(':'); ++word) {
    if (word->key == "index") index = (whole_value(*word, file_name) % ugr_places + ugr_places) % ugr_places;
    if (word->key != "color") continue;
    if (!index) throw InputError("{}:{}: this color has no index; write index=0 color=255", file_name, word->line);
    const auto bgr = static_cast<unsigned>(whole_value(*word, file_name));
    colors[*index] = (bgr & 0xffU) << 16 | (bgr & 0xff00U) | (bgr >> 16 & 0xffU);
    index.reset();
  }
  if (colors.empty())
    throw InputError("{}:{}: the gradient has no color; write one as index=0 color=255", file_name, entry.line);
  Palette palette;
  for (const auto& [place, color] : colors) {
    palette.keys.push_back(color);
    palette.places.push_back(static_cast<double>(place) / ugr_places);
  }
  return palette;
}

}  // namespace

Palette fractint_palette(std::string_view colors) {
  Palette palette;
  palette.blend = Blend::None;
  SixBitColor from{};
  do {
    const unsigned steps = 1 + (palette.keys.empty() ? 0 : take_gap(colors));
    const SixBitColor to = take_six_bit_color(colors);
    for (unsigned step = 1; step <= steps; ++step) {
      unsigned& key = palette.keys.emplace_back();
      for (std::size_t i = 0; i < to.size(); ++i)
        key = key << 8 | level_of_six_bits((from[i] * (steps - step) + to[i] * step + steps / 2) / steps);
    }
    if (palette.keys.size() > fractint_palette_size) throw InputError("give at most {} colors", fractint_palette_size);
    from = to;
  } while (!colors.empty());
  return palette;
}

bool has_palette(const TextEntry& entry) {
  const EntryWord* const colors = entry.find("colors");
  return entry.find("gradient:") != nullptr || (colors != nullptr && colors->value);
}

Palette entry_palette(const TextEntry& entry, std::string_view file_name) {
  if (entry.find("gradient:") != nullptr) return ugr_palette(entry, file_name);
  const EntryWord* const word = entry.find("colors");
  const std::string colors = word == nullptr ? "" : word->value.value_or("");
  if (colors.empty() || colors.starts_with('@')) {
    throw InputError("{}:{}: the entry {} lists no colors; give another, or the .map file that it names", file_name,
                     entry.line, shown(entry.name));
  }
  return with_context(fmt::format("{}:{}: colors", file_name, word->line), [&] { return fractint_palette(colors); });
}

}  // namespace escapade
