// Colors and palettes as users give them: by name, in hex, or as a file.
#pragma once

#include <string>
#include <string_view>

#include "color/palette.hpp"

namespace escapade {

// These throw InputError with the cause and the fix. The caller adds the flag or the line.
// A color is #rgb or #rrggbb, with or without the #.
unsigned parse_color(std::string_view text);
// A palette is a built-in name, a list of colors, or the path of a palette file or a picture.
Palette parse_palette(std::string_view text);

// Tells whether parse_palette takes the text for a path, which it does when there is a dot or a slash in it.
bool names_palette_file(std::string_view text);

// Writes a color as "#rrggbb".
std::string color_text(unsigned code);

}  // namespace escapade
