// These are the channels that layers name. core/scene/expression.cpp lists them.

#include "shade/functions.cl"

#define DETAIL(member, lane) AT(RecordDetail, records->details, LANE(index, lane)).member
#define COUNT(index, lane) AT(long, records->counts, LANE(index, lane))
// This macro defines a function that gives each lane's value of the expression.
#define DEFINE_READER(type, name, expression)            \
  INLINE type name(AT_RECORDS) {                         \
    type values;                                         \
    FOR_EACH_LANE(lane) LANE(values, lane) = expression; \
    return values;                                       \
  }

DEFINE_READER(ints, is_inside, MASK(COUNT(index, lane) >= style->look->limit))
DEFINE_READER(reals, whole_rise, COUNT(index, lane) - style->look->least_count)
DEFINE_READER(uints, period_or_attractor, DETAIL(period, lane))
DEFINE_READER(reals, channel_count, COUNT(index, lane))
DEFINE_READER(reals, channel_odd, (int)COUNT(index, lane) & 1)
DEFINE_READER(reals, channel_fraction, DETAIL(fraction, lane))
DEFINE_READER(reals, channel_distance, DETAIL(distance, lane) * records->magnification)
DEFINE_READER(reals, channel_normal, DETAIL(normal, lane) * (0.5f * M_1_PI_F) - records->turn)

INLINE reals statistic(AT_RECORDS, Statistic kind) {
  reals values;
  FOR_EACH_LANE(lane) {
    LANE(values, lane) = records->statistics[(ulong)LANE(index, lane) * STATISTIC_COUNT + PLACE_OF_STATISTIC(kind)];
  }
  return kind == Statistic_InteriorDistance ? values * records->magnification : values;
}

INLINE reals channel_pi(AT_RECORDS) { return M_PI_F; }
INLINE reals channel_width(AT_RECORDS) { return (float)style->look->width; }
INLINE reals channel_height(AT_RECORDS) { return (float)style->look->height; }
INLINE reals channel_spread(AT_RECORDS) { return 1 / style->look->inverse_spread; }
INLINE reals channel_smooth(AT_RECORDS) { return channel_count(HERE) + channel_fraction(HERE); }
INLINE reals channel_rise(AT_RECORDS) {
  return whole_rise(HERE) - style->look->least_fraction + channel_fraction(HERE);
}

// The result is the share of the quantiles that lie below the rise. They are relative to the lowest count. It goes on
// past either end, for the length of `reach` intervals.
INLINE reals share_of_quantiles(const Style* style, reals rise, float reach) {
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
  return (CONVERT(reals, below) + clamp((rise - low) / max(high - low, 1e-6f), -reach, 1 + reach)) / (float)last;
}

// Counts grow without bound towards the set, so the palette follows the logarithm of their rise above the lowest.
INLINE reals function_fit(const Style* style, reals rise) {
  if (style->look->flows) return style->look->turns * share_of_quantiles(style, rise, 64);
  return style->look->turns * copysign(log2_of(1 + absolute(rise * style->look->inverse_spread)), rise);
}
INLINE reals channel_fitted(AT_RECORDS) { return function_fit(style, channel_rise(HERE)); }

// Flowing colors go through many turns, which only a ring can show. All else gets a value that goes to and fro.
INLINE reals bounded_fit(const Style* style, reals turns) {
  return style->look->flows ? absolute(turns - 2 * floor(0.5f * turns + 0.5f)) : turns;
}

// The rank is the share of the survey's escapes with a lower count. Flowing colors must not depend on the view, so
// there it rises and falls with the bounded fit.
INLINE reals channel_rank(AT_RECORDS) {
  if (style->look->flows) return 0.5f - 0.5f * sine_of_turns(0.5f * channel_fitted(HERE) + 0.25f);
  return share_of_quantiles(style, channel_rise(HERE), 1);
}

// The result is μ less the survey's lowest whole count.
INLINE reals rise_of_mu(AT_RECORDS) {
  const reals fraction = channel_fraction(HERE) + style->look->smooth_shift;
  return whole_rise(HERE) + (style->look->flat ? floor(fraction) : fraction);
}
INLINE reals channel_mu(AT_RECORDS) { return max(rise_of_mu(HERE) + (float)style->look->least_count, 0.0f); }
INLINE reals channel_mu_turns(AT_RECORDS) { return rise_of_mu(HERE) / 1024 + style->look->least_turns; }
INLINE reals channel_mu_range(AT_RECORDS) {
  return (rise_of_mu(HERE) - style->look->smooth_shift) / max(style->quantiles[style->look->quantile_count - 1], 1.0f);
}

INLINE reals channel_period(AT_RECORDS) { return is_inside(HERE) ? CONVERT(reals, period_or_attractor(HERE)) : 0; }
// Steps of the golden ratio keep neighboring periods apart.
INLINE reals channel_period_turns(AT_RECORDS) {
  return 0x1p-32f * CONVERT(reals, period_or_attractor(HERE) * 0x9e3779b9U + 0x80000000U);
}

INLINE reals channel_converged(AT_RECORDS) {
  return !is_inside(HERE) && period_or_attractor(HERE) != 0 ? (reals)1 : (reals)0;
}

// The bits are those of a half float that is 0 or normal.
INLINE reals half_value(uints bits) {
  const uints size = bits & 0x7fff;
  return FLOATS_OF_BITS(size == 0 ? (uints)0 : (bits & 0x8000) << 16 | ((size << 13) + (112 << 23)));
}

// The formula's attractors share the palette evenly. Any other point has a hue that is continuous over the plane.
INLINE reals channel_root(AT_RECORDS) {
  const uints attractor = period_or_attractor(HERE);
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

// The surface slopes down along the normal, which points away from the set. The result is from 0 to 1 under a high
// light.
INLINE reals channel_lit(AT_RECORDS) {
  global const float* const light = style->look->light;
  const reals normal = channel_normal(HERE);
  const reals facing = light[0] * sine_of_turns(normal + 0.25f) + light[1] * sine_of_turns(normal);
  const float sideways = sqrt(fma(light[0], light[0], light[1] * light[1]));
  return max(((channel_distance(HERE) > 0 ? facing : 0) + light[2]) * (1 / (sideways + light[2])), 0.0f);
}

#if READS_NEIGHBORS
#define AT_NEIGHBOR(k) style, records, records->neighbors[k].index
#define SLOPE_ALONG(axis, first, second) fused(first, records->neighbors[0].axis, (second)*records->neighbors[1].axis)

INLINE reals count_to_neighbor(AT_RECORDS, int k) {
  reals whole;
  FOR_EACH_LANE(lane) LANE(whole, lane) = COUNT(records->neighbors[k].index, lane) - COUNT(index, lane);
  return whole + (channel_fraction(AT_NEIGHBOR(k)) - channel_fraction(HERE));
}
INLINE reals channel_slope_x(AT_RECORDS) {
  return SLOPE_ALONG(x, count_to_neighbor(HERE, 0), count_to_neighbor(HERE, 1));
}
INLINE reals channel_slope_y(AT_RECORDS) {
  return SLOPE_ALONG(y, count_to_neighbor(HERE, 0), count_to_neighbor(HERE, 1));
}

// The result is the cosine at which the light meets a surface that is `height` times a value high, given that value
// here and at the neighbors. The edge of the interior is no slope.
INLINE reals light_on(AT_RECORDS, reals here, reals first, reals second, reals height) {
  first = is_inside(AT_NEIGHBOR(0)) == is_inside(HERE) ? (first - here) * height : 0;
  second = is_inside(AT_NEIGHBOR(1)) == is_inside(HERE) ? (second - here) * height : 0;
  const reals x = SLOPE_ALONG(x, first, second), y = SLOPE_ALONG(y, first, second);
  global const float* const light = style->look->light;
  return fmax((light[2] - light[0] * x - light[1] * y) / sqrt(1 + norm_of(x, y)), 0.0f);
}
#endif
