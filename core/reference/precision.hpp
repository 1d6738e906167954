// Finds the precision that a reference's orbits need.
#pragma once

#include "reference/reference.hpp"

namespace escapade {

// The first guess, which serves unless pixels pass critical points more than once.
mpfr_prec_t reference_bits(const ReferenceRequest& request);

// Follows some pixels at the reference's precision, to see by how much their orbits magnify an error. Returns that
// precision if it is enough, and otherwise a higher one to try.
mpfr_prec_t bits_needed(const ReferenceRequest& request, const Reference& reference, const Progress& progress);

}  // namespace escapade
