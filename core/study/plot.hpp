// Draws a comparison: a bar for each row, and maps of where lanes idle.
#pragma once

#include "study/canvas.hpp"
#include "study/comparison.hpp"

namespace escapade {

// The comparison must have been made with maps.
Canvas plot_of(const Comparison& comparison, const std::string& font = system_font());

}  // namespace escapade
