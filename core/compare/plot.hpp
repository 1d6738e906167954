// Draws a comparison: a bar for each row, and maps of where lanes idle.
#pragma once

#include "compare/comparison.hpp"
#include "compare/sheet.hpp"

namespace escapade {

// The comparison must have been made with maps.
Sheet plot_of(const Comparison& comparison, const std::string& font = system_font());

}  // namespace escapade
