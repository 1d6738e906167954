// These kernels are the stages around iteration that only make or move data: grid, permute and unpermute.

#include "grid/order.cl"
#include "grid/strip.cl"

kernel void make_grid(uint count, Grid grid, uint width, global real2* offsets) {
  const uint index = get_global_id(0);
  if (index >= count) return;
  const uint2 pixel = pixel_at(index, width);
  const Complexes offset = offsets_of(grid, pixel.x, pixel.y);
  offsets[index] = (real2)(offset.x, offset.y);
}

kernel void make_strip(uint count, uint first, Grid grid, global const Level* levels, global const real2* rays,
                       global real2* offsets) {
  if (get_global_id(0) >= count) return;
  const uint index = first + get_global_id(0);
  while (index >= levels->first + levels->columns * levels->rows) ++levels;
  const Level level = *levels;
  const uint in_tile = index % (STRIP_TILE_WIDTH * STRIP_TILE_HEIGHT);
  const uint2 tile = tile_of(level, index);
  const uint column = tile.x * STRIP_TILE_WIDTH + in_tile % STRIP_TILE_WIDTH;
  const uint row = tile.y * STRIP_TILE_HEIGHT + in_tile / STRIP_TILE_WIDTH;
  const real2 place = rays[level.first_ray + column] * rays[level.first_ray + level.columns + row].x;
  grid.left = grid.top = 0;
  const Complexes offset = offsets_of(grid, place.x, -place.y);
  offsets[get_global_id(0)] = (real2)(offset.x, offset.y);
}

// The list holds the points of so many `pixels` for one place within a pixel, then for the next, and so on.
kernel void make_samples(uint count, Grid grid, uint width, global const uint* listed, uint first, uint pixels,
                         global const float2* places, global real2* offsets) {
  const uint index = get_global_id(0);
  if (index >= count) return;
  const uint2 pixel = pixel_at(listed[first + index % pixels], width);
  const float2 place = places[index / pixels];
  // PoCL's work-items share a struct that is passed by value, so the argument itself must not be moved.
  const Grid moved = {grid.left,
                      grid.top,
                      grid.xx,
                      grid.xy,
                      grid.yx,
                      grid.yy,
                      grid.rest_x + (grid.xx * place.x + grid.xy * place.y),
                      grid.rest_y + (grid.yx * place.x + grid.yy * place.y)};
  const Complexes offset = offsets_of(moved, pixel.x, pixel.y);
  offsets[index] = (real2)(offset.x, offset.y);
}

kernel void make_permutation(uint count, BandOrder order, global uint* permutation) {
  const uint slot = get_global_id(0);
  if (slot >= count) return;
  const uint2 pixel = pixel_in_slot(order, slot);
  permutation[slot] = pixel.y * order.width + pixel.x;
}

kernel void permute(uint count, global const uint* permutation, global const real2* offsets, global real2* packed) {
  const uint slot = get_global_id(0);
  if (slot < count) AT(real2, packed, slot) = AT(real2, offsets, AT(uint, permutation, slot));
}

// This kernel moves one channel of the records, which has `words` 32-bit words a pixel.
kernel void unpermute(uint count, global const uint* permutation, uint words, global const uint* packed,
                      global uint* unpacked) {
  const uint slot = get_global_id(0);
  if (slot >= count) return;
  const uint index = AT(uint, permutation, slot);
  if (words == 4) {
    AT(uint4, unpacked, index) = AT(uint4, packed, slot);
  } else if (words == 2) {
    AT(uint2, unpacked, index) = AT(uint2, packed, slot);
  } else {
    for (uint word = 0; word < words; ++word)
      unpacked[(ulong)index * words + word] = packed[(ulong)slot * words + word];
  }
}
