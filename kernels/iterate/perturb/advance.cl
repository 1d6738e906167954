// An orbit takes the fast path with the other lanes while it can. It takes the slow path alone for everything else: a
// delta too small for a real, a near-bailout entry, the end or the tail of a reference, a checkpoint or the limit.

// A move on the slow path costs about this many steps of a quiet block.
#define SLOW_MOVE_COST 16

INLINE void finish(Orbit* orbit, int status, floatexp2 kept) {
  orbit->status = status;
  orbit->pixel.delta = kept;
}

// The measure kernel goes on from z and zprev themselves.
INLINE void finish_at(const Params* params, Orbit* orbit, floatexp2 z) {
  finish(orbit, ESCAPED, z);
#if USES_PREVIOUS
  floatexp column[COLUMNS];
  read_entry(&params->reference, &orbit->pixel.replay, orbit->pixel.entry, column);
  orbit->pixel.previous[0] = plus_delta(column + PREVIOUS_COLUMN, orbit->pixel.previous[0]);
#endif
}

INLINE void finish_periodic(Orbit* orbit, long period) {
  const real stored = min(period, (long)INT_MAX);
  if (MEASURES_CYCLES) orbit->checkpoint.delta.y = stored;
  finish(orbit, PERIODIC, MEASURES_CYCLES ? orbit->pixel.delta : (floatexp2){stored, 0, 0});
}

// The steps tell a hybrid's phase, which measuring a cycle needs.
INLINE void finish_at_limit(const Params* params, Orbit* orbit) {
  if (!MEASURES_CYCLES) orbit->pixel.steps = params->limit;
  orbit->status = AT_LIMIT;
}

// This takes a floatexp step from z, and returns whether the orbit goes on. One that converges, or whose |z|²
// overflows, has ended, and keeps the z from before the step.
INLINE bool step_unless_ending(const Params* params, Orbit* orbit, floatexp2 z) {
  PerturbedState* const pixel = &orbit->pixel;
  const PerturbedState before = *pixel;
#if OBSERVES_STEPS
  observe_alone(&params->constants, pixel->observed, 0, parts_in(z, 0), parts_in(orbit->dc.value, 0));
#endif
  const bool converges = take_floatexp_step(&params->reference, pixel, &orbit->dc, DERIVATIVES);
  if (!(converges || (MAY_OVERFLOW && pixel->delta.exponent >= OVERFLOWING_EXPONENT)) || pixel->steps >= params->limit)
    return true;
  const long count = pixel->crossed >= 0 ? pixel->crossed : pixel->steps;
  *pixel = before;
  pixel->crossed = count;
  ++orbit->moves;
  return finish_at(params, orbit, z), false;
}

// This moves the orbit until it has finished, has spent its budget, wants tail steps, or fits the fast path, and
// returns true in the last case. It does not change a state that fits the fast path, unless that has refused the move.
// So the moves are the same wherever a pass ends. The fast path has spent `spent` of the budget.
INLINE bool run_slow_path(const Params* params, Orbit* orbit, bool is_refused, int spent, Meter* meter) {
  const Reference* const reference = &params->reference;
  PerturbedState* const pixel = &orbit->pixel;
#if HAS_TAIL
  pixel->replay = (Replay){0};
  is_refused |= orbit->tail_steps == TAIL_STEPS_REFUSED;
  orbit->tail_steps = NO_TAIL_STEPS;
#endif
  if (HAS_TRANSFORM && pixel->steps == 0 && pixel->entry == FIRST_ENTRY) enter_transform(reference->transform, orbit);
#pragma unroll 1
  while (HAS_TRANSFORM && pixel->entry == TRANSFORMED_ENTRY && pixel->steps < params->limit) {
    if (orbit->budget <= spent) return false;
    const long period = iterate_transformed(params, orbit, meter);
    if (period > 0) return finish_periodic(orbit, period), false;
  }
#pragma unroll 1
  while (pixel->steps < params->limit) {
    if (!is_refused) {
      const long period = CYCLES ? watch_for_cycle(params, orbit) : 0;
      if (period > 0) return finish_periodic(orbit, period), false;
      if (orbit->budget <= spent) return false;
      if (fits_fast_path(reference, pixel)) return true;
#if HAS_TAIL
      if (fits_tail_steps(reference, pixel)) return orbit->tail_steps = TAIL_STEPS_WANTED, false;
#endif
    }
    is_refused = false;
    // A valid BLA rules out an escape, a rebase and an end, so a chain of BLAs need not read the reference.
    if (bla_holds(reference, pixel, 0)) {
      global const Bla* const bla = apply_bla(reference, pixel, &orbit->dc, DERIVATIVES, 0);
#if OBSERVES_STEPS
      observe_alone(&params->constants, pixel->observed, bla->summary, 0, parts_in(orbit->dc.value, 0));
#endif
    } else {
      const Entry entry = pixel->entry;
      floatexp2 z;
      if (!arrive(params, pixel, &z)) return finish_at(params, orbit, z), false;
      if (pixel->entry != entry) continue;
      if (!step_unless_ending(params, orbit, z)) return false;
    }
    ++orbit->moves;
    orbit->budget -= SLOW_MOVE_COST;
    count_issued(meter, SLOW_PATH_LOOP, LANES == 1);
  }
  return finish_at_limit(params, orbit), false;
}

// A lane counts down from these two, which fit its integers.
INLINE int steps_allowed(const Params* params, const Orbit* orbit) {
  return min(params->limit - orbit->pixel.steps, 1L << 29);
}
INLINE int moves_allowed(const Orbit* orbit) { return min(orbit->checkpoint_due - orbit->moves, 1L << 29); }

INLINE void set_lane(Lanes* lanes, int lane, const Params* params, const Orbit* orbit, bool active) {
  const PerturbedState* const pixel = &orbit->pixel;
  set_jet(&lanes->delta, &lanes->dc, lane, orbit, active);
  set_parts(&lanes->offset.x, &lanes->offset.y, lane, parts_in(orbit->dc.value, params->reference.exponent));
  LANE_IN(LANE_INT, lanes->entry, lane) = active ? pixel->entry : 0;
  LANE_IN(LANE_INT, lanes->lap, lane) = (pixel->steps - pixel->entry) & LAP_BITS;
  LANE_IN(LANE_INT, lanes->phase, lane) = phase_of(pixel);
  LANE_IN(LANE_INT, lanes->steps_left, lane) = steps_allowed(params, orbit);
  LANE_IN(LANE_INT, lanes->moves_left, lane) = moves_allowed(orbit);
  LANE_IN(LANE_INT, lanes->checkpoint_entry, lane) = IS_IN_TAIL(orbit->checkpoint.entry) ? 0 : orbit->checkpoint.entry;
  LANE_IN(LANE_INT, lanes->checkpoint_key, lane) = key_of(orbit->checkpoint.delta);
  LANE_IN(LANE_INT, lanes->has_moved, lane) = 0;
  LANE_IN(LANE_INT, lanes->active, lane) = MASK(active);
  LANE_IN(LANE_INT, lanes->stop, lane) = NOT_STOPPED;
}

// The fast path may go a little past the limit, and an escape there does not count.
INLINE void read_lane(const Lanes* lanes, int lane, const Params* params, Orbit* orbit) {
  PerturbedState* const pixel = &orbit->pixel;
  read_jet(&lanes->delta, lane, pixel);
  pixel->entry = LANE_IN(const LANE_INT, lanes->entry, lane);
  pixel->steps += steps_allowed(params, orbit) - (long)LANE_IN(const LANE_INT, lanes->steps_left, lane);
  orbit->moves += moves_allowed(orbit) - LANE_IN(const LANE_INT, lanes->moves_left, lane);
  if (pixel->steps >= params->limit) {
    finish_at_limit(params, orbit);
  } else if (LANE_IN(const LANE_INT, lanes->stop, lane) == HAS_ESCAPED) {
    floatexp column[COLUMNS];
    read_columns(params->reference.columns, pixel->entry, column);
    finish_at(params, orbit, plus_delta(column, pixel->delta));
  }
}

// This takes a lane's orbit through the slow path, and returns whether it is back on the fast path.
INLINE bool visit_slow_path(const Params* params, Lanes* lanes, int lane, Orbit* orbit, bool was_fast, int spent,
                            Meter* meter) {
  if (was_fast) read_lane(lanes, lane, params, orbit);
  const long moves = orbit->moves;
  const bool is_refused = was_fast && LANE_IN(LANE_INT, lanes->stop, lane) == REFUSED_MOVE;
  const bool active = orbit->status == RUNNING && run_slow_path(params, orbit, is_refused, spent, meter);
  // A vector's lanes take the slow path in turn, which is not idling, so the meter shares the moves among them.
  if (LANES > 1) count_issued(meter, SLOW_PATH_LOOP, (orbit->moves - moves + lane) / LANES);
  // A single lane that is not active is never read, and zeros for it would take registers from the slow path.
  set_lane(lanes, lane, params, orbit, LANES == 1 || active);
  return active;
}

INLINE void advance(const Params* params, Pass pass, Orbits* orbits, Meter* meter) {
  Lanes lanes = {0};  // Undefined values would hold registers all through the slow path.
  Pace pace = {.budget = pass.steps, .tested_steps = 1};
  uint on_fast_path = 0;  // This mask and `waiting` have a bit for each lane.
  uint waiting = ~0U >> (32 - LANES);
#pragma unroll 1
  while (true) {
    while (waiting != 0) {
      const int lane = LANES == 1 ? 0 : first_lane_in(waiting);
      const bool active = visit_slow_path(params, &lanes, lane, &orbits->each[lane], on_fast_path >> lane & 1,
                                          pass.steps - pace.budget, meter);
      pace.may_wait = true;
      on_fast_path = (on_fast_path & ~(1U << lane)) | (uint)active << lane;
      waiting = LANES == 1 ? 0 : waiting & (waiting - 1);
#if HAS_TAIL
      if (waiting == 0) waiting = take_tail_steps(params, orbits, meter);
#endif
    }
    if (on_fast_path == 0) break;
    // Lanes that are mostly idle are better packed again.
    if (SEES_LOCKSTEP && pace.budget <= (int)(pass.steps - SURE_STEPS(pass.steps)) &&
        popcount(ballot(STILL(lanes.active))) < pass.fewest_lanes)
      pace.budget = 0;
    move_lanes(params, &lanes, &pace, meter);
    // A warp's lanes escape at different times, and are read together after the loop.
    if (LANES == 1 && ANY(lanes.stop == HAS_ESCAPED)) break;
    waiting = ANY(lanes.stop != NOT_STOPPED) ? bits_of_lanes(lanes.stop != NOT_STOPPED) : 0;
  }
  if (LANES == 1 && on_fast_path != 0) read_lane(&lanes, 0, params, orbits->each);
  FOR_EACH_LANE(lane) LANE(orbits->status, lane) = orbits->each[lane].status;
}
