// The palette files of Kalles Fraktaler, Fractint and GIMP.
#pragma once

#include <optional>
#include <string_view>

#include "color/palette.hpp"

namespace escapade {

// Whether the name ends in .kfp, .kfr, .map or .ggr, in any letter case.
bool has_palette_extension(std::string_view name);

// The extension of the name decides the format of the decoded text, or else its content. Empty when neither shows one.
// Throws InputError, as "NAME:LINE: cause" where a line is at fault.
std::optional<Palette> palette_in_text(std::string_view text, std::string_view name);

}  // namespace escapade
