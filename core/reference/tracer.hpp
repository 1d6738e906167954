// Traces the orbits of a reference at one precision: the center's, and one from each critical point.
#pragma once

#include "reference/reference.hpp"

namespace escapade {

// An orbit ends when it escapes, reaches the limit, meets a critical point within the view, or repeats.
Reference trace_orbits(const ReferenceRequest& request, mpfr_prec_t bits, const Progress& progress);

}  // namespace escapade
