// In a tail, orbits at one entry take speculative blocks together, in reals, beside one replay. They go as far as the
// end of the stretch, where a BLA may hold again.

#if HAS_TAIL
// A step in a tail costs about this many steps of a quiet block.
#define TAIL_STEP_COST 4

// The result is the number of whole blocks before the stretch ends, or an end or a near-bailout entry comes.
INLINE int blocks_ahead(const Reference* reference, Entry entry) {
  Entry end = (entry | (STRETCH_STEPS - 1)) + 1;
  for (uint k = 0; k < reference->end_count; ++k) {
    if (reference->ends[k].x >= entry) end = min(end, reference->ends[k].x);
  }
  const uint near = near_bailout_from(reference->near_bailout, entry);
  if (near < reference->near_bailout.count) end = min(end, reference->near_bailout.entries[near]);
  return (end - entry) / BLOCK_STEPS;
}

INLINE bool fits_tail_steps(const Reference* reference, const PerturbedState* pixel) {
  return IS_IN_TAIL(pixel->entry) && pixel->entry % BLOCK_STEPS == 0 &&
         pixel->delta.exponent >= LEAST_LINEAR_EXPONENT && !bla_holds(reference, pixel, 0) &&
         blocks_ahead(reference, pixel->entry) > 0;
}

// The result is a loose mask of the lanes that may fail a test.
INLINE ints step_through_tail_block(const Params* params, Jet* delta, Complexes dc, Replay* replay, Entry entry) {
  ints fails = 0;
#pragma unroll 1
  for (int step = 0; step < BLOCK_STEPS; ++step) {
    replay_to(&params->reference.tail, replay, entry + step);
    Entries here;
    for (int i = 0; i < COLUMNS; ++i) here.column[i] = replay->column[i];
    fails |= may_fail_tests(params, delta, &here);
    fails |= step_lanes(params, delta, &here, dc, (ints)replay->phase);
    fails |= is_below_power(length_of_delta(delta), LEAST_LINEAR_EXPONENT);
  }
  return MAY_OVERFLOW ? fails | overflows(delta) : fails;
}

// Of the orbits that want tail steps, this takes those that are farthest behind. The result has a bit for each of them.
CPU_CALL uint take_tail_steps(const Params* params, Orbits* orbits, Meter* meter) {
  Entry entry = ULONG_MAX;
  FOR_EACH_LANE_IN_TURN(lane) {
    if (orbits->each[lane].tail_steps == TAIL_STEPS_WANTED) entry = min(entry, orbits->each[lane].pixel.entry);
  }
  if (entry == ULONG_MAX) return 0;
  Jet delta = {0}, tried;
  Complexes dc = {0};
  ints chosen = 0, blocks = 0;
  FOR_EACH_LANE_IN_TURN(lane) {
    const Orbit* const orbit = &orbits->each[lane];
    if (orbit->tail_steps != TAIL_STEPS_WANTED || orbit->pixel.entry != entry) continue;
    set_jet(&delta, &dc, lane, orbit, true);
    LANE_IN(LANE_INT, chosen, lane) = MASK(true);
  }

  const int most = blocks_ahead(&params->reference, entry);
  Replay replay = {0};
  ints going = chosen;
#pragma unroll 1
  for (int block = 0; block < most && ANY(going); ++block) {
    copy_jet(&tried, &delta);
    going &= FULL_MASK(UNLESS(step_through_tail_block(params, &tried, dc, &replay, entry + block * BLOCK_STEPS)));
    choose_jet(&delta, going, &tried);
    blocks += going & 1;
    count_issued(meter, TESTED_LOOP, BLOCK_STEPS);
  }

  FOR_EACH_LANE_OF(lane, chosen) {
    Orbit* const orbit = &orbits->each[lane];
    const int steps = LANE_IN(LANE_INT, blocks, lane) * BLOCK_STEPS;
    if (steps > 0) read_jet(&delta, lane, &orbit->pixel);
    orbit->pixel.entry += steps;
    orbit->pixel.steps += steps;
    orbit->moves += steps;
    orbit->budget -= steps * TAIL_STEP_COST;
    orbit->tail_steps = steps < most * BLOCK_STEPS ? TAIL_STEPS_REFUSED : NO_TAIL_STEPS;
  }
  return bits_of_lanes(chosen);
}
#endif
