// Reads palettes from pictures, and from the files of Kalles Fraktaler, Fractint and GIMP.
#pragma once

#include <optional>
#include <string_view>

#include "color/palette.hpp"

namespace escapade {

// Reads a palette file, or takes the colors along a picture. Throws InputError.
Palette palette_of_file(const std::string& path);

// The extension of the name decides the format of the decoded text, or else its content. The result is empty when
// neither shows one. Throws InputError, as "NAME:LINE: cause" where a line is at fault.
std::optional<Palette> palette_in_text(std::string_view text, std::string_view name);

// These two functions recognize a GIMP gradient, and sample it over black into 1,024 keys.
bool starts_as_gradient(std::string_view text);
Palette gradient_palette(std::string_view text, std::string_view name);

}  // namespace escapade
