// A block's steps run with no branch. A quiet block needs no tests at all. Any other is speculative: its tests are
// gathered on the way, and if one fails the block is dropped, so that tested steps can take its place.

// Non-negative numbers are ordered like these bits of them, though near ones may have the same.
INLINE ints leading_bits(reals value) {
#if LANES > 1
  return __builtin_astype(value, ints);
#elif DOUBLE_PRECISION
  return as_int2(value).y;
#else
  return as_int(value);
#endif
}

// The result is a loose mask of the lanes for which take_tested_steps() might do anything but step.
INLINE ints may_fail_tests(const Params* params, const Jet* delta, const Entries* here) {
  const ints z_norm = leading_bits(norm_of(here->column[0] + delta->x, here->column[1] + delta->y));
  const ints bailout = leading_bits((reals)params->constants.bailout_squared);
  // The sign bit is set only in some NaNs.
  ints fails =
      LANES == 1 ? CONVERT(ints, CONVERT(uints, z_norm) >= CONVERT(uints, bailout)) : (bailout - 1 - z_norm) | z_norm;
  const ints rebasing = leading_bits(REBASING_NORM(norm_of(delta->x, delta->y)));
#pragma unroll
  for (int point = 0; point < CRITICAL_POINTS; ++point) {
    const Complexes from = from_critical_point(delta, here, point);
    const ints norm = leading_bits(norm_of(from.x, from.y));
    fails |= (REBASES ? UNLESS(is_less(rebasing, norm)) : 0) | is_less(norm, leading_bits((reals)LEAST_PLAIN_NORM));
  }
  return fails;
}

// This steps through the block that lies `ahead` blocks after `entry`. The result is a loose mask of the lanes that may
// fail a test.
INLINE ints step_through_block(const Params* params, const Lanes* lanes, Jet* delta, const ints* entry, int shared,
                               uint ahead, const bool is_speculative) {
  const Complexes dc = lanes->dc;
  ints phase = PHASES > 1 ? (lanes->phase + (int)ahead * BLOCK_STEPS) % PHASES : 0, fails = 0;
  UNROLL_BY(UNROLLED_STEPS)
  for (int step = 0; step < BLOCK_STEPS; ++step) {
    Entries here;
    read_entries(&here, &params->reference, entry, shared, (long)ahead * BLOCK_STEPS + step);
    if (is_speculative) fails |= may_fail_tests(params, delta, &here);
    fails |= step_lanes(params, delta, &here, dc, phase);
    phase = next_phase(phase);
  }
  return MAY_OVERFLOW && is_speculative ? fails | overflows(delta) : fails;
}

// The chosen lanes are at the starts of blocks, and those marked `quiet` at quiet ones. They take blocks together until
// one of them may have something else to do, or some lane has seen `most` steps go by. `needs_tests` says whether the
// next block needs tested steps. The result is the number of steps.
CPU_CALL int take_blocks(const Params* params, Lanes* lanes, const ints* chosen, const ints* quiet, const ints* most,
                         bool* needs_tests, Meter* meter) {
  // The other lanes go along from the first entry, and what they compute is dropped.
  const ints entry = *chosen ? lanes->entry : 0;
  const int shared = shared_entry(&entry, *chosen);
  Jet delta = lanes->delta, tried;
  ints doubtful = *chosen & !*quiet, failed;
  int blocks = 0;
#pragma unroll 1
  for (;; ++blocks, delta = tried) {
    Blocks next;
    read_blocks(&next, &params->reference, &entry, shared, blocks + 1);
    tried = delta;
    if (any_lane(doubtful)) {
      failed = doubtful & step_through_block(params, lanes, &tried, &entry, shared, blocks, true);
      count_issued(meter, SPECULATIVE_LOOP, BLOCK_STEPS);
    } else {
      failed = step_through_block(params, lanes, &tried, &entry, shared, blocks, false);
      count_issued(meter, QUIET_LOOP, BLOCK_STEPS);
    }
    const ints size = sizes_of(length_of_delta(&tried));
    doubtful = *chosen & (size >= next.quiet_size);
    const ints has_more_to_do = *chosen & ((size < next.least_size) | (size < next.bla_size));
    if (any_lane(failed | has_more_to_do | (*most <= (blocks + 1) * BLOCK_STEPS))) break;
  }
  *needs_tests = any_lane(failed);
  if (!*needs_tests) ++blocks, delta = tried;
  choose_jet(&lanes->delta, *chosen, &delta);
  const ints steps = *chosen ? (ints)(blocks * BLOCK_STEPS) : 0;
  count_moves(lanes, steps, steps);
  return blocks * BLOCK_STEPS;
}
