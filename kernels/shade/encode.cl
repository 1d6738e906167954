// These functions encode linear RGB as sRGB pixels.

#include "shade/shade.cl"

INLINE reals to_srgb(reals rgb) {
  return rgb > 0.0031308f ? fused(exp2_of(log2_of(rgb) * (1 / 2.4f)), 1.055f, -0.055f) : rgb * 12.92f;
}

// The threshold is Bayer's 4x4 pattern, between 0 and 1. Noise would hide banding too, but would not compress.
INLINE reals dither_threshold(ints column, int row) {
  const ints mixed = column ^ row;
  return (CONVERT(reals, (mixed & 1) << 3 | (row & 1) << 2 | (mixed & 2) | (row & 2) >> 1) + 0.5f) / 16;
}

// Lanes are neighbors in a row. `colors` is where that row starts, and lanes past its end are left out.
CPU_CALL void store_pixels(global const ShadeParams* look, LinearRgb rgb, uint column, uint row, global uchar* colors) {
  const int top = look->depth == 16 ? 65535 : 255;
  const reals threshold =
      look->dither && look->depth == 8 ? dither_threshold(CONVERT(ints, column + lane_numbers()), row) : (reals)0.5f;
#define LEVELS_OF(channel) min(CONVERT(ints, fused(to_srgb(rgb.channel), (float)top, threshold)), top)
  const ints red = LEVELS_OF(red), green = LEVELS_OF(green), blue = LEVELS_OF(blue);
  const uint lanes = min((uint)LANES, look->width - column);
  if (look->depth == 16) {
    for (uint lane = 0; lane < lanes; ++lane) {
      const int3 level = (int3)(LANE(red, lane), LANE(green, lane), LANE(blue, lane));
      vstore3(convert_ushort3((level >> 8 | level << 8) & 65535), column + lane, (global ushort*)colors);
    }
    return;
  }
  const ints packed = red | green << 8 | blue << 16;
  FOR_EACH_LANE(lane) {
    if (lane >= lanes) break;
    for (int channel = 0; channel < 3; ++channel)
      colors[3 * (column + lane) + channel] = LANE(packed, lane) >> 8 * channel;
  }
}

INLINE global uchar* row_in(global const ShadeParams* look, global uchar* colors, ulong first_pixel) {
  return colors + first_pixel * (3 * look->depth / 8);
}

// The result is this work-item's first pixel, in a launch where no work-item spans two rows.
INLINE uint2 first_pixel_of_item(uint width) {
  const uint across = (width + LANES - 1) / LANES;
  const uint row = (uint)get_global_id(0) / across;
  return (uint2)(((uint)get_global_id(0) - row * across) * LANES, row);
}
