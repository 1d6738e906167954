// These functions index the points of an exponential-map strip.

#include "shared/strip.h"

// The index of a point is row_start() + column_start().
INLINE uint row_start(Level level, uint row) {
  return level.first + row / STRIP_TILE_HEIGHT * STRIP_TILE_HEIGHT * level.columns +
         row % STRIP_TILE_HEIGHT * STRIP_TILE_WIDTH;
}

INLINE uint column_start(uint column) {
  return column / STRIP_TILE_WIDTH * (STRIP_TILE_WIDTH * STRIP_TILE_HEIGHT) + column % STRIP_TILE_WIDTH;
}

INLINE uint2 tile_of(Level level, uint index) {
  const uint tile = (index - level.first) / (STRIP_TILE_WIDTH * STRIP_TILE_HEIGHT);
  const uint across = level.columns / STRIP_TILE_WIDTH;
  return (uint2)(tile % across, tile / across);
}
