// GIMP's gradient files, sampled into palettes.
#pragma once

#include <string_view>

#include "color/palette.hpp"

namespace escapade {

bool starts_as_gradient(std::string_view text);

// 1,024 keys from decoded text, over black. Throws InputError, as "NAME:LINE: cause" where a line is at fault.
Palette gradient_palette(std::string_view text, std::string_view name);

}  // namespace escapade
