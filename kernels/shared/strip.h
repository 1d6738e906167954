// This header lays out an exponential-map strip, which core/render/strip_shape.hpp describes.
#pragma once

#include "shared/shared.h"

SHARED_BEGIN

// A frame shows the strip that reaches its corners, and those of the next doublings.
#define STRIPS_IN_VIEW 4
#define STRIP_TILE_WIDTH 8
#define STRIP_TILE_HEIGHT 4

SHARED_STRUCT(Level) {
  uint first;  // The level's points start at this index in the strip.
  uint columns, rows;
  uint first_ray;  // From this index, the rays hold the columns' directions and then the rows' radii.
};

// A StripView says how a frame is scaled and turned against the strips that it shows.
SHARED_STRUCT(StripView) {
  float log2_radius;  // The radius is that of a strip's outer edge, in pixels at the strip's own zoom.
  float overhang;     // The outermost strip exceeds that radius in this frame by so many doublings, from 0 to 1.
  float turn;         // The frame is rotated against the strips by this many turns.
  float blur_doublings, blur_turns;  // Under motion blur a pixel covers this much more to either side.
  uint level_count;
  uint points;  // One strip has this many points.
  uint height;
};

SHARED_END
