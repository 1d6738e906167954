// The light that an escape record stands for.

// As in core/scene/scene.hpp.
enum { SMOOTH, BANDS, HISTOGRAM, DISTANCE, PERIOD };

// As in core/render/painter.cpp.
typedef struct {
  long limit;
  long least_count;  // The survey's lowest count, taken off in integers so that large counts keep their fraction.
  float least_fraction;
  float per_step;  // The inverse of the spread of counts.
  float turns;     // Through the palette, for each doubling of the rise.
  float scale, offset;
  float relief;
  float picture_height;
  float interior[3];
  uint coloring;
  uint palette_size;
  uint first_quantile, quantile_count;
  uint samples;
  uint depth;
  uint dither;
  uint width;
} Look;

// The palette is a ring of colors in linear light, with the first repeated at the end.
INLINE float4 palette_at(global const Look* look, global const float4* palette, float turns) {
  turns = fma(turns, look->scale, look->offset);
  const float position = (turns - floor(turns)) * look->palette_size;
  const uint index = min((uint)position, look->palette_size - 1);
  return fma(palette[index + 1] - palette[index], (float4)(position - index), palette[index]);
}

// Counts rise without bound towards the set, so the palette follows their logarithm.
INLINE float smooth_turns(global const Look* look, float rise) {
  return look->turns * copysign(quick_log2(1 + fabs(rise * look->per_step)), rise);
}

// The share of the picture that has a lower count. The quantiles are counted from the first.
INLINE float rank_of(global const Look* look, global const float* quantiles, float rise) {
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
INLINE float4 in_relief(global const Look* look, float4 light, Escape escape) {
  const float facing = escape.distance > 0 ? cos(escape.angle - 0.75f * M_PI_F) : 0;
  const float lit = (facing + 1.4f) / 2.4f;
  const float glint = lit * lit * (lit * lit);
  // The glint is white, but goes by the surface's own light, or it would lie on dark areas like a haze.
  const float shine = 0.35f * glint * glint * light.y;
  return mix(light, fmin(light * (1.9f * lit * lit * lit + 0.03f) + shine, 1.0f), look->relief);
}

// The hue goes by distance in picture heights, so that it is the same at any size; the ink goes by pixels. Among dense
// filaments every distance is a tiny part of a pixel, so both follow its logarithm, and level off.
INLINE float4 distance_light(global const Look* look, global const float4* palette, float distance, float4 ink) {
  const float pixels = fmax(distance, 1e-20f);
  const float nearness = quick_log2(1 + look->picture_height / (3 * pixels));
  const float depth = quick_log2(1 + 0.25f / pixels) / 7;
  return mix(ink, palette_at(look, palette, 0.8f * nearness / sqrt(fma(nearness, nearness, 150.0f))),
             1 / fma(depth * depth, depth, 1.0f));
}

INLINE float4 exterior_light(global const Look* look, global const float4* palette, global const float* quantiles,
                             long count, Escape escape, float4 interior) {
  const float whole_rise = (float)(count - look->least_count) - look->least_fraction;
  const float rise = whole_rise + escape.fraction;
  switch (look->coloring) {
    case BANDS: return palette_at(look, palette, smooth_turns(look, whole_rise + 0.5f)) * (count & 1 ? 0.75f : 1.0f);
    case HISTOGRAM: {
      const float rank = rank_of(look, quantiles + look->first_quantile, rise);
      // Most of a picture is calm, so the bright colors are kept for its highest ranks.
      const float cube = rank * rank * rank;
      return palette_at(look, palette, 0.28f * rank + 0.48f * cube * cube);
    }
    case DISTANCE: return distance_light(look, palette, escape.distance, interior);
    case PERIOD: {
      // A quiet slate gray leaves the colors to the interior.
      const float height = fmax(smooth_turns(look, rise), 0.0f);
      const float cube = height * height * height;
      return mix((float4)(0.002f, 0.003f, 0.007f, 0), (float4)(0.62f, 0.68f, 0.8f, 0), cube / (0.4f + cube));
    }
    default: return palette_at(look, palette, smooth_turns(look, rise));
  }
}

INLINE float4 light_of(global const Look* look, global const float4* palette, global const float* quantiles, long count,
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
