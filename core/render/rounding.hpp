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
  unsigned degree = 2;   // A whole round of the formula's steps has this degree, which is large if it has none.
  double tolerated = 1;  // The search is for a pixel that is moved by so many pixels, and stops at the first.
};

// Returns the greatest displacement found, in pixels. It takes a few milliseconds, and depends on the question alone.
double rounding_displacement(const RoundingQuestion& question);

}  // namespace escapade
