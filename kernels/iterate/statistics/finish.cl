// The statistics of an orbit that has ended become a part of its record. An escaped orbit is observed further, until it
// has left a large circle, and its last term counts by how nearly it stayed inside. So they are smooth across the edges
// between counts.

#include "common/logarithm.cl"

#define LEAST_LAST_RADIUS 128
// The square of a last z that is no longer than this fits a float.
#define LONGEST_OBSERVED 0x1p55f

INLINE global float* statistic_at(global float* statistics, uint index, Statistic kind) {
  return statistics + (ulong)index * STATISTIC_COUNT + PLACE_OF_STATISTIC(kind);
}

#if ACCUMULATORS
typedef struct {
  reals before_last[OBSERVED_REALS], after_last[OBSERVED_REALS];
  reals last_norm;
  ints extra_steps;
} Observations;

INLINE real last_norm_bound(const Constants* constants, constant Smoothing* smoothing) {
  return fmax(constants->bailout_squared, smoothing->is_regular ? LEAST_LAST_RADIUS * LEAST_LAST_RADIUS : 0);
}

// `phase` is that of each lane's next step.
INLINE void observe_to_end(const Constants* constants, constant Smoothing* smoothing, Observations* found, Jet z,
                           Complexes c, ints phase, ints going) {
  reals* const observed = found->after_last;
  found->extra_steps = 0;
#pragma unroll 1
  for (int step = 0;; ++step) {
    const reals norm = found->last_norm = norm_of(z.x, z.y);
    const reals size = absolute(z.x) + absolute(z.y);
    const reals scale = size > LONGEST_OBSERVED ? LONGEST_OBSERVED / size : (reals)1;
    for (int k = 0; k < OBSERVED_REALS; ++k) observed[k] = found->before_last[k];
    observe(&constants->statistics, observed, (Complexes){z.x * scale, z.y * scale}, c);
    going = going && norm <= last_norm_bound(constants, smoothing);
    if (!ANY(going) || step == MOST_EXTRA_STEPS) return;
    const ints takes_step = going && phase <= step;
    for (int k = 0; k < OBSERVED_REALS; ++k) found->before_last[k] = takes_step ? observed[k] : found->before_last[k];
    Jet next = z;
    step_jet(constants, step % PHASES, &next, c, constants->scale);
    choose_jet(&z, takes_step, &next);
    found->extra_steps = takes_step ? found->extra_steps + 1 : found->extra_steps;
  }
}

INLINE float log2_log2_of(real norm) { return quick_log2(log2_of_real(fmax(norm, (real)2))); }

// The weight falls from 1, for a last z on the circle, to 0 where the z before it was on the circle.
INLINE float weight_of_last(const Observations* found, int lane, real bound) {
  const real norm = LANE_IN(const real, found->last_norm, lane);
  if (!(norm < INFINITY)) return 0;
  const real x = LANE_IN(const real, found->before_last[ACCUMULATORS], lane);
  const real y = LANE_IN(const real, found->before_last[ACCUMULATORS + 1], lane);
  const float before = log2_log2_of(fma(x, x, y * y)), rise = fmax(log2_log2_of(norm) - before, 0x1p-20f);
  return clamp((log2_log2_of(bound) - before) * LANE(reciprocal((floats)rise), 0), 0.0f, 1.0f);
}

// The result is from 0 to 1, after so many terms.
INLINE float value_of(const StatisticParams* params, Statistic kind, real accumulator, long terms) {
  if (IS_TRAP(kind)) return accumulator;
  // Kalles Fraktaler leaves out the first term, which is 1.
  if (kind == Statistic_KfTriangle) return terms > 1 ? (accumulator - 1) / (terms - 1) : 0;
  real faded = 1, power = params->fade;
  for (long bits = min(terms, 1L << 17); bits > 0; bits /= 2, power = power < 0x1p-30f ? 0 : power * power)
    faded *= bits % 2 == 1 ? power : 1;
  const real weights = params->fade < 1 ? (1 - faded) / (1 - params->fade) : terms;
  return terms > 0 ? 0.5f + accumulator / (2 * weights) : 0.5f;
}

// The stored z was reached after `steps` steps.
INLINE void store_accumulated(const StatisticParams* params, const Observations* found, int lane, long steps,
                              float last_weight, global float* statistics, uint index) {
  const long terms = steps + LANE_IN(const LANE_INT, found->extra_steps, lane);
  FOR_EACH_ACCUMULATOR(kind, k) {
    const float without = value_of(params, kind, LANE_IN(const real, found->before_last[k], lane), terms);
    const float with = value_of(params, kind, LANE_IN(const real, found->after_last[k], lane), terms + 1);
    // Easing the weight keeps slopes continuous too, which light would show. Kalles Fraktaler does not ease it.
    const float weight = kind == Statistic_KfTriangle ? last_weight : last_weight * last_weight * (3 - 2 * last_weight);
    *statistic_at(statistics, index, kind) = weight > 0 ? fma(with - without, weight, without) : without;
  }
}
#endif
