// Finds perturbed orbits that have settled on a cycle, by Brent's method over their moves. An orbit's moves depend on
// nothing but its own state, so no kernel, pass or schedule changes what is found.

#define FIRST_ANCHOR_MOVES 128
// Confirming is not resumable, so this bounds what it adds to a launch.
#define MOST_LAP_MOVES 4096

// Comparing the leading bits of |delta|² with the anchor's is cheap enough for every step, and seldom a false alarm.
INLINE ints keys_of(reals norm) {
#if LANES > 1
  return __builtin_astype(norm, ints) & (LANE_INT)(DOUBLE_PRECISION ? 0xfffff00000000L : 0x7fffe0);
#elif DOUBLE_PRECISION
  return as_int2(norm).y & 0xfffff;
#else
  return as_int(norm) & 0x7fffe0;
#endif
}

INLINE LANE_INT key_of(Scaled delta) { return LANE(keys_of(fma(delta.x, delta.x, delta.y * delta.y)), 0); }

INLINE bool resembles_anchor(const Orbit* orbit) {
  return CYCLES && key_of(orbit->track.delta) == key_of(orbit->anchor.delta);
}

// How many moves it is to the next one at which the anchor is set.
INLINE long moves_to_anchor(long moves) {
  return CYCLES ? max((long)FIRST_ANCHOR_MOVES, 1L << (64 - clz(moves))) - moves : LONG_MAX;
}

INLINE bool is_near(Scaled delta, Scaled other, real tolerance) {
  const Scaled gap = scaled_sum(delta, (Scaled){-other.x, -other.y, other.exponent});
  return gap.exponent <= delta.exponent &&
         norm_in(gap, delta.exponent) <= tolerance * tolerance * norm_in(delta, delta.exponent);
}

// Follows a copy of the track for two laps of `lag` steps. Returns the period of the cycle that attracts it, or 0.
// An orbit that spirals in comes back closest after several periods, so the period is the first fairly close return.
LONG long confirmed_period(const Job* job, Track track, Scaled dc, long lag) {
  const Anchor start = {track.delta, track.steps, track.entry};
  const real fairly_close = fmin(job->constants.cycle_tolerance * 4096, (real)0x1p-12f);
  long period = lag;
  const int columns = CONFORMAL ? 1 : 2;
  const Drive drive = {dc, wide_of(0)};
  real4 first = 0, second = 0;
#pragma unroll 1
  for (int lap = 0; lap < 2; ++lap) {
    for (int column = 0; column < 2; ++column) track.slope[column] = along_axis(wide_of(1), column);
    const long end = track.steps + lag;
#pragma unroll 1
    for (int move = 0; move < MOST_LAP_MOVES && track.steps < end; ++move) {
      Scaled z;
      if (!arrive(job, &track, &z)) return 0;
      const long taken = track.steps - start.steps;
      if (track.entry == start.entry && taken > 0 && taken < period && is_near(track.delta, start.delta, fairly_close))
        period = taken;
      if (holds_skip(&job->reference, &track)) {
        take_skip(&job->reference, &track, &drive, columns);
      } else {
        take_wide_step(&job->reference, &track, &drive, columns);
      }
    }
    if (track.steps != end) return 0;
    first = second;
    second = matrix_of(parts_in(track.slope[0], 0), parts_in(track.slope[1], 0));
  }
  return contracts(first, second) ? period : 0;
}

// Returns the period when the orbit has settled, else 0. A second call changes nothing.
INLINE long watch_for_cycle(const Job* job, Orbit* orbit) {
  const Track* const track = &orbit->track;
  Anchor* const anchor = &orbit->anchor;
  if (track->entry == anchor->entry && track->steps > anchor->steps && resembles_anchor(orbit) &&
      is_near(track->delta, anchor->delta, job->constants.cycle_tolerance)) {
    const long period = confirmed_period(job, *track, orbit->drive.dc, track->steps - anchor->steps);
    if (period > 0) return period;
    // One try for each anchor keeps false alarms cheap.
    *anchor = (Anchor){scaled(0, 0), 0, 0};
  }
  if (orbit->moves >= FIRST_ANCHOR_MOVES && (orbit->moves & (orbit->moves - 1)) == 0) {
    *anchor = (Anchor){track->delta, track->steps, track->entry};
  }
  return 0;
}
