// Writes the header of a NumPy array.
#pragma once

#include <string>

#include "base/size.hpp"

namespace escapade {

// The type is as NumPy spells it, such as "<i8". The header's length is a multiple of 64 bytes.
std::string npy_header(std::string_view type, Size size);

}  // namespace escapade
