// Writes the text of `escapade help layers`.
#pragma once

#include <string>

namespace escapade {

std::string layer_help();

}  // namespace escapade
