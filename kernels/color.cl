// Colors escape records.

// As in core/scene/scene.hpp.
enum { SMOOTH, BANDS, HISTOGRAM, DISTANCE, PERIOD };

// As in core/render/painter.hpp.
typedef struct {
  long limit;
  long least_count;  // The survey's lowest count, taken off in integers so that large counts keep their fraction.
  float least_fraction;
  float per_step;  // The inverse of the spread of counts.
  float scale, offset;
  float relief;
  float picture_height;
  float interior[3];
  uint coloring;
  uint palette_size;
  uint quantile_count;
  uint samples;
  uint depth;
  uint dither;
  uint width;
} Look;

// The palette is a ring of colors in linear light, with the first repeated at the end.
INLINE float4 palette_at(const Look* look, global const float4* palette, float turns) {
  turns = fma(turns, look->scale, look->offset);
  const float position = (turns - floor(turns)) * look->palette_size;
  const uint index = min((uint)position, look->palette_size - 1);
  return fma(palette[index + 1] - palette[index], (float4)(position - index), palette[index]);
}

// Counts rise without bound towards the set, so the palette follows their logarithm.
INLINE float smooth_turns(const Look* look, float rise) {
  return 0.17f * copysign(quick_log2(1 + fabs(rise * look->per_step)), rise);
}

// The share of the picture that has a lower count. The quantiles are counted from the first.
INLINE float rank_of(const Look* look, global const float* quantiles, float rise) {
  uint below = 0;
  uint above = look->quantile_count - 1;
  while (above - below > 1) {
    const uint middle = (below + above) / 2;
    below = quantiles[middle] <= rise ? middle : below;
    above = below == middle ? above : middle;
  }
  const float part = (rise - quantiles[below]) / fmax(quantiles[above] - quantiles[below], 1e-6f);
  return (below + clamp(part, -1.0f, 2.0f)) / (look->quantile_count - 1);
}

// The level lines are the slopes of a landscape that is lit from the upper left.
INLINE float4 in_relief(const Look* look, float4 light, Escape escape) {
  const float facing = escape.distance > 0 ? cos(escape.angle - 0.75f * M_PI_F) : 0;
  const float lit = (facing + 1.4f) / 2.4f;
  const float glint = lit * lit * (lit * lit);
  return mix(light, fmin(light * (1.7f * lit * lit + 0.05f) + 0.06f * glint * glint, 1.0f), look->relief);
}

INLINE float4 exterior_light(const Look* look, global const float4* palette, global const float* quantiles, long count,
                             Escape escape, float4 interior) {
  const float whole_rise = (float)(count - look->least_count) - look->least_fraction;
  const float rise = whole_rise + escape.fraction;
  switch (look->coloring) {
    case BANDS: return palette_at(look, palette, smooth_turns(look, whole_rise + 0.5f)) * (count & 1 ? 0.75f : 1.0f);
    case HISTOGRAM: {
      const float rank = rank_of(look, quantiles, rise);
      return palette_at(look, palette, 0.45f * rank * (1 + rank * rank));
    }
    case DISTANCE: {
      // The hue goes by distance in picture heights, so that it is the same at any size; the ink line goes by pixels.
      const float nearness = quick_log2(1 + look->picture_height / fma(escape.distance, 6.0f, 1e-3f));
      return mix(interior, palette_at(look, palette, 0.075f * nearness), fmin(2 * escape.distance, 1.0f));
    }
    case PERIOD: {
      const float height = fmax(smooth_turns(look, rise), 0.0f);
      return 0.004f + 0.5f * height * height / (0.25f + height * height);
    }
    default: return palette_at(look, palette, smooth_turns(look, rise));
  }
}

INLINE float4 light_of(const Look* look, global const float4* palette, global const float* quantiles, long count,
                       Escape escape) {
  const float4 interior = (float4)(look->interior[0], look->interior[1], look->interior[2], 0);
  if (count >= look->limit) {
    if (look->coloring != PERIOD || escape.period == 0) return interior;
    // Steps of the golden ratio keep neighboring periods apart. The ends of a palette are too dark to tell apart.
    return palette_at(look, palette, 0.12f + 0.72f * 0x1p-32f * (escape.period * 0x9e3779b9U + 0x80000000U));
  }
  const float4 light = exterior_light(look, palette, quantiles, count, escape, interior);
  return look->relief > 0 ? in_relief(look, light, escape) : light;
}

INLINE float4 to_srgb(float4 light) {
  const float4 curved = fma(quick_exp2_of_4(quick_log2_of_4(light) * (1 / 2.4f)), (float4)1.055f, (float4)(-0.055f));
  return light > 0.0031308f ? curved : light * 12.92f;
}

// Bayer's 4x4 pattern, between 0 and 1. Noise would hide the steps of a slow gradient too, but would not deflate.
INLINE float dither_threshold(uint column, uint row) {
  const uint mixed = column ^ row;
  return (((mixed & 1) << 3 | (row & 1) << 2 | (mixed & 2) | (row & 2) >> 1) + 0.5f) / 16;
}

// Runs once for each sample. `sums` carries the light of the earlier ones, and the last writes the pixel.
kernel void color(Look look, global const float4* palette, global const float* quantiles, uint top, uint count,
                  uint sample, global const long* counts, global const Escape* escapes, global float4* sums,
                  global uchar* colors) {
  const uint index = get_global_id(0);
  if (index >= count) return;
  float4 light = light_of(&look, palette, quantiles, counts[index], escapes[index]);
  if (look.samples > 1) {
    if (sample > 0) light += sums[index];
    sums[index] = light;
    if (sample + 1 < look.samples) return;
    light *= 1.0f / look.samples;
  }

  const float4 shade = to_srgb(light);
  if (look.depth == 16) {
    const int4 level = min(convert_int4(fma(shade, (float4)65535, (float4)0.5f)), 65535);
    vstore3(convert_ushort3((level.xyz >> 8 | level.xyz << 8) & 65535), index, (global ushort*)colors);
    return;
  }
  const uint row = index / look.width;
  const float threshold = look.dither ? dither_threshold(index - row * look.width, top + row) : 0.5f;
  const int4 level = min(convert_int4(fma(shade, (float4)255, (float4)threshold)), 255);
  colors[3 * index] = level.x;
  colors[3 * index + 1] = level.y;
  colors[3 * index + 2] = level.z;
}
