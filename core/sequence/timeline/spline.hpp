// These functions make a cubic spline that has no jump in speed, and never passes a knot's value between two knots.
#pragma once

#include <algorithm>
#include <array>

namespace escapade {

// Eases a share from 0 to 1, with no speed at either end.
inline double smoothstep(double share) { return share * share * (3 - 2 * share); }

// Gives the speed at the middle one of three times, from the mean speeds before and after it. A weighted harmonic mean
// is below three times either, which keeps a cubic from overshooting.
inline double knot_speed(double before, double after, const std::array<double, 3>& times) {
  if (before * after <= 0) return 0;
  const double weight = (1 + (times[2] - times[1]) / (times[2] - times[0])) / 3;
  return 1 / (weight / before + (1 - weight) / after);
}

// Gives the time in which the mean speed goes as far as the cubic does in the time `passed`. The speeds at its ends are
// multiples of the mean. The cubic is a straight line plus a bend, which at steady speed is exactly 0.
inline double steady_time(double passed, double span, double start_speed, double end_speed) {
  const double share = passed / span;
  const double bend = (1 - share) * ((start_speed - 1) * (1 - share) - (end_speed - 1) * share);
  return std::clamp(passed + passed * bend, 0.0, span);
}

}  // namespace escapade
