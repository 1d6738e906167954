// Takes a minibrot's nucleus from a rough position to far finer than the minibrot's size.
#pragma once

#include <functional>

#include "minibrot/period_search.hpp"

namespace escapade {

struct Minibrot {
  unsigned power = 2;
  std::uint64_t period = 0;
  BigComplex nucleus;  // Within 2^-80 of the size.
  ComplexExp size;     // The minibrot is about nucleus + size · (the whole set).
};

// `share_done` hears of each pass along the orbit, from 1 on. Throws RunError if the passes do not converge.
Minibrot locate_minibrot(const View& view, unsigned power, const Sighting& sighting,
                         const std::function<void(int pass, double)>& share_done);

}  // namespace escapade
