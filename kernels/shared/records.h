// The record of a pixel is all that shading knows about it: a 64-bit count, and this detail in an array of its own.
#pragma once

#include "shared/shared.h"

SHARED_BEGIN

SHARED_STRUCT(RecordDetail) {
  SHARED_ALIGNED(16) float fraction;  // count + fraction is continuous from pixel to pixel. It need not lie in [0, 1].
  float distance;                     // This is the estimated distance to the set in pixels, or 0 without one.
  float normal;  // The normal points away from the set, in radians anticlockwise from the picture's right.
  __extension__ union {
    uint period;  // This is the period of an interior orbit's cycle, or 0 when none was found.
    // An orbit that has converged has the parts of its last z here, as two half floats that are not both +0. One that
    // has escaped has 0.
    uint attractor;
  };
};

SHARED_END
