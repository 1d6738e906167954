// Works out how a formula's counts are made continuous.
#pragma once

#include <string>
#include <vector>

#include "formula/traits.hpp"

namespace escapade {

struct Smoothing {
  std::string code;  // Defines GROWS_REGULARLY, STEPS_A_DOUBLING and growth_at_phase for kernels/measure.cl.
  double far_squared = 0;
  double steps_a_doubling = 0;  // Of log |z|; 0 when z grows irregularly.
};

// From the growth of each step of the cycle.
Smoothing smoothing_for(const std::vector<Growth>& steps);

// Smooth counts do not depend on the bailout R. Adding this gives n − log_p(ln |z_n| / ln R), as other programs have
// it.
double smooth_shift(const std::vector<Growth>& steps, double bailout);

}  // namespace escapade
