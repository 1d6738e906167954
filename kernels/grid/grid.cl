// Maps pixels to their offsets from the view's center.

// Column and row 0 lie at (left, top), counted in pixels from the center, and the matrix turns that into an offset.
// The center is rounded to a real; `rest` is what the rounding left out.
typedef struct {
  real left, top;
  real xx, xy, yx, yy;
  real rest_x, rest_y;
} Grid;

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
