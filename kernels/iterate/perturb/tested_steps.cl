// Tested steps serve where something happens within a block: before each step, a lane may escape or rebase. The masks
// in this file are loose.

// A GPU compares integers sooner than doubles. The value must not be negative, and a NaN gives either result.
INLINE ints is_below_power(reals value, int exponent) {
  return is_less(leading_bits(value), leading_bits((reals)power_of_two(exponent)));
}

typedef struct {
  Complexes from;  // This is z minus the point.
  reals norm;
  ints point;
} CriticalPoint;

INLINE void find_nearest(CriticalPoint* nearest, const Jet* delta, const Entries* here) {
#pragma unroll
  for (int point = 0; point < CRITICAL_POINTS; ++point) {
    const Complexes from = from_critical_point(delta, here, point);
    const reals norm = norm_of(from.x, from.y);
    const ints nearer = point == 0 ? (ints)MASK(true) : is_below(norm, nearest->norm);
    nearest->from = (Complexes){nearer ? from.x : nearest->from.x, nearer ? from.y : nearest->from.y};
    nearest->norm = nearer ? norm : nearest->norm;
    nearest->point = nearer ? (ints)point : nearest->point;
  }
}

// This is the test of rebase() in moves.cl.
INLINE ints must_rebase(const Jet* delta, const CriticalPoint* nearest) {
  if (!REBASES) return MASK(false);
  const reals norm = norm_of(delta->x, delta->y);
  // An orbit that has just rebased is exactly as far from its critical point as from the reference.
  const ints is_earlier = is_below(norm, nearest->norm) & is_below(nearest->norm, REBASING_NORM(norm));
  return DEGREE > 4 ? is_below(nearest->norm, norm) | is_earlier : is_below(nearest->norm, norm);
}

// The chosen lanes move to the origins with these numbers, and `here` follows.
INLINE void move_to_origins(const Reference* reference, int first_origin, ints chosen, ints number, ints* entry,
                            Entries* here) {
  if (PHASES * CRITICAL_POINTS == 1) {
    Entries first = {{0}};
    if (COLUMNS > 2 || !CRITICAL_AT_ZERO) read_entries(&first, reference, entry, first_origin, 0);
    *entry = chosen ? (ints)first_origin : *entry;
    for (int i = 0; i < COLUMNS; ++i) here->column[i] = chosen ? first.column[i] : here->column[i];
  } else {
    FOR_EACH_LANE_OF(lane, FULL_MASK(chosen)) {
      LANE_IN(LANE_INT, *entry, lane) = reference->origins[LANE_IN(LANE_INT, number, lane)];
    }
    read_entries(here, reference, entry, LANES == 1 ? LANE(*entry, 0) : -1, 0);
  }
}

// A special entry is not a number.
INLINE ints is_special(const Entries* here) { return UNLESS(is_within(absolute(here->column[0]), INFINITY)); }

typedef struct {
  Jet delta;
  ints entry, phase;
  ints going;
  int steps;
} TestedLanes;

INLINE void hand_back(const TestedLanes* tested, Lanes* lanes, ints marked, ints stop) {
  choose_jet(&lanes->delta, marked, &tested->delta);
  const ints steps = marked ? (ints)tested->steps : 0;
  count_moves(lanes, steps, steps);
  lanes->lap = marked ? (lanes->lap + lanes->entry - tested->entry) & LAP_BITS : lanes->lap;
  lanes->entry = marked ? tested->entry : lanes->entry;
  lanes->stop = marked ? stop : lanes->stop;
}

// The marked lanes of a vector leave the loop, and the result says whether that ends it. They hand their state back at
// once, since they go on stepping with the others.
INLINE bool leave(TestedLanes* tested, Lanes* lanes, ints marked, ints stop) {
  hand_back(tested, lanes, marked, stop);
  tested->going &= UNLESS(marked);
  return !ANY(tested->going);
}

// These two masks hold what the tests found before a step.
typedef struct {
  ints inside, arrived;
} Findings;

INLINE ints reason_to_leave(const Findings* found, const Entries* here) {
  const ints failure = is_special(here) ? (ints)WANTS_SLOW_PATH
                       : found->inside  ? (ints)REFUSED_MOVE
                                        : (ints)HAS_ESCAPED;
  return found->arrived ? (ints)NOT_STOPPED : failure;
}

// The result marks the lanes that may have more to do than step, if they are at the start of a block.
INLINE ints may_have_more_to_do(const Jet* delta, const Lanes* lanes) {
  const reals length = length_of_delta(delta);
  return is_below_power(length, LONG_DELTA_EXPONENT) | (CYCLES ? is_zero(keys_of(length) ^ lanes->checkpoint_key) : 0);
}

// The result marks the lanes at the start of a block that have taken enough steps, or may have more to do there. Lanes
// in different phases take turns, so a lane goes on for a while in the hope of ending in the first phase.
INLINE ints has_arrived(const TestedLanes* tested, const Lanes* lanes, ints due, int wanted) {
  const ints enough = least_of(due, PHASES > 1 && tested->phase != 0 ? (ints)(wanted + wanted / 2) : (ints)wanted);
  return is_zero(PLACE_IN_BLOCK(tested->entry)) & (ints)MASK(tested->steps > 0) &
         (is_less(enough, (ints)tested->steps + 1) | may_have_more_to_do(&tested->delta, lanes));
}

// The chosen lanes step until they stop, or until they reach the start of a block after `wanted` steps or more. They
// end at an earlier block if anything but steps may be due there. The result is the most steps that a lane took.
CPU_CALL int take_tested_steps(const Params* params, Lanes* lanes, const ints* chosen, int wanted, Meter* meter) {
  const Reference* const reference = &params->reference;
  const int first_origin = reference->origins[0];
  const ints due = least_of(lanes->steps_left, lanes->moves_left);
  int shared = shared_entry(&lanes->entry, *chosen);
  TestedLanes tested = {lanes->delta, lanes->entry, lanes->phase, *chosen};
  Jet* const delta = &tested.delta;
  const int least_enough = min(wanted, least_lane(*chosen ? due : (ints)INT_MAX));
  if (!ANY(*chosen)) return 0;
  Entries here;
  Findings found;
  bool is_refused = false;
  // A single lane leaves the loop at one place, and works out why afterwards. That keeps its steps short.
#pragma unroll 1
  while (true) {
    read_entries(&here, reference, &tested.entry, LANES == 1 ? LANE(tested.entry, 0) : shared, 0);
    CriticalPoint nearest;
    find_nearest(&nearest, delta, &here);
    found.inside =
        is_within(norm_of(here.column[0] + delta->x, here.column[1] + delta->y), params->constants.bailout_squared);
    const ints fails = UNLESS(found.inside) | is_below_power(nearest.norm, 2 * LEAST_PLAIN_EXPONENT);
    if (LANES == 1) {
      found.arrived = has_arrived(&tested, lanes, due, wanted);
      if (ANY(found.arrived | fails | (must_rebase(delta, &nearest) & (ints)reference->has_special_origin))) break;
    } else if (tested.steps >= least_enough || ANY(tested.going & (fails | may_have_more_to_do(delta, lanes)))) {
      // A vector rules most arrivals out with less work than it takes to find them.
      found.arrived = has_arrived(&tested, lanes, due, wanted);
      const ints leaves = STILL(tested.going) & (found.arrived | fails);
      if (ANY(leaves) && leave(&tested, lanes, leaves, reason_to_leave(&found, &here))) break;
    }

    const ints rebases = STILL(tested.going) & must_rebase(delta, &nearest);
    if (LANES > 1 && reference->has_special_origin) {
      if (ANY(rebases) && leave(&tested, lanes, rebases, REFUSED_MOVE)) break;
    } else if (ANY(rebases)) {
      delta->x = STILL(rebases) ? nearest.from.x : delta->x;
      delta->y = STILL(rebases) ? nearest.from.y : delta->y;
      const ints origin = tested.phase * CRITICAL_POINTS + nearest.point;
      move_to_origins(reference, first_origin, STILL(rebases), origin, &tested.entry, &here);
      shared = -1;
    }

    Jet next = *delta;
    const ints converged = step_lanes(params, &next, &here, lanes->dc, tested.phase);
    const ints refused = STILL(tested.going) & (converged | (MAY_OVERFLOW ? overflows(&next) : 0));
    is_refused = ANY(refused);
    if (is_refused && (LANES == 1 || leave(&tested, lanes, refused, REFUSED_MOVE))) break;
    *delta = next;
    tested.phase = next_phase(tested.phase);
    tested.entry += LANES == 1 ? 1 : FULL_MASK(tested.going) & 1;
    ++tested.steps;
    count_issued(meter, TESTED_LOOP, 1);
    shared += shared >= 0;
  }
  if (LANES == 1)
    hand_back(&tested, lanes, (ints)MASK(true), is_refused ? (ints)REFUSED_MOVE : reason_to_leave(&found, &here));
  return tested.steps;
}
