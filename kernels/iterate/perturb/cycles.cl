// Brent's method finds periodic orbits, by comparing delta with a checkpoint between blocks and slow moves. Those
// depend on nothing but the orbit's own state, so no kernel, pass or schedule changes what is found.

// Confirming a period cannot be resumed in a later pass, so this bounds the time that it adds to a launch.
#define MOST_PERIOD_MOVES 4096

// A key is the leading mantissa bits of |x| + |y|. Keys are cheap to compare, and seldom match by chance.
INLINE ints keys_of(reals length) {
#if LANES > 1
  return __builtin_astype(length, ints) & (LANE_INT)(DOUBLE_PRECISION ? 0xfffff00000000L : 0x7fffe0);
#elif DOUBLE_PRECISION
  return as_int2(length).y & 0xfffff;
#else
  return as_int(length) & 0x7fffe0;
#endif
}

INLINE LANE_INT key_of(floatexp2 delta) { return LANE(keys_of(fabs(delta.x) + fabs(delta.y)), 0); }

INLINE bool is_near(floatexp2 delta, floatexp2 other, real tolerance) {
  const floatexp2 gap = floatexp2_add(delta, (floatexp2){-other.x, -other.y, other.exponent});
  return gap.exponent <= delta.exponent &&
         norm_in(gap, delta.exponent) <= tolerance * tolerance * norm_in(delta, delta.exponent);
}

INLINE real fairly_close(real tolerance) { return fmin(tolerance * 4096, (real)0x1p-12f); }

// A copy of an orbit must make the orbit's own moves, or it could pass over the end of a period.
INLINE bool next_move_is_bla(const Reference* reference, const PerturbedState* pixel) {
  const bool is_fast = fits_fast_path(reference, pixel);
  if (HAS_SERIES && is_fast && size_of(pixel->delta) >= SIZE_OF_POWER(LONG_DELTA_EXPONENT)) return false;
  return bla_holds(reference, pixel, is_fast ? LEAST_PLAIN_LEVEL : 0);
}

// This moves a copy of the state on by `lag` steps twice, and returns the period of the cycle that attracts it, or 0.
// An orbit that spirals in comes back closest after several periods, so the period is the first fairly close return.
CPU_CALL long confirmed_period(const Params* params, PerturbedState pixel, floatexp2 dc, long lag) {
  Checkpoint start = {pixel.delta, pixel.steps, pixel.entry};
  const real tolerance = fairly_close(params->constants.cycle_tolerance);
  long period = lag;
  const int columns = MULTIPLIER_COLUMNS;
  const Dc fixed = {dc, floatexp_of(0)};
  real4 first[MULTIPLIER_COLUMNS], second[MULTIPLIER_COLUMNS] = {0};
#pragma unroll 1
  for (int round = 0; round < 2; ++round) {
    for (int column = 0; column < columns; ++column) {
      pixel.derivative[column] = floatexp2_scaled(unit_column(column).xy, 0);
      SET_PREVIOUS(&pixel, 1 + column, floatexp2_scaled(unit_column(column).zw, 0));
    }
    const long end = pixel.steps + lag;
#pragma unroll 1
    for (int move = 0; move < MOST_PERIOD_MOVES && pixel.steps < end; ++move) {
      floatexp2 z;
      if (!arrive(params, &pixel, &z)) return 0;
      const long taken = pixel.steps - start.steps;
      if (taken == 0) start = (Checkpoint){pixel.delta, pixel.steps, pixel.entry};
      if (pixel.entry == start.entry && taken > 0 && taken < period && is_near(pixel.delta, start.delta, tolerance))
        period = taken;
      if (next_move_is_bla(&params->reference, &pixel)) {
        apply_bla(&params->reference, &pixel, &fixed, columns, 0);
      } else {
        take_floatexp_step(&params->reference, &pixel, &fixed, columns);
      }
    }
    if (pixel.steps != end) return 0;
    for (int column = 0; column < columns; ++column) {
      first[column] = second[column];
      second[column] = (real4)(parts_in(pixel.derivative[column], 0), parts_in(PREVIOUS_OF(&pixel, 1 + column), 0));
    }
  }
  return multipliers_contract(first, second) ? period : 0;
}

// The result is the period if the orbit is periodic, or else 0. A second call changes nothing.
INLINE long watch_for_cycle(const Params* params, Orbit* orbit) {
  const PerturbedState* const pixel = &orbit->pixel;
  Checkpoint* const checkpoint = &orbit->checkpoint;
  if (pixel->entry == checkpoint->entry && pixel->steps > checkpoint->steps &&
      key_of(pixel->delta) == key_of(checkpoint->delta) &&
      is_near(pixel->delta, checkpoint->delta, params->constants.cycle_tolerance)) {
    const long period = confirmed_period(params, *pixel, orbit->dc.value, pixel->steps - checkpoint->steps);
    if (period > 0) return period;
    // Each checkpoint gets one attempt at confirming, which keeps false positives cheap.
    *checkpoint = (Checkpoint){floatexp2_scaled(0, 0), 0, 0};
  }
  if (orbit->moves >= orbit->checkpoint_due) {
    *checkpoint = (Checkpoint){pixel->delta, pixel->steps, pixel->entry};
    orbit->checkpoint_due = 1L << (64 - clz(orbit->moves));
  }
  return 0;
}
