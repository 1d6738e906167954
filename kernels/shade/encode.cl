// These functions encode linear RGB as sRGB pixels.

#include "shade/paint.cl"

// The threshold is Bayer's 4x4 pattern, between 0 and 1. Noise would hide banding too, but would not compress.
INLINE reals dither_threshold(ints column, int row) {
  const ints mixed = column ^ row;
  return (CONVERT(reals, (mixed & 1) << 3 | (row & 1) << 2 | (mixed & 2) | (row & 2) >> 1) + 0.5f) / 16;
}

#define COMPONENTS (TRANSPARENT ? 4 : 3)

// Lanes are neighbors in a row. `colors` is where that row starts, and lanes past its end are left out. The stored
// levels are not premultiplied.
CPU_CALL void store_pixels(global const ShadeParams* look, Rgba color, uint column, uint row, global uchar* colors) {
  const int top = look->depth == 16 ? 65535 : 255;
  const reals threshold =
      look->dither && look->depth == 8 ? dither_threshold(CONVERT(ints, column + lane_numbers()), row) : (reals)0.5f;
  if (TRANSPARENT) color = scaled_by(color, 1 / greater(color.alpha, FLT_MIN));
#define LEVELS_OF(value) min(CONVERT(ints, fused(value, (float)top, threshold)), top)
  const ints red = LEVELS_OF(to_srgb(color.red)), green = LEVELS_OF(to_srgb(color.green));
  const ints blue = LEVELS_OF(to_srgb(color.blue)), alpha = TRANSPARENT ? LEVELS_OF(color.alpha) : 0;
  const uint lanes = min((uint)LANES, look->width - column);
  if (look->depth == 16) {
    for (uint lane = 0; lane < lanes; ++lane) {
      const int4 level = (int4)(LANE(red, lane), LANE(green, lane), LANE(blue, lane), LANE(alpha, lane));
      const ushort4 swapped = convert_ushort4((level >> 8 | level << 8) & 65535);
      vstore3(swapped.xyz, 0, (global ushort*)colors + COMPONENTS * (column + lane));
      if (TRANSPARENT) ((global ushort*)colors)[COMPONENTS * (column + lane) + 3] = swapped.w;
    }
    return;
  }
  const ints packed = red | green << 8 | blue << 16 | alpha << 24;
  FOR_EACH_LANE(lane) {
    if (lane >= lanes) break;
    for (int channel = 0; channel < COMPONENTS; ++channel)
      colors[COMPONENTS * (column + lane) + channel] = LANE(packed, lane) >> 8 * channel;
  }
}

INLINE global uchar* row_in(global const ShadeParams* look, global uchar* colors, ulong first_pixel) {
  return colors + first_pixel * (COMPONENTS * look->depth / 8);
}

// The result is this work-item's first pixel, in a launch where no work-item spans two rows.
INLINE uint2 first_pixel_of_item(uint width) {
  const uint across = (width + LANES - 1) / LANES;
  const uint row = (uint)get_global_id(0) / across;
  return (uint2)(((uint)get_global_id(0) - row * across) * LANES, row);
}
