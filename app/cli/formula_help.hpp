// Writes the text of `escapade help formulas`.
#pragma once

#include <string>

namespace escapade {

std::string formula_help();

}  // namespace escapade
