// Works out how a formula's counts are made continuous.
#pragma once

#include <vector>

#include "formula/traits.hpp"
#include "shared/smoothing.h"

namespace escapade {

// `steps` has the growth of each of the formula's phases.
Smoothing smoothing_for(const std::vector<Growth>& steps);
// Past this norm, c no longer matters to the growth of z.
double far_squared_of(const std::vector<Growth>& steps);

// Tells whether |z|² may pass the range of the number type, in the step that escapes or in those that smoothing adds.
bool may_overflow(const std::vector<Growth>& steps, double bailout, Precision precision);

// Smooth counts do not depend on the bailout R. Adding this gives other programs' n − log_p(ln |z_n| / ln R).
double smooth_shift(const std::vector<Growth>& steps, double bailout);

}  // namespace escapade
