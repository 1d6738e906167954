// Reads the palettes that list levels from 0 to 255, such as GIMP's .gpl and rust-fractal's.
#pragma once

#include <string_view>

#include "color/palette.hpp"

namespace escapade {

constexpr std::size_t most_listed_colors = 1024;

enum class LevelOrder { RedFirst, BlueFirst };

// Reads three levels for each key, with commas between all. Throws InputError; the caller adds the line.
std::vector<unsigned> keys_of_levels(std::string_view list, LevelOrder order);

// The functions below take decoded text. The readers of whole files throw InputError, as "NAME:LINE: cause".
bool has_gpl_heading(std::string_view text);
Palette gpl_palette(std::string_view text, std::string_view name);

bool has_rust_fractal_palette(std::string_view text);
Palette rust_fractal_file_palette(std::string_view text, std::string_view name);
// Reads the items of `palette`, which commas separate. Throws InputError; the caller adds the line.
Palette rust_fractal_palette(std::string_view levels);

}  // namespace escapade
