// The fast path applies BLAs, takes steps and rebases in reals, in all lanes at once. What a lane does depends on its
// own state alone, so the lanes beside it change only when it moves.

#if !defined(TESTS_EVERY_STEP)
#error "TESTS_EVERY_STEP: 1 to take no blocks, so that a step costs the same beside any other lanes"
#endif

// A BLA in reals and a tested step cost about this many steps of a block.
#define BLA_COST (HAS_SERIES ? 32 : 16)
#define TESTED_COST 2
// A lane that has skipped more steps than this past another does not wait for it.
#define LONGEST_WAIT 256
// Where a warp cannot vote, a lane that leaves a run of blocks waits for the others, and this bounds the wait.
#define MOST_STEPS_IN_BLOCKS (SEES_LOCKSTEP ? INT_MAX : 4 * BLOCK_STEPS)
// Among chaotic orbits some lane rebases in nearly every block. So each time that speculation fails within
// FEW_BLOCK_STEPS, the tested steps that follow it double, up to MOST_TESTED_STEPS. A longer run of
// blocks or a BLA starts them afresh.
#define FEW_BLOCK_STEPS (2 * BLOCK_STEPS)
#define MOST_TESTED_STEPS 256

// A pace decides when lanes move, and never how.
typedef struct {
  int budget;        // This much of the pass is left, in steps of a quiet block.
  bool may_wait;     // Some lane may have skipped past another. It is costly to look.
  int tested_steps;  // So many steps are tested when speculation next fails.
} Pace;

INLINE Complexes image_in_reals(real4 map, Complexes a, Complexes added) {
  return (Complexes){fused(map.x, a.x, fused(map.y, a.y, added.x)), fused(map.z, a.x, fused(map.w, a.y, added.y))};
}

// This applies the longest valid BLA to one of the chosen lanes, and to all others that need the same one. Those are
// then no longer chosen.
CPU_CALL void apply_bla_in_reals(const Params* params, Lanes* lanes, const ints* size, ints* chosen) {
  const Reference* const reference = &params->reference;
  const int lane = first_lane_in(bits_of_lanes(*chosen));
  const int entry = LANE_IN(LANE_INT, lanes->entry, lane);
  int longer_size;
  const Tree tree = tree_at(reference, FIRST_ENTRY);
  const int level = longest_bla_level(tree, entry, LANE_IN(const LANE_INT, *size, lane), 0, &longer_size);
  global const Bla* const bla = bla_at(tree, entry, level);
  const ints alike = STILL(*chosen && lanes->entry == entry && *size < bla->size && *size >= longer_size);
  *chosen = STILL(*chosen) && !alike;

  const real4 a = MATRIX_IN(bla->a) * power_of_two(bla->a_exponent);
  const real4 b = JULIA ? 0 : MATRIX_IN(bla->b) * power_of_two(bla->b_exponent + reference->exponent);
  Jet next = lanes->delta;
  const Complexes zero = {(reals)0, (reals)0};
  const Complexes delta = image_in_reals(a, (Complexes){next.x, next.y}, image_in_reals(b, lanes->offset, zero));
  next.x = delta.x;
  next.y = delta.y;
#if DERIVATIVES
  for (int axis = 0; axis < DERIVATIVES; ++axis) {
    const Complexes seed = {(reals)(axis == 0 ? b.x : b.y), (reals)(axis == 0 ? b.z : b.w)};
    const Complexes derivative = image_in_reals(a, (Complexes){next.dx[axis], next.dy[axis]}, seed);
    next.dx[axis] = derivative.x;
    next.dy[axis] = derivative.y;
  }
#endif
  const ints needs_series = alike && *size >= bla->linear_size;
  if (HAS_SERIES && ANY(needs_series)) {
    Jet summed;
    copy_jet(&summed, &next);
    add_series(&summed, series_at(tree, entry, level), lanes->offset);
    choose_jet(&next, STILL(needs_series), &summed);
  }
#if OBSERVES_STEPS
  observe_summary(&params->constants.statistics, next.observed, bla->summary,
                  c_beside_reference(&params->constants, lanes->dc));
#endif
  // Under a huge bailout, a series can serve a BLA whose A is too large for a float.
  const ints is_in_range = MASK(DOUBLE_PRECISION || !HAS_SERIES || bla->a_exponent < EXPONENT_BIAS - 1);
  const ints moves = alike && is_in_range && length_of_delta(&next) >= power_of_two(LEAST_LINEAR_EXPONENT);
  lanes->stop = alike && !moves ? (ints)REFUSED_MOVE : lanes->stop;
  choose_jet(&lanes->delta, moves, &next);
  count_moves(lanes, moves & 1, moves ? (ints)(BLA_STEPS << level) : 0);
}

// Lanes at one entry share its load, and meet the blocks that need tests together. BLAs of unequal lengths would part
// them for good, so a lane waits for those in its lap that are a little behind. The result is the steps to wait, or 0.
INLINE ints steps_to_wait(const Lanes* lanes, ints active) {
  ints least_lead = LONGEST_WAIT + 1;
  for (uint left = ballot(active); left != 0;) {
    const int lane = first_lane_in(left);
    const ints lead = lanes->entry - broadcast(&lanes->entry, lane);
    const ints in_lap = lanes->lap == broadcast(&lanes->lap, lane);
    least_lead = in_lap & (lead > 0) ? least_of(least_lead, lead) : least_lead;
    left &= ~(ballot(lead == 0) | 1U << lane);
  }
  return least_lead <= LONGEST_WAIT ? least_lead : 0;
}

// The result is the number of steps after which move_lanes() must look at a lane again.
INLINE ints steps_unwatched(const Lanes* lanes) {
  const ints steps = least_of(lanes->steps_left, lanes->moves_left);
  const ints to_checkpoint = lanes->checkpoint_entry - lanes->entry;
  return CYCLES && to_checkpoint > 0 ? least_of(steps, to_checkpoint) : steps;
}

// This applies BLAs while any hold, and then takes steps, unless some lane in lockstep stops first.
INLINE void move_lanes(const Params* params, Lanes* lanes, Pace* pace, Meter* meter) {
  const ints active = STILL(lanes->active);
  Blocks blocks;
  ints size, aligned;
#pragma unroll 1
  while (true) {
    read_blocks(&blocks, &params->reference, &lanes->entry, shared_entry(&lanes->entry, active), 0);
    const reals length = length_of_delta(&lanes->delta);
    size = sizes_of(length);
    ints leaves = !FITS_FAST_PATH(blocks, lanes->entry, size) | (lanes->steps_left <= 0) | (lanes->moves_left <= 0) |
                  (ints)MASK(pace->budget <= 0);
    leaves |= lanes->has_moved & FULL_MASK(resembles_checkpoint(lanes, lanes->entry, length));
    lanes->stop = leaves & active & (lanes->stop == NOT_STOPPED) ? (ints)WANTS_SLOW_PATH : lanes->stop;
    if (any_lane(lanes->stop != NOT_STOPPED)) return;
    aligned = PLACE_IN_BLOCK(lanes->entry) == 0;
    ints skips = active & aligned & MAY_SKIP(blocks, size);
    if (!any_lane(skips)) break;
    lanes->has_moved |= skips;
    pace->budget -= BLA_COST;
    pace->may_wait = true;
    pace->tested_steps = 1;
    for (; ANY(skips); count_issued(meter, BLA_LOOP, 1)) apply_bla_in_reals(params, lanes, &size, &skips);
  }

  ints wait = 0;
  if (any_lane((ints)MASK(pace->may_wait))) {
    wait = steps_to_wait(lanes, active);
    pace->may_wait = ANY(wait > 0);
  }
  const ints ready = active & (wait == 0);
  // Lanes within a block first catch up alone.
  bool needs_tests = any_lane(ready & !aligned);
  const ints chosen = needs_tests ? ready & !aligned : ready;
  lanes->has_moved |= chosen;
  int wanted = 1;
  if (!needs_tests && !TESTS_EVERY_STEP) {
    const ints quiet = size < blocks.quiet_size;
    const ints own = chosen ? steps_unwatched(lanes) : active ? wait : (ints)INT_MAX;
    const ints most = least_of(own, (ints)min(pace->budget, MOST_STEPS_IN_BLOCKS));
    const int steps = take_blocks(params, lanes, &chosen, &quiet, &most, &needs_tests, meter);
    pace->budget -= steps;
    if (steps >= FEW_BLOCK_STEPS) pace->tested_steps = 1;
    if (!needs_tests) return;
    wanted = pace->tested_steps;
    if (steps < FEW_BLOCK_STEPS) pace->tested_steps = min(2 * wanted + BLOCK_STEPS, MOST_TESTED_STEPS);
  }
  const int steps = take_tested_steps(params, lanes, &chosen, wanted, meter);
  pace->budget -= TESTED_COST * max(steps, BLOCK_STEPS);
}
