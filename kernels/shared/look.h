// This header declares the parameters with which the shading kernels color one frame.
#pragma once

#include "shared/shared.h"

SHARED_BEGIN

SHARED_STRUCT(ShadeParams) {
  long limit;
  long least_count;  // The survey's lowest count is subtracted in integers, so that large counts keep a fraction.
  float least_fraction;
  float inverse_spread;  // The spread is that of the survey's counts.
  float turns;           // The palette turns this far for each doubling of a count's rise above the lowest.
  uint flows;            // The quantiles lie at even steps through the palette, and `turns` is their sum instead.
  float scale, offset;
  float least_turns;   // This is least_count / 1024, less what makes whole turns of the palette.
  float smooth_shift;  // Adding this to a smooth count gives μ.
  uint flat;           // μ has no fraction.
  float interior[3];
  float light[3];  // This unit vector points to the light: to the right, upwards, and out of the picture.
  float highlights;
  uint first_color, first_number;  // The frames of a launch may differ in their rings and in their layers' numbers.
  uint first_quantile, quantile_count;
  // The parts of the formula's attractors follow the quantiles. A point within the radius of one has converged to it.
  uint attractor_count;
  float attractor_radius;
  uint samples;
  uint depth;
  uint dither;
  uint width, height;
};

SHARED_END
