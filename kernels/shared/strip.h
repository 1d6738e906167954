// The layout of an exponential-map strip, which core/render/stages/strip_shape.hpp describes.
#pragma once

#include "shared/shared.h"

SHARED_BEGIN

// A frame shows the strip that reaches its corners, and those of the next doublings.
#define STRIPS_IN_VIEW 4
#define STRIP_TILE_WIDTH 8
#define STRIP_TILE_HEIGHT 4

SHARED_STRUCT(Level) {
  uint first;  // The index of its first point among the strip's.
  uint columns, rows;
  uint
      first_ray;  // The index of its first direction in the table of rays. The radii of its rows follow the directions.
};

// This says how a frame lies against the strips that it shows.
SHARED_STRUCT(StripView) {
  float log2_radius;  // The radius is a strip's, in its own pixels.
  float overhang;     // The doublings, from 0 to 1, by which the outermost strip is larger than that radius here.
  float turn;         // The angle of the frame against the strips, in turns.
  uint level_count;
  uint points;  // The number of points in one strip.
  uint height;
};

SHARED_END
