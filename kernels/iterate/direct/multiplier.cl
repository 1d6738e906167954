// Direct orbits go round their cycles in all lanes at once.

#include "iterate/statistics/newton.cl"

// An orbit that was known to be periodic has taken no steps, and takes so many to come near its cycle.
#define SETTLING_STEPS STRIDE

typedef struct {
  Complexes z, c;
  ints period;
} Cycles;

INLINE void step_if(const Constants* constants, int phase, Complexes* z, Complexes c, ints chosen) {
  Complexes next = *z;
  take_step(phase, constants->arguments, &next.x, &next.y, c.x, c.y, 0, 0);
  next.y = without_residue(next.y);
  *z = choose(chosen, next, *z);
}

// Where a pass has left an orbit at the limit is no part of the scene, so that orbit starts again.
INLINE ints find_cycles(Cycles* cycles, const Params* params, const Places* places, State state) {
  const Constants* const constants = &params->constants;
  Orbits orbits;
  start_orbits(&orbits, params, places);
  const int guessing_steps = clamp(params->limit / STRIDE, 1L, 2L * LONGEST_GUESS / STRIDE) * STRIDE;
  const ints status = gather_status(state, places->index);
  ints settling;
  FOR_EACH_LANE(lane) LANE(settling, lane) = steps_at(state, LANE(places->index, lane)) == 0 ? SETTLING_STEPS : 0;
  settling = status == AT_LIMIT ? (ints)guessing_steps : status == PERIODIC ? settling : 0;
  const Jet stored = load_jet(state, places->index);
  cycles->c = orbits.c;
  cycles->z = choose(settling > 0, part_of(&orbits.z, 0), part_of(&stored, 0));
  cycles->period = CYCLES ? CONVERT(ints, status == PERIODIC ? gather(state, FIELD_PERIOD, places->index) : 0) : 0;
#pragma unroll 1
  for (int step = 0; ANY(settling > step); ++step)
    step_if(constants, step % PHASES, &cycles->z, orbits.c, settling > step);

  Complexes z = cycles->z;
  reals best = INFINITY;
#pragma unroll 1
  for (int step = 1; step <= guessing_steps / 2 && ANY(status == AT_LIMIT); ++step) {
    step_if(constants, (step - 1) % PHASES, &z, orbits.c, status == AT_LIMIT);
    const reals score =
        (norm_of(z.x - cycles->z.x, z.y - cycles->z.y) + ROUNDING_RADIUS * ROUNDING_RADIUS) * GUESS_BIAS((real)step);
    const ints is_better = status == AT_LIMIT && (ints)MASK(step % PHASES == 0) && score < best;
    cycles->period = is_better ? (ints)step : cycles->period;
    best = is_better ? score : best;
  }
  return cycles->period > 0;
}

INLINE void go_round(Cycles* cycles, const Params* params, ints going, real2 shift, real4* derivatives) {
  const Complexes c = {cycles->c.x + shift.x, cycles->c.y + shift.y};
  Complexes z = cycles->z, columns[] = {{(reals)1, (reals)0}, {(reals)0, (reals)1}};
#pragma unroll 1
  for (int step = 0; ANY(going && cycles->period > step); ++step) {
    for (int k = 0; k < (CONFORMAL ? 1 : 2); ++k) {
      Complexes next = columns[k];
      take_tangent(step % PHASES, params->constants.arguments, z.x, z.y, c.x, c.y, 0, 0, &next.x, &next.y, 0, 0, 0, 0);
      columns[k] = choose(cycles->period > step, next, columns[k]);
    }
    step_if(&params->constants, step % PHASES, &z, c, cycles->period > step);
  }
  const Complexes gap = {z.x - cycles->z.x, z.y - cycles->z.y};
#define PAIR_OF(pair) (real2)(LANE_IN(const real, (pair).x, lane), LANE_IN(const real, (pair).y, lane))
  FOR_EACH_LANE_OF(lane, going) {
    derivatives[lane] = matrix_of(PAIR_OF(columns[0]), PAIR_OF(columns[1]));
    const real4 parts = newton_map(derivatives[lane]) * (real4)(PAIR_OF(gap), PAIR_OF(gap));
    LANE_IN(real, cycles->z.x, lane) += parts.x + parts.y;
    LANE_IN(real, cycles->z.y, lane) += parts.z + parts.w;
  }
}

INLINE void shorten_periods(Cycles* cycles, const Params* params, ints found) {
  Complexes z = cycles->z;
#pragma unroll 1
  for (int step = 1; ANY(found && cycles->period > step); ++step) {
    step_if(&params->constants, (step - 1) % PHASES, &z, cycles->c, found);
    const reals gap = absolute(z.x - cycles->z.x) + absolute(z.y - cycles->z.y);
    const ints is_back = cycles->period > step && (ints)MASK(step % PHASES == 0) && gap < 16 * ROUNDING_RADIUS;
    if (ANY(is_back)) cycles->period = is_back && cycles->period % step == 0 ? (ints)step : cycles->period;
  }
}
