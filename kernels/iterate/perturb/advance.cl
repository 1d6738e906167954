// An orbit takes the fast path with the other lanes while it can. It takes the slow path alone for everything else: a
// BLA, a delta too small for a real, a near-bailout entry, the end of a reference, a checkpoint or an escape.

// A move on the slow path costs about this many steps of the fast path.
#define SLOW_MOVE_COST 8

enum { FAST_PATH_LOOP, SLOW_PATH_LOOP };

INLINE bool may_take_fast_path(const Reference* reference, const Orbit* orbit) {
  return norm_in(orbit->pixel.delta, 0) >= threshold_at(reference, orbit->pixel.entry) && !resembles_checkpoint(orbit);
}

INLINE void finish(Orbit* orbit, int status, floatexp2 kept) {
  orbit->status = status;
  orbit->pixel.delta = kept;
}

// This takes a floatexp step from z, and returns whether the orbit goes on. If |z|² overflows, the orbit has escaped,
// and it keeps the z from before the step.
INLINE bool step_unless_overflowing(const Params* params, Orbit* orbit, floatexp2 z) {
  PerturbedState* const pixel = &orbit->pixel;
  const PerturbedState before = *pixel;
  FOR_EACH_STATISTIC(
      k, pixel->statistics[k] =
             LANE(next_statistic(k, (reals)pixel->statistics[k], (reals)parts_in(z, 0).x, (reals)parts_in(z, 0).y), 0));
  take_floatexp_step(&params->reference, pixel, &orbit->dc, DERIVATIVES);
  if (!MAY_OVERFLOW || pixel->delta.exponent < OVERFLOWING_EXPONENT || pixel->steps >= params->limit) return true;
  const long count = pixel->crossed >= 0 ? pixel->crossed : pixel->steps;
  *pixel = before;
  pixel->crossed = count;
  ++orbit->moves;
  return finish(orbit, ESCAPED, z), false;
}

// This moves the orbit until it has finished, has spent its budget, or may take the fast path, and returns true in the
// last case. It does not change a state that the fast path could have stepped, so the moves are the same wherever a
// pass ends. `overflows` says that the next step overflows on the fast path.
INLINE bool run_slow_path(const Params* params, Orbit* orbit, bool overflows, Meter* meter) {
  PerturbedState* const pixel = &orbit->pixel;
  floatexp2 z;
#pragma unroll 1
  for (bool arrived = false;;) {
    if (pixel->steps >= params->limit) {
      pixel->steps = params->limit;
      orbit->status = AT_LIMIT;
      return false;
    }
    // A valid BLA rules out an escape, a rebase and an end, so a chain of BLAs need not read the reference.
    const bool may_apply_bla = bla_holds(&params->reference, pixel);
    if (!may_apply_bla && !arrived) {
      if (!arrive(params, pixel, &z)) return finish(orbit, ESCAPED, z), false;
      arrived = true;
      continue;
    }
    const long period = CYCLES ? watch_for_cycle(params, orbit) : 0;
    if (period > 0) return finish(orbit, PERIODIC, (floatexp2){(real)min(period, (long)INT_MAX), 0, 0}), false;
    if (orbit->budget <= 0) return false;
    if (may_apply_bla) {
      apply_bla(&params->reference, pixel, &orbit->dc, DERIVATIVES);
    } else if (!overflows && may_take_fast_path(&params->reference, orbit)) {
      return true;
    } else if (!step_unless_overflowing(params, orbit, z)) {
      return false;
    }
    arrived = overflows = false;
    ++orbit->moves;
    orbit->budget -= SLOW_MOVE_COST;
    count_issued(meter, SLOW_PATH_LOOP, LANES == 1);
  }
}

INLINE void set_lane(FastPath* fast, int lane, const Params* params, const Orbit* orbit, bool active) {
  const PerturbedState* const pixel = &orbit->pixel;
  const real2 delta = active ? parts_in(pixel->delta, 0) : 0;
  const real2 dc = active ? parts_in(orbit->dc.value, 0) : 0;
  fast->dx.lane[lane] = delta.x;
  fast->dy.lane[lane] = delta.y;
  fast->dcx.lane[lane] = dc.x;
  fast->dcy.lane[lane] = dc.y;
#if DERIVATIVES
  for (int axis = 0; axis < DERIVATIVES; ++axis) {
    const real2 derivative = active ? parts_in(pixel->derivative[axis], 0) : 0;
    fast->tx[axis].lane[lane] = derivative.x;
    fast->ty[axis].lane[lane] = derivative.y;
  }
#endif
  FOR_EACH_STATISTIC(k, fast->statistics[k].lane[lane] = pixel->statistics[k]);
  fast->entry.lane[lane] = active ? pixel->entry : 0;
  fast->active.lane[lane] = MASK(active);
  fast->key.lane[lane] = key_of(orbit->checkpoint.delta);
  fast->first_phase.lane[lane] = (phase_of(pixel) + PHASES - fast->clock % PHASES) % PHASES;
  const long allowed = min(min(params->limit - pixel->steps, moves_to_checkpoint(orbit->moves)), (long)orbit->budget);
  fast->due[lane] = active ? fast->clock + (int)allowed : INT_MAX;
}

INLINE void read_lane(const FastPath* fast, int lane, Orbit* orbit, int steps) {
  orbit->pixel.delta = floatexp2_scaled((real2)(fast->dx.lane[lane], fast->dy.lane[lane]), 0);
#if DERIVATIVES
  for (int axis = 0; axis < DERIVATIVES; ++axis) {
    orbit->pixel.derivative[axis] = floatexp2_scaled((real2)(fast->tx[axis].lane[lane], fast->ty[axis].lane[lane]), 0);
  }
#endif
  FOR_EACH_STATISTIC(k, orbit->pixel.statistics[k] = fast->statistics[k].lane[lane]);
  orbit->pixel.entry = fast->entry.lane[lane];
  orbit->pixel.steps += steps;
  orbit->moves += steps;
  orbit->budget -= steps;
}

INLINE void advance(const Params* params, Pass pass, Orbits* orbits, Meter* meter) {
  FastPath fast;
  fast.clock = 0;
  fast.overflows.all = MASK(false);
  int set_at[LANES];
  uint on_fast_path = 0;  // This mask and `waiting` have a bit for each lane.
  uint waiting = ~0U >> (32 - LANES);
  while (true) {
    for (; waiting != 0; waiting &= waiting - 1) {
      const int lane = LANES == 1 ? 0 : 31 - clz(waiting & -waiting);
      Orbit* const orbit = &orbits->each[lane];
      if (on_fast_path >> lane & 1) read_lane(&fast, lane, orbit, fast.clock - set_at[lane]);
      const long moves = orbit->moves;
      const bool active =
          orbit->status == RUNNING && run_slow_path(params, orbit, MAY_OVERFLOW && fast.overflows.lane[lane], meter);
      // A vector's lanes take the slow path in turn, which is not idling, so the meter shares the moves among them.
      if (LANES > 1) count_issued(meter, SLOW_PATH_LOOP, (orbit->moves - moves + lane) / LANES);
      set_lane(&fast, lane, params, orbit, active);
      set_at[lane] = fast.clock;
      on_fast_path = (on_fast_path & ~(1U << lane)) | (uint)active << lane;
    }
    if (on_fast_path == 0) break;
    const int clock = fast.clock;
    const ints stopped = run_fast_path(params, &fast);
    count_issued(meter, FAST_PATH_LOOP, fast.clock - clock);
    FOR_EACH_LANE(lane) waiting |= (uint)((LANE(stopped, lane) != 0) | (fast.due[lane] == fast.clock)) << lane;
  }
  FOR_EACH_LANE(lane) LANE(orbits->status, lane) = orbits->each[lane].status;
}
