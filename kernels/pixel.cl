// Turns light into sRGB pixels.

INLINE float4 to_srgb(float4 light) {
  const float4 curved = fma(quick_exp2_of_4(quick_log2_of_4(light) * (1 / 2.4f)), (float4)1.055f, (float4)(-0.055f));
  return light > 0.0031308f ? curved : light * 12.92f;
}

// Bayer's 4x4 pattern, between 0 and 1. Noise would hide the steps of a slow gradient too, but would not deflate.
INLINE float dither_threshold(uint column, uint row) {
  const uint mixed = column ^ row;
  return (((mixed & 1) << 3 | (row & 1) << 2 | (mixed & 2) | (row & 2) >> 1) + 0.5f) / 16;
}

INLINE void store_pixel(global const Look* look, float4 light, uint2 pixel, global uchar* colors, size_t index) {
  const float4 shade = to_srgb(light);
  if (look->depth == 16) {
    const int4 level = min(convert_int4(fma(shade, (float4)65535, (float4)0.5f)), 65535);
    vstore3(convert_ushort3((level.xyz >> 8 | level.xyz << 8) & 65535), index, (global ushort*)colors);
    return;
  }
  const float threshold = look->dither ? dither_threshold(pixel.x, pixel.y) : 0.5f;
  const int4 level = min(convert_int4(fma(shade, (float4)255, (float4)threshold)), 255);
  colors[3 * index] = level.x;
  colors[3 * index + 1] = level.y;
  colors[3 * index + 2] = level.z;
}
