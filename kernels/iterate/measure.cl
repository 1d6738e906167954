// These kernels turn the state of finished orbits into records, and sum their steps.

#include "iterate/convergence.cl"
#include "iterate/far.cl"
#include "iterate/statistics/finish.cl"
#include "shared/records.h"

// The fraction falls linearly with log2 of the height, which is about log |z|. It has no branch, so it vectorizes.
INLINE float fraction_of(constant Smoothing* smoothing, float height, int phase, int extra_steps) {
  const float ripple = smoothing->phases[(phase + extra_steps) % PHASES].ripple;
  return extra_steps + 1 +
         (ripple + 1 - quick_log2(height > 0x1p-20f ? height : 0x1p-20f)) * smoothing->steps_a_doubling;
}

// Where z grows irregularly, the fraction falls from 1 at the bailout circle to 0 far beyond it.
INLINE float irregular_fraction_of(Constants constants, real norm) {
  return norm < INFINITY ? 1 / (1 + log2_of_real(norm) - log2_of_real(constants.bailout_squared)) : 0;
}

#if DERIVATIVES
// The distance to the set is about |z| log |z| over the gradient of |z|, which is taken here in pixels.
INLINE void add_distance(RecordDetail* detail, Grid grid, const Jet* z, float height, float least_log, int lane) {
  const real2 at = (real2)(LANE(z->x, lane), LANE(z->y, lane));
  const real4 derivative = matrix_of((real2)(LANE(z->dx[0], lane), LANE(z->dy[0], lane)),
                                     (real2)(LANE(z->dx[DERIVATIVES - 1], lane), LANE(z->dy[DERIVATIVES - 1], lane)));
  const real norm = fma(at.x, at.x, at.y * at.y);
  const real2 by_offset = at.x / norm * derivative.xy + at.y / norm * derivative.zw;
  const real2 gradient = by_offset.x * (real2)(grid.xx, grid.xy) + by_offset.y * (real2)(grid.yx, grid.yy);
  const real steepness = hypot(gradient.x, gradient.y);
  if (!(steepness > 0 && steepness < INFINITY)) return;
  detail->distance = fmin(fmax(0.5f * M_LN2_F * height, least_log) / steepness, (real)1e30f);
  detail->normal =
      2 * M_PI_F * LANE(angle_of((floats)(float)(gradient.x / steepness), (floats)(float)(gradient.y / steepness)), 0);
}

// The angle is in units of 2^-32 turns.
INLINE uint turns_of(real x, real y) {
  const real size = fmax(fabs(x), fabs(y));
  return size < INFINITY ? (long)(atan2((float)(y / size), (float)(x / size)) * (0x1p31f / M_PI_F)) : 0;
}

// The result points along the z that escaped. Where that z overflowed, its step is repeated from a smaller z.
INLINE Complexes escape_direction(const Constants* constants, constant Smoothing* smoothing, Complexes z, Complexes c,
                                  ints phase, ints has_overflowed) {
  for (int each = 0; MAY_OVERFLOW && smoothing->is_regular && each < PHASES; ++each) {
    Complexes next = z;
    step_direction(constants, smoothing, each, &next, c);
    const ints takes_step = has_overflowed && phase == each;
    z = (Complexes){takes_step ? next.x : z.x, takes_step ? next.y : z.y};
  }
  return z;
}
#endif

CPU_CALL void measure_lanes(const Slots* slots, const Constants* constants, constant Smoothing* smoothing, State state,
                            uint first, uint lanes, global RecordDetail* details, global uint* escape_angles,
                            global float* statistics) {
  if (!GROWTH_VARIES) smoothing = &compiled_smoothing;
  Places places;
  place_indices(&places, slots, consecutive(first, first + lanes - 1));
  const Complexes c = c_at(*constants, places.offset);
  const IntsByLane status = {gather_status(state, places.index)};
  IntsByLane past_count, phase;
  FOR_EACH_LANE(lane) {
    const uint index = LANE(places.index, lane);
    const long past = steps_past_count(*constants, state, index);
    LANE(past_count.all, lane) = past;
    LANE(phase.all, lane) = (ulong)(steps_at(state, index) + past) % PHASES;
  }
  FarOrbits far;
  far.z = load_jet(state, places.index);
#if DERIVATIVES
  const Complexes direction =
      escape_direction(constants, smoothing, (Complexes){far.z.x, far.z.y}, c, phase.all, past_count.all < 0);
#endif
  Convergences convergences;
  if (CONVERGES) repeat_last_steps(constants, &convergences, &far.z, c, phase.all, past_count.all < 0);
  const IntsByLane has_converged = {CONVERGES ? convergences.has_converged : (ints)MASK(false)};
  const Complexes final_z =
      CONVERGES ? choose(has_converged.all, convergences.last_z, part_of(&far.z, 0)) : part_of(&far.z, 0);
#if ACCUMULATORS
  Observations observations;
  if (statistics != 0) {
    for (int k = 0; k < OBSERVED_REALS; ++k)
      observations.before_last[k] = gather(state, FIELD_OBSERVED + k, places.index);
    observe_to_end(constants, smoothing, &observations, far.z, c, phase.all,
                   status.all == ESCAPED && !has_converged.all);
  }
#endif
  iterate_far(constants, smoothing, &far, c, phase.all, status.all == ESCAPED && !has_converged.all);
  const RealsByLane norm = {norm_of(far.z.x, far.z.y)}, height = {far.height};
  const IntsByLane extra_steps = {far.steps}, is_far = {far.is_far};
  float fractions[LANES];
  FOR_EACH_LANE(lane) {
    const float past = past_count.lane[lane];
    const float regular = past + fraction_of(smoothing, height.lane[lane], phase.lane[lane], extra_steps.lane[lane]);
    const float irregular = past < 0 ? 0 : past + irregular_fraction_of(*constants, norm.lane[lane]);
    fractions[lane] = !smoothing->is_regular ? irregular : is_far.lane[lane] ? regular : fmax(past, 0);
  }
  for (uint lane = 0; lane < lanes; ++lane) {
    RecordDetail detail = {0, 0, 0, {0}};
    uint angle = 0;
    if (status.lane[lane] == PERIODIC) detail.period = FIELD(state, real, FIELD_PERIOD, first + lane);
    if (status.lane[lane] == ESCAPED && has_converged.lane[lane]) {
      const Depths depths = depths_of(constants, &convergences, lane, steps_at(state, first + lane) == 1);
      detail.fraction = converged_fraction_of(constants, depths);
      detail.attractor = attractor_of(&convergences, lane);
#if DERIVATIVES
      // The smooth count changes by 1 over the distance, as the depth does by one step's worth.
      add_distance(&detail, slots->grid, &convergences.move, depths.last - depths.before, 0, lane);
#endif
    } else if (status.lane[lane] == ESCAPED) {
      detail.fraction = fractions[lane];
#if DERIVATIVES
      add_distance(&detail, slots->grid, &far.z, height.lane[lane], 0.1f, lane);
      angle = escape_angles != 0 ? turns_of(LANE(direction.x, lane), LANE(direction.y, lane)) : 0;
#endif
    }
    details[first + lane] = detail;
    if (DERIVATIVES && escape_angles != 0) escape_angles[first + lane] = angle;
    if (STATISTIC_SET == 0 || statistics == 0) continue;
    for (int k = 0; k < STATISTIC_COUNT; ++k) statistic_at(statistics, first + lane, 0)[k] = 0;
    if (status.lane[lane] != ESCAPED) continue;
    if (HAS_STATISTIC(Statistic_FinalX)) {
      const real2 z = (real2)(LANE_IN(const real, final_z.x, lane), LANE_IN(const real, final_z.y, lane));
      vstore2(convert_float2(z / fmax(fmax(fabs(z.x), fabs(z.y)) / 0x1p120f, (real)1)), 0,
              statistic_at(statistics, first + lane, Statistic_FinalX));
    }
#if ACCUMULATORS
    const float last_weight = has_converged.lane[lane]
                                  ? 1 + detail.fraction
                                  : weight_of_last(&observations, lane, last_norm_bound(constants, smoothing));
    store_accumulated(&constants->statistics, &observations, lane,
                      steps_at(state, first + lane) + past_count.lane[lane], last_weight, statistics, first + lane);
#endif
  }
}

// A channel that no output needs has a null buffer.
// A field of the meter takes the place of the counts, if one is given.
kernel void measure(ACCESS_PARAMETERS, Constants constants, constant Smoothing* smoothing, long limit,
                    global ulong* words, ulong capacity, uint count, uint metered_field, global long* counts,
                    global RecordDetail* details, global uint* escape_angles, global float* statistics) {
  ENTER_FRAME;
  counts += FRAME_START;
  if (escape_angles != 0) escape_angles += FRAME_START;
  const Slots slots = ACCESS_FROM_PARAMETERS;
  const State state = {words + FRAME_START, capacity};
  const uint first = get_global_id(0) * LANES;
  if (first >= count) return;
  const uint lanes = min((uint)LANES, count - first);
  for (uint index = first; index < first + lanes; ++index) {
    counts[index] = status_at(state, index) == ESCAPED ? steps_at(state, index) : limit;
    if (INSTRUMENTED && metered_field > 0) counts[index] = FIELD(state, long, metered_field, index);
  }
  if (details == 0) return;
  measure_lanes(&slots, &constants, smoothing, state, first, lanes, details + FRAME_START, escape_angles,
                statistics != 0 ? statistic_at(statistics, FRAME_START, 0) : 0);
}

// Each work-item adds up StepSums for `share` orbits, whose moves are in the array at `work_start`. A GPU's neighbors
// should read adjacent entries, and a CPU's work-item consecutive ones; `gap` and `spacing` give either pattern.
kernel void tally(global ulong* words, ulong work_start, uint count, uint share, uint gap, uint spacing,
                  global StepSums* sums) {
  const State state = {words + FRAME * count, 0};
  const State work = {state.words + work_start, 0};
  ulong moves = 0;
  ulong interiors = 0;
  ulong escape_steps = 0;
  uint index = get_global_id(0) * gap;
  for (uint i = 0; i < share && index < count; ++i, index += spacing) {
    const bool interior = status_at(state, index) != ESCAPED;
    moves += steps_at(work, index);
    interiors += interior;
    escape_steps += interior ? 0 : steps_at(state, index);
  }
  sums[FRAME * get_global_size(0) + get_global_id(0)] = (StepSums){moves, interiors, escape_steps};
}
