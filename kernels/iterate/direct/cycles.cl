// Brent's method finds periodic orbits: after every stride it compares z with a checkpoint, which is set at each power
// of two. The step numbers are fixed, so no kernel, pass or schedule changes what is found.

// Confirming a period cannot be resumed in a later pass, so this bounds the time that it adds to a launch.
#define LONGEST_PERIOD 65536
// Rounding may keep a periodic orbit from coming back more closely than this.
#define ROUNDING_RADIUS (DOUBLE_PRECISION ? 0x1p-46f : 0x1p-20f)

#define MULTIPLIER_COLUMNS (CONFORMAL ? 1 : 2)

typedef struct {
  reals dx[MULTIPLIER_COLUMNS], dy[MULTIPLIER_COLUMNS];
} Multiplier;

INLINE void choose_multiplier(Multiplier* multiplier, ints chosen, const Multiplier* other) {
  for (int column = 0; column < MULTIPLIER_COLUMNS; ++column) {
    multiplier->dx[column] = chosen ? other->dx[column] : multiplier->dx[column];
    multiplier->dy[column] = chosen ? other->dy[column] : multiplier->dy[column];
  }
}

INLINE real4 matrix_in_lane(const Multiplier* multiplier, int lane) {
  return matrix_of(
      (real2)(LANE(multiplier->dx[0], lane), LANE(multiplier->dy[0], lane)),
      (real2)(LANE(multiplier->dx[MULTIPLIER_COLUMNS - 1], lane), LANE(multiplier->dy[MULTIPLIER_COLUMNS - 1], lane)));
}

// This iterates the `going` lanes from `start` for two periods. The period is the first return within `radius`, after
// at most `longest` steps. The result is each lane's period, or 0 where there is no attracting cycle.
INLINE ints confirmed_periods(const Params* params, Complexes c, Complexes start, reals radius, ints going,
                              int longest) {
  Multiplier identity;
  for (int column = 0; column < MULTIPLIER_COLUMNS; ++column) {
    identity.dx[column] = column == 0;
    identity.dy[column] = column == 1;
  }
  Multiplier multiplier = identity, first = identity, second = identity;
  Complexes z = start;
  ints period = 0;
  ints returned_twice = MASK(false);
#pragma unroll 1
  for (int step = 1; ANY(going); ++step) {
    const int phase = (step - 1) % PHASES;
    for (int column = 0; column < MULTIPLIER_COLUMNS; ++column) {
      take_tangent(phase, z.x, z.y, c.x, c.y, &multiplier.dx[column], &multiplier.dy[column], 0, 0);
    }
    take_step(phase, &z.x, &z.y, c.x, c.y);
    if (step % PHASES == 0) {
      const ints ended = going && 2 * period == step;
      const ints returned = going && period == 0 && norm_of(z.x - start.x, z.y - start.y) <= radius * radius;
      choose_multiplier(&second, ended, &multiplier);
      choose_multiplier(&first, returned, &multiplier);
      choose_multiplier(&multiplier, returned, &identity);
      period = returned ? (ints)step : period;
      returned_twice = returned_twice || ended;
    }
    going = going && !returned_twice && IS_INSIDE(params, z.x, z.y) && (period > 0 || (ints)step < longest);
  }
  FOR_EACH_LANE_IN_TURN(lane) {
    if (!LANE(returned_twice, lane) || !contracts(matrix_in_lane(&first, lane), matrix_in_lane(&second, lane)))
      LANE(period, lane) = 0;
  }
  return period;
}

// Comparing x alone is a cheap filter before the full test. The result is a loose mask.
INLINE ints nears_checkpoint(const Params* params, const Orbits* orbits, const Jet* z) {
  return is_within(absolute(z->x - orbits->checkpoint.x), params->constants.cycle_tolerance);
}

INLINE bool renews_checkpoint(long steps) {
  const ulong strides = (ulong)steps / STRIDE;
  return (strides & (strides - 1)) == 0 && strides > 1;
}

// The `going` lanes are at `z` after `steps` steps in all, which is a whole number of strides. The result says whether
// any lane is periodic, and if so `periods` holds each lane's period or 0.
INLINE bool watch_for_cycles(const Params* params, Orbits* orbits, const Jet* z, ints going, long steps,
                             ints* periods) {
  const real tolerance = params->constants.cycle_tolerance;
  bool found = false;
  if (ANY(STILL(going) & nears_checkpoint(params, orbits, z)) && steps < params->limit) {
    const reals gap = absolute(z->x - orbits->checkpoint.x) + absolute(z->y - orbits->checkpoint.y);
    const ints suspects = FULL_MASK(going) && gap <= tolerance;
    if (ANY(suspects)) {
      // The orbit is now nearer its cycle than the checkpoint was, so only a true period brings it back within the gap.
      const int longest = min(steps / 2, (long)LONGEST_PERIOD);
      *periods =
          confirmed_periods(params, orbits->c, (Complexes){z->x, z->y}, 2 * gap + ROUNDING_RADIUS, suspects, longest);
      found = ANY(*periods > 0);
      // Each checkpoint gets one attempt at confirming, which keeps false positives cheap.
      orbits->checkpoint.x = suspects ? (reals)INFINITY : orbits->checkpoint.x;
    }
  }
  if (renews_checkpoint(steps)) orbits->checkpoint = (Complexes){z->x, z->y};
  return found;
}
