// Shading turns records into linear RGB, in all lanes at once.

#include "common/lanes.cl"
#include "common/logarithm.cl"
#include "shade/angle.cl"
#include "shared/look.h"
#include "shared/records.h"

typedef struct {
  global const ShadeParams* look;
  global const float4* palette;  // The palette is a ring in linear RGB, with its first color repeated at the end.
  global const float* quantiles;
} Style;

#define STYLE_PARAMETERS                                                           \
  global const ShadeParams *restrict looks, global const float4 *restrict palette, \
      global const float *restrict quantiles
#define STYLE_OF_FRAME(frame) \
  { &looks[frame], palette, quantiles + looks[frame].first_quantile }

typedef struct {
  reals red, green, blue;
} LinearRgb;

INLINE LinearRgb rgb_of(float red, float green, float blue) {
  return (LinearRgb){(reals)red, (reals)green, (reals)blue};
}

INLINE LinearRgb dimmed(LinearRgb a, reals factor) {
  return (LinearRgb){a.red * factor, a.green * factor, a.blue * factor};
}

INLINE LinearRgb mixed(LinearRgb a, LinearRgb b, reals part) {
  return (LinearRgb){mix(a.red, b.red, part), mix(a.green, b.green, part), mix(a.blue, b.blue, part)};
}

INLINE LinearRgb chosen(ints first, LinearRgb a, LinearRgb b) {
  return (LinearRgb){first ? a.red : b.red, first ? a.green : b.green, first ? a.blue : b.blue};
}

// Reading whole colors and transposing them into channels is far quicker on a CPU than gathering each channel.
INLINE LinearRgb channels_of(const float4* colors) {
#if LANES == 1
  return rgb_of(colors->x, colors->y, colors->z);
#else
#define FOUR_FROM(i) ((float16)(colors[i], colors[(i) + 1], colors[(i) + 2], colors[(i) + 3]))
#define CHANNEL(parts) (float16)(FOUR_FROM(0).parts, FOUR_FROM(4).parts, FOUR_FROM(8).parts, FOUR_FROM(12).parts)
  return (LinearRgb){CHANNEL(s048c), CHANNEL(s159d), CHANNEL(s26ae)};
#endif
}

INLINE LinearRgb palette_at(const Style* style, reals turns) {
  global const ShadeParams* const look = style->look;
  turns = fused(turns, look->scale, look->offset);
  const reals position = (turns - floor(turns)) * (float)look->palette_size;
  const ints index = clamp(CONVERT(ints, position), 0, (int)look->palette_size - 1);
  const reals part = position - CONVERT(reals, index);
  float4 colors[LANES];
  FOR_EACH_LANE(lane) {
    global const float4* const pair = style->palette + LANE(index, lane);
    colors[lane] = fma(pair[1] - pair[0], (float4)(LANE(part, lane)), pair[0]);
  }
  return channels_of(colors);
}

// Counts grow without bound towards the set, so the palette follows the logarithm of their rise above the lowest.
INLINE reals smooth_turns(global const ShadeParams* look, reals rise) {
  return look->turns * copysign(log2_of(1 + absolute(rise * look->inverse_spread)), rise);
}

// The rank is the share of the survey's escapes with a lower count. The quantiles are relative to the lowest count.
INLINE reals rank_of(const Style* style, reals rise) {
  const int last = style->look->quantile_count - 1;
  ints below = 0;
  reals low, high;
  for (int step = 1 << (31 - clz(last)); step > 0; step /= 2) {
    const ints tried = min(below + step, last - 1);
    FOR_EACH_LANE(lane) LANE(low, lane) = style->quantiles[LANE(tried, lane)];
    below = low <= rise ? tried : below;
  }
  FOR_EACH_LANE(lane) {
    LANE(low, lane) = style->quantiles[LANE(below, lane)];
    LANE(high, lane) = style->quantiles[LANE(below, lane) + 1];
  }
  return (CONVERT(reals, below) + clamp((rise - low) / max(high - low, 1e-6f), -1.0f, 2.0f)) / (float)last;
}

// The count coloring measures the rise from least_count. For a linear curve, the host's offset makes up for that.
INLINE reals count_turns(const Style* style, reals count_rise, reals fraction) {
  global const ShadeParams* const look = style->look;
  fraction += look->smooth_shift;
  const reals rise = count_rise + (look->flat ? floor(fraction) : fraction);
  if (look->curve == CountCurve_Linear) return rise / 1024;
  if (look->curve == CountCurve_Range)
    return (rise - look->smooth_shift) / max(style->quantiles[look->quantile_count - 1], 1.0f);
  const reals mu = max(rise + (float)look->least_count, 0x1p-60f);
  reals height;
  switch (look->curve) {
    case CountCurve_SquareRoot: height = sqrt(mu); break;
    case CountCurve_CubeRoot: height = exp2_of(log2_of(mu) / 3); break;
    case CountCurve_FourthRoot: height = sqrt(sqrt(mu)); break;
    case CountCurve_Log: height = M_LN2_F * log2_of(max(mu, 1.0f)); break;
    case CountCurve_LogLog: height = M_LN2_F * log2_of(1 + M_LN2_F * log2_of(1 + mu)); break;
    default: height = 2 * M_PI_F * angle_of(1, mu);
  }
  return height / 1024;
}

// RecordLanes locates the lanes' records, and says how the picture is scaled and turned against their grid.
typedef struct {
  global const long* counts;
  global const RecordDetail* details;
  uints index;
  float magnification;
  float turn;  // The angle is in radians.
} RecordLanes;

#define READ_LANES(values, records, member) \
  FOR_EACH_LANE(lane) LANE(values, lane) = AT(RecordDetail, (records)->details, LANE((records)->index, lane)).member

// The relief treats the record's normal as the direction of a surface that is lit from the upper left.
INLINE LinearRgb in_relief(global const ShadeParams* look, LinearRgb rgb, const RecordLanes* records) {
  reals distance, angle;
  READ_LANES(distance, records, distance);
  READ_LANES(angle, records, normal);
  const reals facing = distance > 0 ? cos(angle - records->turn - 0.75f * M_PI_F) : (reals)0;
  const reals lit = (facing + 1.4f) / 2.4f;
  const reals glint = lit * lit * (lit * lit);
  // The highlight is white, but scales with the surface's brightness, so that it does not wash out dark areas.
  const reals shine = 0.35f * glint * glint * rgb.green;
  const LinearRgb shaded = dimmed(rgb, 1.9f * lit * lit * lit + 0.03f);
  return mixed(
      rgb, (LinearRgb){min(shaded.red + shine, 1.0f), min(shaded.green + shine, 1.0f), min(shaded.blue + shine, 1.0f)},
      look->relief);
}

// The hue follows the distance in picture heights, so that it is the same at any size, and the outline follows it in
// pixels. Among dense filaments every distance is a tiny part of a pixel, so both use its logarithm, and level off.
INLINE LinearRgb shade_by_distance(const Style* style, const RecordLanes* records, LinearRgb interior) {
  reals distance;
  READ_LANES(distance, records, distance);
  const reals pixels = max(distance * records->magnification, 1e-20f);
  const reals nearness = log2_of(1 + style->look->picture_height / (3 * pixels));
  const reals depth = log2_of(1 + 0.25f / pixels) / 7;
  return mixed(interior, palette_at(style, 0.8f * nearness / sqrt(fused(nearness, nearness, 150.0f))),
               1 / fused(depth * depth, depth, 1.0f));
}

// The bits are those of a half float that is 0 or normal.
INLINE reals half_value(uints bits) {
  const uints size = bits & 0x7fff;
  const uints single = size == 0 ? (uints)0 : (bits & 0x8000) << 16 | ((size << 13) + (112 << 23));
#if LANES == 1
  return as_float(single);
#else
  return as_float16(single);
#endif
}

#define PALE rgb_of(1, 0.97f, 0.9f)

// The formula's attractors share the palette evenly. Any other point has a hue that is continuous over the plane.
INLINE reals attractor_turns(const Style* style, uints attractor) {
  global const ShadeParams* const look = style->look;
  const reals x = half_value(attractor & 0xffff), y = half_value(attractor >> 16);
  const reals length = sqrt(norm_of(x, y));
  reals turns = angle_of(x + 0x1p-10f, y) - 0.2f * log2_of(0.5f + 0.5f * length);
  reals nearest = look->attractor_radius * look->attractor_radius;
  global const float* const points = style->quantiles + look->quantile_count;
  for (uint k = 0; k < look->attractor_count; ++k) {
    const reals norm = norm_of(x - points[2 * k], y - points[2 * k + 1]);
    turns = norm < nearest ? (reals)((float)k / look->attractor_count) : turns;
    nearest = min(norm, nearest);
  }
  return turns;
}

// A basin is deep in color around its attractor, and pales towards its boundary, where counts are high.
INLINE LinearRgb shade_by_attractor(const Style* style, uints attractor, reals rise) {
  const LinearRgb hue = palette_at(style, attractor_turns(style, attractor));
  const reals rank = clamp(rank_of(style, rise), 0.0f, 1.0f);
  const reals height = max(rise * style->look->inverse_spread, 0.0f);
  const reals light = 0.5f * rank * rank + 0.5f * height * height / (3 + height * height);
  const reals square = light * light;
  // Shadows tend to a dark blue, since a hue that is only dimmed turns muddy.
  const LinearRgb deep = mixed(rgb_of(0.002f, 0.002f, 0.012f), hue, min(1.45f * light * sqrt(light), 1.0f));
  return mixed(deep, PALE, square * square * square * square);
}

INLINE LinearRgb shade_exterior(const Style* style, const RecordLanes* records, reals count_rise, LinearRgb interior) {
  global const ShadeParams* const look = style->look;
  if (look->coloring == Coloring_Distance) return shade_by_distance(style, records, interior);
  reals fraction = 0.5f;
  if (look->coloring != Coloring_Bands) READ_LANES(fraction, records, fraction);
  const reals rise = count_rise + fraction;
  reals turns;
  if (look->coloring == Coloring_Count) {
    turns = count_turns(style, count_rise, fraction);
  } else if (look->coloring == Coloring_Histogram) {
    const reals rank = rank_of(style, rise);
    // Most of a picture has little detail, so the bright colors are kept for its highest ranks.
    const reals cube = rank * rank * rank;
    turns = 0.28f * rank + 0.48f * cube * cube;
  } else {
    turns = smooth_turns(look, rise);
  }
  if (look->coloring == Coloring_Period) {
    // The exterior is slate gray, so that only the interior has colors.
    const reals height = max(turns, 0.0f);
    const reals cube = height * height * height;
    return mixed(rgb_of(0.002f, 0.003f, 0.007f), rgb_of(0.62f, 0.68f, 0.8f), cube / (0.4f + cube));
  }
  const LinearRgb rgb = palette_at(style, turns);
  if (look->coloring == Coloring_Roots) {
    uints attractor;
    READ_LANES(attractor, records, attractor);
    return chosen(attractor != 0, shade_by_attractor(style, attractor, rise), look->infinity_attracts ? rgb : PALE);
  }
  if (look->coloring != Coloring_Bands) return rgb;
  ints odd;
  FOR_EACH_LANE(lane) LANE(odd, lane) = AT(long, records->counts, LANE(records->index, lane)) & 1;
  return dimmed(rgb, odd != 0 ? (reals)0.75f : (reals)1);
}

CPU_CALL LinearRgb shade(const Style* style, const RecordLanes* records) {
  global const ShadeParams* const look = style->look;
  reals count_rise;
  ints inside;
  FOR_EACH_LANE(lane) {
    const long count = AT(long, records->counts, LANE(records->index, lane));
    LANE(count_rise, lane) = count - look->least_count;
    LANE(inside, lane) = MASK(count >= look->limit);
  }
  LinearRgb interior = rgb_of(look->interior[0], look->interior[1], look->interior[2]);
  LinearRgb rgb = interior;
  if (ANY(UNLESS(inside))) {
    rgb = shade_exterior(style, records, count_rise - look->least_fraction, interior);
    if (look->relief > 0) rgb = in_relief(look, rgb, records);
  }
  if (look->coloring == Coloring_Period) {
    uints period;
    READ_LANES(period, records, period);
    // Steps of the golden ratio keep neighboring periods apart. The ends of a palette are too dark to tell apart.
    const reals turns = 0.12f + 0.72f * 0x1p-32f * CONVERT(reals, period * 0x9e3779b9U + 0x80000000U);
    interior = chosen(period == 0, interior, palette_at(style, turns));
  }
  return chosen(inside, interior, rgb);
}
