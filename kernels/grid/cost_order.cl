// These kernels make the sorted order: they turn the cost of each tile's probe into a permutation of the pixels.

#include "grid/permute.cl"
#include "iterate/state.cl"

// The result is a tile's corner, and its size within the band. Tiles are numbered in reading order.
INLINE uint4 tile_numbered(BandOrder order, uint number) {
  const uint2 size = (uint2)(order.tile_width, order.tile_height);
  const uint2 corner = pixel_at(number, (order.width + size.x - 1) / size.x) * size;
  return (uint4)(corner, min(size, (uint2)(order.width, order.height) - corner));
}

// An orbit that is found periodic or takes long BLAs is cheap, so the key is the moves made and not the count.
kernel void key_tiles(uint count, global ulong* words, ulong work_start, uint shift, uint most, global uint* keys,
                      global uint* tiles) {
  const uint tile = get_global_id(0);
  if (tile >= count) return;
  keys[tile] = min(steps_at((State){words + work_start, 0}, tile) >> shift, (long)most);
  tiles[tile] = tile;
}

kernel void size_tiles(uint count, BandOrder order, global const uint* tiles, global uint* sizes) {
  const uint rank = get_global_id(0);
  if (rank >= count) return;
  const uint4 tile = tile_numbered(order, tiles[rank]);
  sizes[rank] = tile.z * tile.w;
}

// The launch has one work-item for each pixel of a whole tile, even where the band cuts the tile short.
kernel void spread_tiles(uint count, BandOrder order, global const uint* tiles, global const uint* starts,
                         global uint* permutation) {
  if (get_global_id(0) >= count) return;
  const uint2 item = pixel_at(get_global_id(0), order.tile_width * order.tile_height);
  const uint4 tile = tile_numbered(order, tiles[item.y]);
  if (item.x >= tile.z * tile.w) return;
  const uint2 pixel = tile.xy + pixel_at(item.x, tile.z);
  permutation[starts[item.y] + item.x] = pixel.y * order.width + pixel.x;
}
