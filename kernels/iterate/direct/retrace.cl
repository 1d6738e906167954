// A statistic's term costs several steps, and only an orbit's last terms count. So direct orbits first find their
// counts with no statistics. Those that have ended are then taken along their way again, and observed only near its
// end.

typedef struct {
  Complexes z, previous;
} Trace;

INLINE void step_trace(const Constants* constants, int phase, Trace* trace, Complexes c) {
  const Complexes z = trace->z;
  take_step(phase, constants->arguments, &trace->z.x, &trace->z.y, c.x, c.y, trace->previous.x, trace->previous.y);
  trace->previous = z;
}

INLINE void choose_trace(Trace* trace, ints chosen, const Trace* other) {
  trace->z = choose(STILL(chosen), other->z, trace->z);
  trace->z.y = without_residue(trace->z.y);
  if (USES_PREVIOUS) trace->previous = choose(STILL(chosen), other->previous, trace->previous);
}

// A lane takes `unobserved` steps, which are whole blocks, and then `observed_steps`.
INLINE void follow_traces(const Constants* constants, Trace* trace, Complexes c, reals* observed, ints unobserved,
                          ints observed_steps) {
#pragma unroll 1
  for (int taken = 0; ANY(unobserved > taken); taken += SHORT_BLOCK) {
    Trace next = *trace;
    UNROLL_BY(UNROLLED_STEPS)
    for (int step = 0; step < SHORT_BLOCK; ++step) step_trace(constants, step % PHASES, &next, c);
    choose_trace(trace, unobserved > taken, &next);
  }
#pragma unroll 1
  for (int step = 0; ANY(observed_steps > step); ++step) {
    const ints going = observed_steps > step;
    reals after[OBSERVED_REALS];
    for (int k = 0; k < OBSERVED_REALS; ++k) after[k] = observed[k];
    observe(&constants->statistics, after, trace->z, c);
    for (int k = 0; k < OBSERVED_REALS; ++k) observed[k] = STILL(going) ? after[k] : observed[k];
    Trace next = *trace;
    step_trace(constants, step % PHASES, &next, c);
    choose_trace(trace, going, &next);
  }
}

INLINE Complexes gather_pair(State state, int field, uints index) {
  return (Complexes){gather(state, field, index), gather(state, field + 1, index)};
}

INLINE void store_pair(const Complexes* pair, int lane, State state, int field, uint index) {
  FIELD(state, real, field, index) = LANE_IN(const real, pair->x, lane);
  FIELD(state, real, field + 1, index) = LANE_IN(const real, pair->y, lane);
}

// The result marks the lanes that have further to go.
CPU_CALL ints retrace_lanes(const Params* params, Pass pass, const Places* places, ints used, State state) {
  const UintsByLane indices = {places->index};
  IntsByLane is_used = {used}, unobserved, observed_steps, goes_on;
  FOR_EACH_LANE_IN_TURN(lane) {
    const uint index = indices.lane[lane];
    const bool has_ended = is_used.lane[lane] && status_at(state, index) == ESCAPED;
    const long end = has_ended ? steps_at(state, index) + steps_past_count(params->constants, state, index) : -1;
    const long start = max(end - (long)params->constants.statistics.window, 0L) / SHORT_BLOCK * SHORT_BLOCK;
    unobserved.lane[lane] = clamp(start - pass.done, 0L, (long)pass.steps);
    observed_steps.lane[lane] = clamp(end - pass.done, 0L, (long)pass.steps) - unobserved.lane[lane];
    is_used.lane[lane] = MASK(end >= pass.done);
    goes_on.lane[lane] = MASK(end > pass.done + pass.steps);
  }
  if (!ANY(is_used.all)) return MASK(false);

  Orbits orbits;
  start_orbits(&orbits, params, places);
  Trace trace = {part_of(&orbits.z, 0), PREVIOUS(&orbits.z, 0)};
  reals observed[OBSERVED_REALS];
  start_observing(observed);
  if (pass.done > 0) {
    trace.z = gather_pair(state, FIELD_TRACE, places->index);
    if (USES_PREVIOUS) trace.previous = gather_pair(state, FIELD_TRACE + 2, places->index);
    for (int k = 0; k < OBSERVED_REALS; ++k) observed[k] = gather(state, FIELD_OBSERVED + k, places->index);
  }
  follow_traces(&params->constants, &trace, orbits.c, observed, unobserved.all, observed_steps.all);
  FOR_EACH_LANE_OF(lane, is_used.all) {
    const uint index = indices.lane[lane];
    for (int k = 0; k < OBSERVED_REALS; ++k)
      FIELD(state, real, FIELD_OBSERVED + k, index) = LANE_IN(const real, observed[k], lane);
    if (!goes_on.lane[lane]) continue;
    store_pair(&trace.z, lane, state, FIELD_TRACE, index);
    if (USES_PREVIOUS) store_pair(&trace.previous, lane, state, FIELD_TRACE + 2, index);
  }
  return goes_on.all;
}
