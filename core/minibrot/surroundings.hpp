// Tells from a few orbits round a place whether its picture would show anything.
#pragma once

#include "base/progress.hpp"
#include "minibrot/orbits.hpp"

namespace escapade {

// The orbits start on the image of the unit circle under `shape`, about `offset`, and take at most `steps`.
struct Neighborhood {
  ComplexExp offset;
  MatrixExp shape;
  std::uint64_t steps = 0;
};

// Both are shares of the orbits. The counting stops once most have proved endless.
struct Surroundings {
  // Within a chaotic region, or the basin of another critical point's cycle, orbits do not end, and the picture is
  // plain.
  double endless = 0;
  // In dust, folds mix the orbits so well that neighboring pixels have unrelated counts.
  double dust = 0;
};

Surroundings surroundings_of(NearbyOrbits& orbits, const Neighborhood& place, const Progress& progress);

// Tells whether a tolerance for convergence ends the orbit within so many steps, as it does one that lingers beside a
// repelling fixed point. The picture then shows nothing of the later steps.
bool converges_within(NearbyOrbits& orbits, ComplexExp offset, std::uint64_t steps, const Progress& progress);

}  // namespace escapade
