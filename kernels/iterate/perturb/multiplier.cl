// Perturbed orbits go round their cycles one by one, on the slow path. A period starts where the orbit has just moved
// to another entry, since no BLA passes such a place.

#include "iterate/statistics/newton.cl"

typedef struct {
  PerturbedState start[LANES];
  floatexp2 dc[LANES];
  long period[LANES];
} Cycles;

// This moves the orbit until it has taken `end` steps in all, or with `stops_at_jump` until it changes its entry
// without a step. The result is false if it escapes first, or runs out of moves.
CPU_CALL bool move_on(const Params* params, PerturbedState* pixel, floatexp2 dc, long end, bool stops_at_jump,
                      int* moves_left, floatexp2* z) {
  const Dc fixed = {dc, floatexp_of(0)};
#pragma unroll 1
  while (--*moves_left >= 0) {
    if (bla_holds(&params->reference, pixel, 0)) {
      apply_bla(&params->reference, pixel, &fixed, MULTIPLIER_COLUMNS);
    } else {
      take_floatexp_step(&params->reference, pixel, &fixed, MULTIPLIER_COLUMNS);
    }
    const Entry entry = pixel->entry;
    if (!arrive(params, pixel, z)) return false;
    if (pixel->steps >= end || (stops_at_jump && pixel->entry != entry)) return true;
  }
  return false;
}

INLINE floatexp2 negated(floatexp2 a) { return (floatexp2){-a.x, -a.y, a.exponent}; }

INLINE long guessed_period(const Params* params, const PerturbedState* start, floatexp2 dc) {
  PerturbedState pixel = *start;
  floatexp2 z;
  floatexp best;
  long period = 0;
  const long end = start->steps + params->limit / 2;
  for (int moves = LONGEST_GUESS; move_on(params, &pixel, dc, end, true, &moves, &z) && pixel.steps < end;) {
    if (pixel.entry != start->entry) continue;
    const floatexp2 gap = floatexp2_add(pixel.delta, negated(start->delta));
    const int exponent = max(gap.exponent, start->delta.exponent - MANTISSA_BITS / 2);
    const real steps = min(pixel.steps - start->steps, 1L << 36);
    const floatexp score = floatexp_scaled(fmax(norm_in(gap, exponent), (real)1) * GUESS_BIAS(steps), 2 * exponent);
    if (period > 0 && floatexp_sub(score, best).mantissa >= 0) continue;
    best = score;
    period = pixel.steps - start->steps;
  }
  return period;
}

INLINE ints find_cycles(Cycles* cycles, const Params* params, const Places* places, State state) {
  const RealsByLane x = {places->offset.x}, y = {places->offset.y};
  const UintsByLane indices = {places->index};
  IntsByLane found = {0};
  FOR_EACH_LANE_IN_TURN(lane) {
    const uint index = indices.lane[lane];
    const int status = status_at(state, index);
    if (status == ESCAPED) continue;
    Orbit orbit;
    start_orbit(&orbit, params, (real2)(x.lane[lane], y.lane[lane]));
    resume_orbit(&orbit, state, index);
    if (HAS_TRANSFORM && orbit.pixel.entry == TRANSFORMED_ENTRY) leave_transform(params->reference.transform, &orbit);
    orbit.pixel.replay = (Replay){0};
    floatexp2 z;
    int moves = MOST_PERIOD_MOVES;
    if (!arrive(params, &orbit.pixel, &z) || !move_on(params, &orbit.pixel, orbit.dc.value, LONG_MAX, true, &moves, &z))
      continue;
    cycles->start[lane] = orbit.pixel;
    cycles->dc[lane] = orbit.dc.value;
    cycles->period[lane] = status == PERIODIC ? (long)FIELD(state, real, FIELD_PERIOD, index)
                                              : guessed_period(params, &orbit.pixel, orbit.dc.value);
    found.lane[lane] = MASK(cycles->period[lane] > 0);
  }
  return found.all;
}

INLINE void go_round(Cycles* cycles, const Params* params, ints going, real2 shift, real4* derivatives) {
  const Reference* const reference = &params->reference;
  FOR_EACH_LANE_OF(lane, going) {
    PerturbedState* const start = &cycles->start[lane];
    PerturbedState pixel = *start;
    for (int k = 0; k < MULTIPLIER_COLUMNS; ++k) pixel.derivative[k] = floatexp2_scaled(unit_column(k).xy, 0);
    const floatexp2 dc = floatexp2_add(cycles->dc[lane], floatexp2_scaled(shift, reference->exponent));
    const long end = start->steps + cycles->period[lane];
    int moves = MOST_PERIOD_MOVES;
    floatexp2 z;
    derivatives[lane] = NAN;
    if (!move_on(params, &pixel, dc, end, false, &moves, &z) || pixel.steps != end) continue;
    derivatives[lane] = matrix_of(parts_in(pixel.derivative[0], 0), parts_in(pixel.derivative[1], 0));
    // An orbit that only just rebased a period ago may now only just not do so.
    floatexp column[COLUMNS];
    read_entry(reference, &start->replay, start->entry, column);
    const floatexp2 gap = pixel.entry == start->entry ? floatexp2_add(pixel.delta, negated(start->delta))
                                                      : floatexp2_add(z, negated(plus_delta(column, start->delta)));
    start->delta = floatexp2_add(start->delta, image_of(newton_map(derivatives[lane]), 0, gap));
  }
}
