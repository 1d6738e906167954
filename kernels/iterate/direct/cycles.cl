// Brent's method finds periodic orbits: after every stride it compares z with a checkpoint, which is set at each power
// of two. The step numbers are fixed, so no kernel, pass or schedule changes what is found.

// Confirming a period cannot be resumed in a later pass, so this bounds the time that it adds to a launch.
#define LONGEST_PERIOD 65536
// Rounding may keep a periodic orbit from coming back more closely than this.
#define ROUNDING_RADIUS (DOUBLE_PRECISION ? 0x1p-46f : 0x1p-20f)

typedef struct {
  Complexes z[MULTIPLIER_COLUMNS], previous[MULTIPLIER_COLUMNS];
} Multiplier;

INLINE void choose_multiplier(Multiplier* multiplier, ints chosen, const Multiplier* other) {
  for (int column = 0; column < MULTIPLIER_COLUMNS; ++column) {
    multiplier->z[column] = choose(chosen, other->z[column], multiplier->z[column]);
    if (USES_PREVIOUS)
      multiplier->previous[column] = choose(chosen, other->previous[column], multiplier->previous[column]);
  }
}

INLINE void read_multiplier(real4* columns, const Multiplier* multiplier, int lane) {
  for (int column = 0; column < MULTIPLIER_COLUMNS; ++column) {
    const Complexes z = multiplier->z[column], previous = multiplier->previous[column];
    columns[column] = (real4)(LANE(z.x, lane), LANE(z.y, lane), LANE(previous.x, lane), LANE(previous.y, lane));
  }
}

// This iterates the `going` lanes from `start` for two periods. The period is the first return within `radius`, after
// at most `longest` steps. The result is each lane's period, or 0 where there is no attracting cycle.
INLINE ints confirmed_periods(const Params* params, Complexes c, const Jet* start, reals radius, ints going,
                              int longest) {
  const real* const arguments = params->constants.arguments;
  Multiplier identity;
  for (int column = 0; column < MULTIPLIER_COLUMNS; ++column) {
    const real4 unit = unit_column(column);
    identity.z[column] = (Complexes){(reals)unit.x, (reals)unit.y};
    identity.previous[column] = (Complexes){(reals)unit.z, (reals)unit.w};
  }
  Multiplier multiplier = identity, first = identity, second = identity;
  Complexes z = part_of(start, 0), previous = PREVIOUS(start, 0);
  // An orbit with a step that is nearly short enough may yet converge.
  const reals least_move = sqrt(params->constants.converge_squared) + 4096 * radius;
  ints period = 0;
  ints returned_twice = MASK(false);
#pragma unroll 1
  for (int step = 1; ANY(going); ++step) {
    const int phase = (step - 1) % PHASES;
    for (int column = 0; column < MULTIPLIER_COLUMNS; ++column) {
      Complexes* const moved = &multiplier.z[column];
      const Complexes before = multiplier.previous[column];
      if (USES_PREVIOUS) multiplier.previous[column] = *moved;
      take_tangent(phase, arguments, z.x, z.y, c.x, c.y, previous.x, previous.y, &moved->x, &moved->y, 0, 0, before.x,
                   before.y);
    }
    const Complexes last = z;
    take_step(phase, arguments, &z.x, &z.y, c.x, c.y, previous.x, previous.y);
    previous = last;
    if (CONVERGES) going = going && norm_of(z.x - last.x, z.y - last.y) > least_move * least_move;
    if (step % PHASES == 0) {
      const ints ended = going && 2 * period == step;
      ints returned = going && period == 0 && norm_of(z.x - start->x, z.y - start->y) <= radius * radius;
      // The radius was measured on z, and zprev may be somewhat farther from its cycle.
      if (USES_PREVIOUS)
        returned =
            returned && norm_of(last.x - PREVIOUS(start, 0).x, last.y - PREVIOUS(start, 0).y) <= 256 * radius * radius;
      choose_multiplier(&second, ended, &multiplier);
      choose_multiplier(&first, returned, &multiplier);
      choose_multiplier(&multiplier, returned, &identity);
      period = returned ? (ints)step : period;
      returned_twice = returned_twice || ended;
    }
    going = going && !returned_twice && IS_INSIDE(params, z.x, z.y) && (period > 0 || (ints)step < longest);
  }
  FOR_EACH_LANE_IN_TURN(lane) {
    real4 of_first[MULTIPLIER_COLUMNS], of_second[MULTIPLIER_COLUMNS];
    read_multiplier(of_first, &first, lane);
    read_multiplier(of_second, &second, lane);
    if (!LANE(returned_twice, lane) || !multipliers_contract(of_first, of_second)) LANE(period, lane) = 0;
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
      *periods = confirmed_periods(params, orbits->c, z, 2 * gap + ROUNDING_RADIUS, suspects, longest);
      found = ANY(*periods > 0);
      // Each checkpoint gets one attempt at confirming, which keeps false positives cheap.
      orbits->checkpoint.x = suspects ? (reals)INFINITY : orbits->checkpoint.x;
    }
  }
  if (renews_checkpoint(steps)) orbits->checkpoint = (Complexes){z->x, z->y};
  return found;
}
