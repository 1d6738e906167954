// Reads palettes from pictures, and from other programs' files.
#pragma once

#include <optional>
#include <string_view>

#include "color/palette.hpp"

namespace escapade {

// Reads a palette file, or takes the colors along a picture. The path may be FILE#NAME, for one entry of a file that
// has many. Throws InputError.
Palette palette_of_file(const std::string& path);
Palette palette_of_bytes(std::string_view file, std::string_view name, std::string_view entry = "");
// Tells whether the extension is that of a palette which cannot be a scene too, as Kalles Fraktaler's can.
bool is_palette_file_name(std::string_view name);

// The extension of the name decides the format of the decoded text, or else its content, which always shows a map. The
// result is empty when neither shows one. Throws InputError, as "NAME:LINE: cause" where a line is at fault.
std::optional<Palette> palette_in_text(std::string_view text, std::string_view name, std::string_view entry = "");

// These two functions recognize a GIMP gradient, and sample it over black into 1,024 keys.
bool starts_as_gradient(std::string_view text);
Palette gradient_palette(std::string_view text, std::string_view name);

}  // namespace escapade
