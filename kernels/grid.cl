// Maps a pixel to its offset from the view's center.

// Column and row 0 lie at (left, top), counted in pixels from the center, and the matrix turns that into an offset.
// The center is rounded to a real; `rest` is what the rounding left out.
typedef struct {
  real left, top;
  real xx, xy, yx, yy;
  real rest_x, rest_y;
} Grid;

INLINE real2 offset_of(Grid grid, uint2 pixel) {
  const real u = grid.left + (real)pixel.x;
  const real v = grid.top - (real)pixel.y;
  return (real2)(fma(grid.xx, u, fma(grid.xy, v, grid.rest_x)), fma(grid.yx, u, fma(grid.yy, v, grid.rest_y)));
}

INLINE uint2 pixel_at(uint index, uint width) {
  const uint row = index / width;
  return (uint2)(index - row * width, row);
}
