// Finds orbits that have settled on a cycle, by Brent's method at every stride. The step numbers are fixed, so no
// kernel, pass or schedule changes what is found.

// Confirming is not resumable, so this bounds what it adds to a launch.
#define LONGEST_PERIOD 65536
// Rounding keeps a settled orbit from coming back more closely than this.
#define ROUNDING_REACH (DOUBLE_PRECISION ? 0x1p-46f : 0x1p-20f)

#define LAP_COLUMNS (CONFORMAL ? 1 : 2)

typedef struct {
  reals dx[LAP_COLUMNS], dy[LAP_COLUMNS];
} Lap;

INLINE void choose_lap(Lap* lap, ints chosen, const Lap* other) {
  for (int column = 0; column < LAP_COLUMNS; ++column) {
    lap->dx[column] = chosen ? other->dx[column] : lap->dx[column];
    lap->dy[column] = chosen ? other->dy[column] : lap->dy[column];
  }
}

INLINE real4 matrix_in_lane(const Lap* lap, int lane) {
  return matrix_of((real2)(LANE(lap->dx[0], lane), LANE(lap->dy[0], lane)),
                   (real2)(LANE(lap->dx[LAP_COLUMNS - 1], lane), LANE(lap->dy[LAP_COLUMNS - 1], lane)));
}

// Follows the `going` lanes from `start` for two laps, where a lap ends at the first return within `reach`, after at
// most `longest` steps. Returns each lane's period, or 0 where there is no attracting cycle.
INLINE ints confirmed_periods(const Job* job, Points c, Points start, reals reach, ints going, int longest) {
  Lap identity;
  for (int column = 0; column < LAP_COLUMNS; ++column) {
    identity.dx[column] = column == 0;
    identity.dy[column] = column == 1;
  }
  Lap lap = identity, first = identity, second = identity;
  Points z = start;
  ints period = 0;
  ints lapped_twice = MASK(false);
#pragma unroll 1
  for (int step = 1; ANY(going); ++step) {
    const int phase = (step - 1) % PHASES;
    for (int column = 0; column < LAP_COLUMNS; ++column) {
      take_tangent(phase, z.x, z.y, c.x, c.y, &lap.dx[column], &lap.dy[column], 0, 0);
    }
    take_step(phase, &z.x, &z.y, c.x, c.y);
    if (step % PHASES == 0) {
      const ints ended = going && 2 * period == step;
      const ints returned = going && period == 0 && norm_of(z.x - start.x, z.y - start.y) <= reach * reach;
      choose_lap(&second, ended, &lap);
      choose_lap(&first, returned, &lap);
      choose_lap(&lap, returned, &identity);
      period = returned ? (ints)step : period;
      lapped_twice = lapped_twice || ended;
    }
    going = going && !lapped_twice && IS_INSIDE(job, z.x, z.y) && (period > 0 || (ints)step < longest);
  }
  FOR_EACH_LANE_IN_TURN(lane) {
    if (!LANE(lapped_twice, lane) || !contracts(matrix_in_lane(&first, lane), matrix_in_lane(&second, lane)))
      LANE(period, lane) = 0;
  }
  return period;
}

// A first, cheap look.
INLINE bool nears_anchor(const Job* job, const Orbits* orbits, const Jet* z, ints going) {
  return ANY(STILL(going) & is_within(absolute(z->x - orbits->anchor.x), job->constants.cycle_tolerance));
}

// How many strides it is, after so many steps, to the next at which the anchor is set.
INLINE long strides_to_anchor(long steps) {
  const long strides = steps / STRIDE;
  return CYCLES ? (1L << (64 - clz(strides))) - strides : LONG_MAX;
}

// For lanes that are `going`, at `z` after `steps` steps in all, which is a whole number of strides. Returns whether
// any has settled, and if so gives each lane's period or 0.
INLINE bool watch_for_cycles(const Job* job, Orbits* orbits, const Jet* z, ints going, long steps, ints* periods) {
  const real tolerance = job->constants.cycle_tolerance;
  bool found = false;
  if (nears_anchor(job, orbits, z, going) && steps < job->limit) {
    const reals gap = absolute(z->x - orbits->anchor.x) + absolute(z->y - orbits->anchor.y);
    const ints suspects = TIGHT(going) && gap <= tolerance;
    if (ANY(suspects)) {
      // The orbit is now nearer its cycle than the anchor was, so only a true period brings it back within the gap.
      const int longest = min(steps / 2, (long)LONGEST_PERIOD);
      *periods = confirmed_periods(job, orbits->c, (Points){z->x, z->y}, 2 * gap + ROUNDING_REACH, suspects, longest);
      found = ANY(*periods > 0);
      // One try for each anchor keeps false alarms cheap.
      orbits->anchor.x = suspects ? (reals)INFINITY : orbits->anchor.x;
    }
  }
  const ulong strides = (ulong)steps / STRIDE;
  if ((strides & (strides - 1)) == 0 && strides > 1) orbits->anchor = (Points){z->x, z->y};
  return found;
}
