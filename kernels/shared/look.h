// This header declares the parameters with which the shading kernels color one frame.
#pragma once

#include "shared/shared.h"

SHARED_BEGIN

SHARED_ENUM(Coloring){ENUMERATOR(Coloring, Smooth),   ENUMERATOR(Coloring, Bands),  ENUMERATOR(Coloring, Histogram),
                      ENUMERATOR(Coloring, Distance), ENUMERATOR(Coloring, Period), ENUMERATOR(Coloring, Count),
                      ENUMERATOR(Coloring, Roots)};

// The count coloring is at palette_scale · curve(μ) / 1024 + palette_offset turns, whatever the survey found. μ is
// n − log_p(ln |z_n| / ln bailout), where n is the count, plus 1 if z starts at the point. `Range` takes the survey's
// counts to 0..1024.
SHARED_ENUM(CountCurve){ENUMERATOR(CountCurve, Linear),     ENUMERATOR(CountCurve, SquareRoot),
                        ENUMERATOR(CountCurve, CubeRoot),   ENUMERATOR(CountCurve, FourthRoot),
                        ENUMERATOR(CountCurve, Log),        ENUMERATOR(CountCurve, LogLog),
                        ENUMERATOR(CountCurve, Arctangent), ENUMERATOR(CountCurve, Range)};

SHARED_STRUCT(ShadeParams) {
  long limit;
  long least_count;  // The survey's lowest count is subtracted in integers, so that large counts keep a fraction.
  float least_fraction;
  float inverse_spread;  // The spread is that of the survey's counts.
  float turns;           // The palette turns this far for each doubling of a count's rise above the lowest.
  float scale, offset;
  float relief;
  float picture_height;
  float interior[3];
  Coloring coloring;
  CountCurve curve;
  uint flat;
  float smooth_shift;  // Adding this to a smooth count gives the μ of the count coloring.
  uint palette_size;
  uint first_quantile, quantile_count;
  // The parts of the formula's attractors follow the quantiles. A point within the radius of one has converged to it.
  uint attractor_count;
  float attractor_radius;
  uint infinity_attracts;  // Otherwise an orbit escapes only from beside a pole, where all basins meet.
  uint samples;
  uint depth;
  uint dither;
  uint width;
};

SHARED_END
