// Finds the minibrot of the lowest period whose nucleus is in a view of z^p + c.
#pragma once

#include <functional>

#include "numbers/floatexp.hpp"
#include "scene/view.hpp"

namespace escapade {

struct Sighting {
  std::uint64_t period = 0;
  ComplexExp offset;  // Of the nucleus from the view's center, in a double's precision.
};

// Bulbs do not count. Of several with that period, it gives the nearest to the center. Throws InputError when the view
// has none up to `max_period`. `share_done` hears how much of that range is ruled out.
Sighting lowest_period_in(const View& view, unsigned power, std::uint64_t max_period,
                          const std::function<void(double)>& share_done);

}  // namespace escapade
