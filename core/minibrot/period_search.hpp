// Finds the minibrot of the lowest period whose nucleus is in a view of z^p + c.
#pragma once

#include "base/progress.hpp"
#include "numbers/floatexp.hpp"
#include "scene/view.hpp"

namespace escapade {

struct RoughNucleus {
  std::uint64_t period = 0;
  ComplexExp offset;  // This is the nucleus minus the view's center, in a double's precision.
};

// Does the search that find_minibrot describes. Its progress is the share of the periods that are ruled out.
RoughNucleus lowest_period_in(const View& view, unsigned power, std::uint64_t max_period, const Progress& progress);

}  // namespace escapade
