// The approximation transform serves z² + c where the reference comes back from 0 to a Z_N near 0. The first
// step of that period is exact and the others are one BLA, so a period takes z to A·(z² + dc) + B·dc + Z_N. With w =
// A·z that is w → w² + c', where c' = A·Z_N + A·(A + B)·dc: the Mandelbrot set again, with no reference to read.
//
// The smaller the minibrot, the more nearly linear those steps are. For a large one the period also has its terms of
// the second degree in v = w² and dc, and then holds for a v that is 2^12 times as long.

// An orbit at this entry, which is padding, holds w as its delta, and the derivative of w by c'.
#define TRANSFORMED_ENTRY 1

INLINE floatexp2 transformed_c(global const Transform* transform, const Orbit* orbit) {
  const floatexp2 dc = orbit->dc.value;
  floatexp2 slope = complex_in(transform->slope);
  if (transform->is_quadratic) slope = floatexp2_add(slope, product_of(complex_in(transform->cc), dc));
  return floatexp2_add(complex_in(transform->center), product_of(slope, dc));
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

// One pixel's period is w → c + v + v·(by_v + by_vv·v).
typedef struct {
  real2 c, by_v, by_vv;
  bool is_quadratic;
} ReturnMap;

INLINE ReturnMap return_map_of(global const Transform* transform, const Orbit* orbit) {
  return (ReturnMap){parts_in(transformed_c(transform, orbit), 0),
                     parts_in(product_of(complex_in(transform->vc), orbit->dc.value), 0),
                     parts_in(complex_in(transform->vv), 0), transform->is_quadratic};
}

INLINE real2 squared_plus(real2 w, real2 c) {
  return (real2)(fma(w.x, w.x, fma(-w.y, w.y, c.x)), fma(w.x + w.x, w.y, c.y));
}

INLINE real2 after_period(const ReturnMap* map, real2 w) {
  if (!map->is_quadratic) return squared_plus(w, map->c);
  const real2 v = squared_plus(w, 0);
  return product_plus(v, product_plus(map->by_vv, v, map->by_v), v + map->c);
}

// The result is `derivative` after a period from w, where `seed` is the derivative of c.
INLINE real2 derivative_after_period(const ReturnMap* map, real2 w, real2 derivative, real seed) {
  real2 twice = w + w;
  if (map->is_quadratic)
    twice = product_plus(twice, product_plus(2 * map->by_vv, squared_plus(w, 0), map->by_v), twice);
  return product_plus(twice, derivative, (real2)(seed, 0));
}

INLINE bool is_close(real2 a, real2 b, real tolerance) { return fabs(a.x - b.x) + fabs(a.y - b.y) <= tolerance; }

// This is confirmed_period() for w, which has come back to within the tolerance after `lag` steps.
INLINE int confirmed_transformed_period(const ReturnMap* map, real2 w, int lag, real tolerance) {
  const real2 start = w;
  int period = lag;
  real4 first = 0, second = 0;
#pragma unroll 1
  for (int round = 0; round < 2; ++round) {
    real2 multiplier = (real2)(1, 0);
#pragma unroll 1
    for (int step = 1; step <= lag; ++step) {
      multiplier = derivative_after_period(map, w, multiplier, 0);
      w = after_period(map, w);
      if (step < period && is_close(w, start, fairly_close(tolerance))) period = step;
    }
    first = second;
    second = matrix_of(multiplier, multiplier);
  }
  return contracts(first, second) ? period : 0;
}

INLINE void leave_transform(global const Transform* transform, Orbit* orbit) {
  PerturbedState* const pixel = &orbit->pixel;
  const floatexp2 to_z = inverse_of(complex_in(transform->a));
  const floatexp2 by_offset = product_of(complex_in(transform->slope), along_axis(orbit->dc.seed, 0));
  pixel->delta = product_of(pixel->delta, to_z);
  pixel->derivative[0] = product_of(product_of(pixel->derivative[0], by_offset), to_z);
  pixel->entry = ORIGIN_ENTRY;
}

// This takes about as many steps of w as the orbit has taken, which makes its start a checkpoint of Brent's method. An
// orbit that leaves the bound goes on from the reference's origin. The result is the period if there is one, or else 0.
INLINE long iterate_transformed(const Params* params, Orbit* orbit, Meter* meter) {
  global const Transform* const transform = params->reference.transform;
  PerturbedState* const pixel = &orbit->pixel;
  const long periods_left = (params->limit - pixel->steps - 1) / transform->period + 1;
  const int most = min(clamp(orbit->moves, 16L, (long)MOST_PERIOD_MOVES), periods_left);
  const ReturnMap map = return_map_of(transform, orbit);
  const real2 start = parts_in(pixel->delta, 0);
  const real bound = transform->bound, tolerance = params->constants.cycle_tolerance;
  real2 w = start, derivative = parts_in(pixel->derivative[0], 0);
  int steps = 0, lag = 0;
#pragma unroll 1
  while (steps < most && fma(w.x, w.x, w.y * w.y) < bound) {
    if (DERIVATIVES) derivative = derivative_after_period(&map, w, derivative, 1);
    w = after_period(&map, w);
    ++steps;
    count_issued(meter, TRANSFORMED_LOOP, LANES == 1);
    if (CYCLES && lag == 0 && is_close(w, start, tolerance)) lag = steps;
  }
  pixel->delta = floatexp2_scaled(w, 0);
  pixel->derivative[0] = floatexp2_scaled(derivative, 0);
  pixel->steps += (long)steps * transform->period;
  orbit->moves += steps;
  orbit->budget -= steps;
  if (steps == most) {
    const bool may_be_periodic = lag > 0 && pixel->steps < params->limit;
    return may_be_periodic ? (long)confirmed_transformed_period(&map, w, lag, tolerance) * transform->period : 0;
  }
  leave_transform(transform, orbit);
  return 0;
}
