// Estimates how far the rounding of direct iteration moves a view's pixels, by following some of their orbits.
//
// An orbit that passes near a critical point contracts there, so that neighboring pixels may come closer together than
// the next rounding. That does harm only if the orbit later magnifies the error, so only the orbits themselves can
// tell.
#pragma once

#include "formula/formula.hpp"
#include "scene/view.hpp"

namespace escapade {

struct RoundingQuestion {
  const Formula& formula;
  const View& view;
  double bailout = 2;
  std::uint64_t limit = 0;
  Precision precision = Precision::Double;
  double enough = 1;  // The search stops at the first pixel that is moved by so many pixels.
};

// The greatest displacement that was found, in pixels. It takes about a millisecond, and depends on the question alone.
double rounding_displacement(const RoundingQuestion& question);

}  // namespace escapade
