// A grid says where the pixels of a band lie, as offsets from the view's center.
#pragma once

#include "shared/pass.h"

SHARED_BEGIN

// Column and row 0 lie at (left, top), counted in pixels from the center, and the matrix turns that into an offset.
// The center is rounded to a real, and `rest` is what that rounding left out.
SHARED_TEMPLATE(class real)
SHARED_STRUCT(Grid) {
  real left, top;
  real xx, xy, yx, yy;
  real rest_x, rest_y;
};

// A batch has one FrameGrid for each frame.
SHARED_TEMPLATE(class real)
SHARED_STRUCT(FrameGrid) {
  OF_REAL(Grid) grid;
  OF_REAL(Constants) constants;
  long limit;
};

SHARED_END
