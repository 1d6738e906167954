// Perturbed iteration. An orbit cruises with the others while plain steps will do, and is attended to by itself for
// whatever else happens: a skip, a delta too small for a real, the end of a reference, a cycle, an escape.

// About what a move with an extended exponent costs, in plain steps.
#define WIDE_MOVE_COST 8

enum { CRUISING_LOOP, ATTENDING_LOOP };

INLINE bool may_cruise(const Reference* reference, const Orbit* orbit) {
  return norm_in(orbit->track.delta, 0) >= alert_at(reference, orbit->track.entry) && !resembles_anchor(orbit);
}

INLINE void finish(Orbit* orbit, int status, Scaled kept) {
  orbit->status = status;
  orbit->track.delta = kept;
}

// Takes a step with an extended exponent from z. If |z|² then overflows, the orbit has escaped, and ends with the z
// that it had. Returns whether it goes on.
INLINE bool step_unless_overflowing(const Job* job, Orbit* orbit, Scaled z) {
  Track* const track = &orbit->track;
  const Track before = *track;
  take_wide_step(&job->reference, track, &orbit->drive, SLOPES);
  if (!MAY_OVERFLOW || track->delta.exponent < OVERFLOWING_EXPONENT || track->steps >= job->limit) return true;
  const long count = track->crossed >= 0 ? track->crossed : track->steps;
  *track = before;
  track->crossed = count;
  ++orbit->moves;
  return finish(orbit, ESCAPED, z), false;
}

// Moves the orbit until it has finished, has spent its budget, or may cruise. Returns whether it may. Whatever is done
// at a state that could have cruised changes nothing, so the moves are the same wherever a pass ends.
// `overflows` says that its next plain step would.
INLINE bool attend(const Job* job, Orbit* orbit, bool overflows, Meter* meter) {
  Track* const track = &orbit->track;
  Scaled z;
#pragma unroll 1
  for (bool arrived = false;;) {
    if (track->steps >= job->limit) {
      track->steps = job->limit;
      orbit->status = AT_LIMIT;
      return false;
    }
    // Where a skip holds there is nothing to arrive at, and a chain of them need not read the reference.
    const bool may_skip = holds_skip(&job->reference, track);
    if (!may_skip && !arrived) {
      if (!arrive(job, track, &z)) return finish(orbit, ESCAPED, z), false;
      arrived = true;
      continue;
    }
    const long period = CYCLES ? watch_for_cycle(job, orbit) : 0;
    if (period > 0) return finish(orbit, SETTLED, (Scaled){(real)min(period, (long)INT_MAX), 0, 0}), false;
    if (orbit->budget <= 0) return false;
    if (may_skip) {
      take_skip(&job->reference, track, &orbit->drive, SLOPES);
    } else if (!overflows && may_cruise(&job->reference, orbit)) {
      return true;
    } else if (!step_unless_overflowing(job, orbit, z)) {
      return false;
    }
    arrived = overflows = false;
    ++orbit->moves;
    orbit->budget -= WIDE_MOVE_COST;
    count_issued(meter, ATTENDING_LOOP, LANES == 1);
  }
}

INLINE void set_lane(Cruise* cruise, int lane, const Job* job, const Orbit* orbit, bool active) {
  const Track* const track = &orbit->track;
  const real2 delta = active ? parts_in(track->delta, 0) : 0;
  const real2 dc = active ? parts_in(orbit->drive.dc, 0) : 0;
  cruise->dx.lane[lane] = delta.x;
  cruise->dy.lane[lane] = delta.y;
  cruise->dcx.lane[lane] = dc.x;
  cruise->dcy.lane[lane] = dc.y;
#if SLOPES
  for (int axis = 0; axis < SLOPES; ++axis) {
    const real2 slope = active ? parts_in(track->slope[axis], 0) : 0;
    cruise->tx[axis].lane[lane] = slope.x;
    cruise->ty[axis].lane[lane] = slope.y;
  }
#endif
  cruise->entry.lane[lane] = active ? track->entry : 0;
  cruise->active.lane[lane] = MASK(active);
  cruise->key.lane[lane] = key_of(orbit->anchor.delta);
  cruise->first_phase.lane[lane] = (phase_of(track) + PHASES - cruise->clock % PHASES) % PHASES;
  const long allowed = min(min(job->limit - track->steps, moves_to_anchor(orbit->moves)), (long)orbit->budget);
  cruise->due[lane] = active ? cruise->clock + (int)allowed : INT_MAX;
}

// Brings the orbit up to date with the steps that its lane has cruised.
INLINE void read_lane(const Cruise* cruise, int lane, Orbit* orbit, int steps) {
  orbit->track.delta = scaled((real2)(cruise->dx.lane[lane], cruise->dy.lane[lane]), 0);
#if SLOPES
  for (int axis = 0; axis < SLOPES; ++axis) {
    orbit->track.slope[axis] = scaled((real2)(cruise->tx[axis].lane[lane], cruise->ty[axis].lane[lane]), 0);
  }
#endif
  orbit->track.entry = cruise->entry.lane[lane];
  orbit->track.steps += steps;
  orbit->moves += steps;
  orbit->budget -= steps;
}

INLINE void advance(const Job* job, Pass pass, Orbits* orbits, Meter* meter) {
  Cruise cruise;
  cruise.clock = 0;
  cruise.overflows.all = MASK(false);
  int set_at[LANES];
  uint cruising = 0;  // A bit for each lane, like the next.
  uint waiting = ~0U >> (32 - LANES);
  while (true) {
    for (; waiting != 0; waiting &= waiting - 1) {
      const int lane = LANES == 1 ? 0 : 31 - clz(waiting & -waiting);
      Orbit* const orbit = &orbits->each[lane];
      if (cruising >> lane & 1) read_lane(&cruise, lane, orbit, cruise.clock - set_at[lane]);
      const long moves = orbit->moves;
      const bool active =
          orbit->status == RUNNING && attend(job, orbit, MAY_OVERFLOW && cruise.overflows.lane[lane], meter);
      // A vector's lanes are attended one after another, and none of them idles meanwhile on that account.
      if (LANES > 1) count_issued(meter, ATTENDING_LOOP, (orbit->moves - moves + lane) / LANES);
      set_lane(&cruise, lane, job, orbit, active);
      set_at[lane] = cruise.clock;
      cruising = (cruising & ~(1U << lane)) | (uint)active << lane;
    }
    if (cruising == 0) break;
    const int clock = cruise.clock;
    const ints alarmed = cruise_on(job, &cruise);
    count_issued(meter, CRUISING_LOOP, cruise.clock - clock);
    FOR_EACH_LANE(lane) waiting |= (uint)((LANE(alarmed, lane) != 0) | (cruise.due[lane] == cruise.clock)) << lane;
  }
  FOR_EACH_LANE(lane) LANE(orbits->status, lane) = orbits->each[lane].status;
}
