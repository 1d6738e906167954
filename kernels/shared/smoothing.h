// This header says how large z grow, from which the measure kernel makes the counts of escaped orbits continuous.
#pragma once

#include "shared/shared.h"

SHARED_BEGIN

#define MOST_PHASES 32

// The height of z is log2 |z|² + shift. A step multiplies it by the degree, as core/render/stages/smoothing.cpp shows.
SHARED_STRUCT(PhaseGrowth) { float shift, ripple, degree; };

SHARED_STRUCT(Smoothing) {
  int is_regular;          // Large z grow by a known degree.
  int lead_varies;         // The leading coefficient depends on c or on the direction of z.
  float steps_a_doubling;  // So many steps double log |z|.
  PhaseGrowth phases[MOST_PHASES];
};

SHARED_END
