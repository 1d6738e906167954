// The approximation transform serves z² + c where the reference comes back from 0 to a Z_N near 0. The first
// step of that period is exact and the others are one BLA, so a period takes z to A·(z² + dc) + B·dc + Z_N. With w =
// A·z that is w → w² + c', where c' = A·Z_N + A·(A + B)·dc: the Mandelbrot set again, with no reference to read.

#if !defined(HAS_TRANSFORM)
#error "HAS_TRANSFORM: 1 when the formula is z^2 + c, and c is the point"
#endif

#define ORIGIN_ENTRY (FIRST_ENTRY - 1)
// An orbit at this entry, which is padding, holds w as its delta, and the derivative of w by c'.
#define TRANSFORMED_ENTRY 1
// Neither w nor c' may be longer than 2^LARGEST_TRANSFORMED, so that a step cannot overflow a float.
#define LARGEST_TRANSFORMED 24
// A view may be 2^MOST_TRANSFORMED_ZOOM times smaller than c'.
#define MOST_TRANSFORMED_ZOOM (DOUBLE_PRECISION ? 18 : 4)

#if HAS_TRANSFORM
// The result is the BLA from the first entry to `end`. Its radius is not positive if there is none.
INLINE Bilinear bla_to(uint end, global const floatexp* columns, NearBailout near_bailout, real bailout,
                       floatexp c_radius, global const Bla* bla_table) {
  Bilinear all;
#pragma unroll 1
  for (uint entry = FIRST_ENTRY, steps; entry < end; entry += steps) {
    Bilinear part;
    const int level = 31 - clz((end - entry) / BLA_STEPS);
    steps = level >= 0 ? BLA_STEPS << level : 1;
    if (level >= 0) {
      part = read_bla(&bla_table[bla_index(leaf_of(entry), level)]);
    } else {
      floatexp column[COLUMNS];
      read_columns(columns, entry, column);
      part = step_at(0, column, distance_to_bailout(column, near_bailout, entry, bailout), c_radius);
    }
    all = entry == FIRST_ENTRY ? part : joined(all, part, c_radius);
    if (!(all.radius.mantissa > 0)) break;
  }
  return all;
}

// This takes the longest of the periods that end at `dips` whose minibrot the view is beside. `view` holds the bailout,
// and then the largest |dc| in units of 2^exponent.
kernel void make_transform(uint count, global const floatexp* columns, global const uint* dips, uint dip_count,
                           NEAR_BAILOUT_ARGUMENTS, real2 view, int exponent, global const Bla* bla_table,
                           global Transform* transform) {
  if (get_global_id(0) >= count) return;
  const NearBailout near_bailout = NEAR_BAILOUT_FROM_ARGUMENTS;
  const floatexp c_radius = floatexp_scaled(view.y, exponent);
  transform->bound = 0;
#pragma unroll 1
  for (uint dip = dip_count; dip-- > 0;) {
    const uint end = dips[dip];
    const Bilinear all = bla_to(end, columns, near_bailout, view.x, c_radius, bla_table);
    const floatexp2 a = column_of(all.a, 0);
    if (!(all.radius.mantissa > 0) || a.exponent == ZERO_EXPONENT) continue;
    const floatexp2 center = product_of(a, complex_in(columns + (ulong)end * COLUMNS));
    const floatexp2 slope = product_of(a, floatexp2_add(a, column_of(all.b, 0)));
    const floatexp stretch = stretch_of(all.a);
    const floatexp most = floatexp_mul(floatexp_mul(stretch, stretch), floatexp_sub(all.radius, c_radius));
    const real bound = real_in(floatexp_min(most, floatexp_scaled(1, 2 * LARGEST_TRANSFORMED)), 0);
    const int reach = slope.exponent + c_radius.exponent;
    if (!(bound > 4) || center.exponent > max(reach, 0) + 2) continue;
    // Rounding shifts c', and so does the BLA's error, which shrinks as the bound grows. The view must be far wider.
    if (center.exponent - reach > min(most.exponent + 2, MOST_TRANSFORMED_ZOOM)) continue;
    *transform = (Transform){
        {x_of(a), y_of(a)}, {x_of(center), y_of(center)}, {x_of(slope), y_of(slope)}, bound, end - ORIGIN_ENTRY};
    return;
  }
}
#endif

INLINE floatexp2 transformed_c(global const Transform* transform, const Orbit* orbit) {
  return floatexp2_add(complex_in(transform->center), product_of(complex_in(transform->slope), orbit->dc.value));
}

// An orbit that has just started takes its first period, if the transform holds for it.
INLINE void enter_transform(global const Transform* transform, Orbit* orbit) {
  if (transform->bound == 0) return;
  const floatexp2 c = transformed_c(transform, orbit);
  if (c.exponent >= LARGEST_TRANSFORMED) return;
  orbit->pixel.delta = c;
  orbit->pixel.derivative[0] = along_axis(floatexp_of(1), 0);
  orbit->pixel.entry = TRANSFORMED_ENTRY;
  orbit->pixel.steps = transform->period - 1;
  ++orbit->moves;
}

INLINE real2 squared_plus(real2 w, real2 c) {
  return (real2)(fma(w.x, w.x, fma(-w.y, w.y, c.x)), fma(w.x + w.x, w.y, c.y));
}
INLINE real2 twice_times_plus(real2 w, real2 d, real added) {
  return (real2)(fma(w.x + w.x, d.x, fma(-(w.y + w.y), d.y, added)), fma(w.x + w.x, d.y, (w.y + w.y) * d.x));
}
INLINE bool is_close(real2 a, real2 b, real tolerance) { return fabs(a.x - b.x) + fabs(a.y - b.y) <= tolerance; }

// This is confirmed_period() for w, which has come back to within the tolerance after `lag` steps.
INLINE int confirmed_transformed_period(real2 w, real2 c, int lag, real tolerance) {
  const real2 start = w;
  int period = lag;
  real4 first = 0, second = 0;
#pragma unroll 1
  for (int round = 0; round < 2; ++round) {
    real2 multiplier = (real2)(1, 0);
#pragma unroll 1
    for (int step = 1; step <= lag; ++step) {
      multiplier = twice_times_plus(w, multiplier, 0);
      w = squared_plus(w, c);
      if (step < period && is_close(w, start, fairly_close(tolerance))) period = step;
    }
    first = second;
    second = matrix_of(multiplier, multiplier);
  }
  return contracts(first, second) ? period : 0;
}

// This takes about as many steps of w as the orbit has taken, which makes its start a checkpoint of Brent's method. An
// orbit that leaves the bound goes on from the reference's origin. The result is the period if there is one, or else 0.
INLINE long iterate_transformed(const Params* params, Orbit* orbit) {
  global const Transform* const transform = params->reference.transform;
  PerturbedState* const pixel = &orbit->pixel;
  const long periods_left = (params->limit - pixel->steps - 1) / transform->period + 1;
  const int most = min(clamp(orbit->moves, 16L, (long)MOST_PERIOD_MOVES), periods_left);
  const real2 c = parts_in(transformed_c(transform, orbit), 0), start = parts_in(pixel->delta, 0);
  const real bound = transform->bound, tolerance = params->constants.cycle_tolerance;
  real2 w = start, derivative = parts_in(pixel->derivative[0], 0);
  int steps = 0, lag = 0;
#pragma unroll 1
  while (steps < most && fma(w.x, w.x, w.y * w.y) < bound) {
    if (DERIVATIVES) derivative = twice_times_plus(w, derivative, 1);
    w = squared_plus(w, c);
    ++steps;
    if (CYCLES && lag == 0 && is_close(w, start, tolerance)) lag = steps;
  }
  pixel->delta = floatexp2_scaled(w, 0);
  pixel->derivative[0] = floatexp2_scaled(derivative, 0);
  pixel->steps += (long)steps * transform->period;
  orbit->moves += steps;
  orbit->budget -= steps;
  if (steps == most) {
    const bool may_be_periodic = lag > 0 && pixel->steps < params->limit;
    return may_be_periodic ? (long)confirmed_transformed_period(w, c, lag, tolerance) * transform->period : 0;
  }
  const floatexp2 to_z = inverse_of(complex_in(transform->a));
  const floatexp2 by_offset = product_of(complex_in(transform->slope), along_axis(orbit->dc.seed, 0));
  pixel->delta = product_of(pixel->delta, to_z);
  pixel->derivative[0] = product_of(product_of(pixel->derivative[0], by_offset), to_z);
  pixel->entry = ORIGIN_ENTRY;
  return 0;
}
