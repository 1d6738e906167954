// Reads the colors in an entry of Fractint's parameters, and in one of Ultra Fractal's gradients.
#pragma once

#include "color/entry_text.hpp"
#include "color/palette.hpp"

namespace escapade {

constexpr std::size_t fractint_palette_size = 256;

// Fractint sends six bits to the display, on which 63 is full brightness.
constexpr unsigned level_of_six_bits(unsigned bits) { return (bits * 255 + 31) / 63; }

// Reads the value of `colors`, which lists up to 256 keys. Throws InputError; the caller adds the line.
Palette fractint_palette(std::string_view colors);

// An entry has a palette if it has Fractint's `colors` or Ultra Fractal's `gradient:`.
bool has_palette(const TextEntry& entry);
// Throws InputError, as "NAME:LINE: cause".
Palette entry_palette(const TextEntry& entry, std::string_view file_name);

}  // namespace escapade
