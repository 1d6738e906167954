// Works out how a formula's counts are made continuous.
#pragma once

#include <string>
#include <vector>

#include "formula/traits.hpp"

namespace escapade {

struct Smoothing {
  std::string code;  // Defines GROWS_REGULARLY, STEPS_A_DOUBLING and growth_at_phase for kernels/measure.cl.
  double far_squared = 0;
};

// From the growth of each step of the cycle.
Smoothing smoothing_for(const std::vector<Growth>& steps);

}  // namespace escapade
