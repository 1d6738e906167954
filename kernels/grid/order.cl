// An order gives each slot a pixel of the band. Every order is a permutation for any width and height, with no padding.

#include "grid/grid.cl"
#include "shared/order.h"

INLINE uint mix_bits(uint x) {
  x = (x ^ x >> 16) * 0x7feb352dU;
  x = (x ^ x >> 15) * 0x846ca68bU;
  return x ^ x >> 16;
}

// A Feistel network permutes the next power of two, and cycle walking keeps the result inside the band.
INLINE uint shuffled_index(BandOrder order, uint slot) {
  const uint count = order.width * order.height;
  const uint bits = 32 - clz(count - 1);
  const uint low_bits = bits / 2;
  const uint low_mask = (1U << low_bits) - 1;
  const uint high_mask = (1U << (bits - low_bits)) - 1;
  do {
    uint low = slot & low_mask;
    uint high = slot >> low_bits;
    for (uint round = 0; round < 3; ++round) {
      high ^= mix_bits(low + order.key_low + round * 0x9e3779b9U) & high_mask;
      low ^= mix_bits(high + order.key_high + round * 0x9e3779b9U) & low_mask;
    }
    slot = high << low_bits | low;
  } while (slot >= count);
  return slot;
}

// Tiles are nearly always powers of two, and a shift is far cheaper than a division.
INLINE uint quotient(uint dividend, uint divisor) {
  return (divisor & (divisor - 1)) == 0 ? dividend >> (31 - clz(divisor)) : dividend / divisor;
}

// Tiles go in reading order, and so do the pixels in a tile. The last column and row of tiles are cut to the band.
INLINE uint2 tiled_pixel(BandOrder order, uint slot) {
  const uint top = quotient(slot, order.width * order.tile_height) * order.tile_height;
  slot -= top * order.width;
  const uint height = min(order.tile_height, order.height - top);
  const uint left = quotient(slot, order.tile_width * height) * order.tile_width;
  slot -= left * height;
  const uint width = min(order.tile_width, order.width - left);
  const uint row = quotient(slot, width);
  return (uint2)(left + slot - row * width, top + row);
}

INLINE uint even_bits(uint x) {
  x &= 0x55555555U;
  x = (x | x >> 1) & 0x33333333U;
  x = (x | x >> 2) & 0x0f0f0f0fU;
  x = (x | x >> 4) & 0x00ff00ffU;
  return (x | x >> 8) & 0xffffU;
}

INLINE uint pixels_in(BandOrder order, uint2 corner, uint side) {
  return min(side, sub_sat(order.width, corner.x)) * min(side, sub_sat(order.height, corner.y));
}

// The Morton and Hilbert orders descend the quadtree of the enclosing square, and leave out pixels outside the band.
INLINE uint2 curve_pixel(BandOrder order, uint slot) {
  const bool hilbert = order.kind == Order_Hilbert;
  uint2 corner = 0;
  uint transposed = 0;
  uint reversed = 0;
  for (uint side = 1U << (32 - clz(max(order.width, order.height) - 1)); side > 1; side /= 2) {
    if (!hilbert && corner.x + side <= order.width && corner.y + side <= order.height) {
      return corner + (uint2)(even_bits(slot), even_bits(slot >> 1));
    }
    for (uint quarter = 0;; ++quarter) {
      uint2 place = hilbert ? (uint2)(quarter >> 1, (quarter ^ quarter >> 1) & 1) : (uint2)(quarter & 1, quarter >> 1);
      place = corner + ((transposed ? place.yx : place) ^ reversed) * (side / 2);
      const uint count = pixels_in(order, place, side / 2);
      if (slot < count || quarter == 3) {
        corner = place;
        transposed ^= hilbert && (quarter == 0 || quarter == 3);
        reversed ^= hilbert && quarter == 3;
        break;
      }
      slot -= count;
    }
  }
  return corner;
}

INLINE uint2 pixel_in_slot(BandOrder order, uint slot) {
  if (order.kind == Order_Tiled) return tiled_pixel(order, slot);
  if (order.kind == Order_Morton || order.kind == Order_Hilbert) return curve_pixel(order, slot);
  return pixel_at(order.kind == Order_Shuffled ? shuffled_index(order, slot) : slot, order.width);
}
