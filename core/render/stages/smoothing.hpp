// Works out how a formula's counts are made continuous.
#pragma once

#include <string>
#include <vector>

#include "formula/traits.hpp"

namespace escapade {

struct Smoothing {
  std::string code;  // Defines the macros that kernels/iterate/far.cl lists.
  double far_squared = 0;
  double steps_a_doubling = 0;  // Of log |z|; 0 when z grows irregularly.
};

// From the growth of each step of the cycle.
Smoothing smoothing_for(const std::vector<Growth>& steps);

// Whether |z|² may pass the range of the number type, in the step that escapes or in those that smoothing adds.
bool may_overflow(const std::vector<Growth>& steps, double bailout, Precision precision);

// Smooth counts do not depend on the bailout R. Adding this gives n − log_p(ln |z_n| / ln R), as other programs have
// it.
double smooth_shift(const std::vector<Growth>& steps, double bailout);

}  // namespace escapade
