// Finds Misiurewicz points, at which the critical orbit lands on a repelling cycle: the centers of spirals and
// branches.
#pragma once

#include "minibrot/find.hpp"

namespace escapade {

// With z_0 at the critical point, z_(preperiod + period) = z_preperiod, and no lower numbers do that.
struct MisiurewiczPoint {
  std::uint64_t preperiod = 0;
  std::uint64_t period = 0;
  BigComplex c;
  double reach = 0;  // The orbit goes so far from 0.
};

// Gives up to `count` points, each the most prominent that was seen in the view or in one of its tiles, and accurate to
// 2^-80 of a view that is 2^log2_magnification times smaller. The orbits take at most `max_steps`. A shorter list is
// the start of a longer one. Throws InputError as find_minibrot does.
std::vector<MisiurewiczPoint> list_misiurewicz_points(const Formula& formula, const View& view, std::size_t count,
                                                      double log2_magnification, std::uint64_t max_steps,
                                                      const Progress& progress = {},
                                                      const ProcessorsFor& processors_for = one_processor);

}  // namespace escapade
