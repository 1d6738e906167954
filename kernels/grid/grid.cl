// These functions map pixels to their offsets from the view's center.

#include "common/lanes.cl"
#include "shared/grid.h"

typedef struct {
  reals x, y;
} Complexes;

INLINE Complexes offsets_of(Grid grid, reals column, reals row) {
  const reals u = grid.left + column;
  const reals v = grid.top - row;
  return (Complexes){fused(grid.xx, u, fused(grid.xy, v, grid.rest_x)),
                     fused(grid.yx, u, fused(grid.yy, v, grid.rest_y))};
}

INLINE uint2 pixel_at(uint index, uint width) {
  const uint row = index / width;
  return (uint2)(index - row * width, row);
}
