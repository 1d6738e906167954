// The fast path keeps its orbits in these lanes, and reads the reference for all of them at once.

// A lane stops for one of these reasons. A refused move is one that would leave a real's range, or converge.
enum { NOT_STOPPED, WANTS_SLOW_PATH, REFUSED_MOVE, HAS_ESCAPED };

#define LAP_BITS 0x3fffffff

// An idle lane is not `active`.
typedef struct {
  Jet delta;
  Complexes dc;
  Complexes offset;  // This is dc in units of 2^exponent, where it cannot underflow.
  ints entry, phase;
  ints lap;  // These are the low bits of the steps minus the entry, which change only when the orbit jumps.
  ints steps_left, moves_left;  // The lane wants the slow path when either has run out.
  ints checkpoint_entry, checkpoint_key;
  ints has_moved;  // The slow path has not seen this state.
  ints active, stop;
} Lanes;

// Neighboring pixels share an entry for many steps, and then a vector need not gather. The result is the entry of all
// the chosen lanes, or -1 if they differ. A vector must have one that is chosen.
INLINE int shared_entry(const ints* entries, ints chosen) {
  const LANE_INT entry = LANE_IN(const LANE_INT, *entries, first_lane_in(bits_of_lanes(chosen)));
  return ANY(chosen && *entries != entry) ? -1 : entry;
}

typedef struct {
  reals column[COLUMNS];
} Entries;

// This reads the entries `ahead` steps after the lanes' own.
INLINE void read_entries(Entries* entries, const Reference* reference, const ints* entry, int shared, long ahead) {
  global const real2* const all = (global const real2*)reference->entries + ahead * (ENTRY_REALS / 2);
  if (LANES == 1 || shared >= 0) {
    global const real2* const pairs = all + (ulong)(uint)shared * (ENTRY_REALS / 2);
#pragma unroll
    for (int i = 0; i < COLUMNS; ++i) entries->column[i] = i % 2 == 0 ? pairs[i / 2].x : pairs[i / 2].y;
    return;
  }
  FOR_EACH_LANE(lane) {
    global const real2* const pairs = all + (ulong)LANE_IN(const LANE_INT, *entry, lane) * (ENTRY_REALS / 2);
#pragma unroll
    for (int i = 0; i < COLUMNS; ++i) LANE(entries->column[i], lane) = i % 2 == 0 ? pairs[i / 2].x : pairs[i / 2].y;
  }
}

typedef struct {
  ints bla_size, quiet_size, least_size, special;
} Blocks;

// This reads the blocks `ahead` blocks after the lanes' own.
INLINE void read_blocks(Blocks* blocks, const Reference* reference, const ints* entry, int shared, uint ahead) {
  global const int4* const all = (global const int4*)reference->blocks + ahead;
  if (LANES == 1 || shared >= 0) {
    const int4 block = all[BLOCK_OF((uint)shared)];
    *blocks = (Blocks){(ints)block.x, (ints)block.y, (ints)block.z, (ints)block.w};
    return;
  }
  FOR_EACH_LANE_IN_TURN(lane) {
    const int4 block = all[BLOCK_OF((uint)LANE_IN(const LANE_INT, *entry, lane))];
    LANE_IN(LANE_INT, blocks->bla_size, lane) = block.x;
    LANE_IN(LANE_INT, blocks->quiet_size, lane) = block.y;
    LANE_IN(LANE_INT, blocks->least_size, lane) = block.z;
    LANE_IN(LANE_INT, blocks->special, lane) = block.w;
  }
}

// This is size_from() for lengths that are reals.
INLINE ints sizes_of(reals length) {
#if LANES > 1
  return (__builtin_astype(length, ints) >> (MANTISSA_BITS - 4)) - SIZE_OF_POWER(EXPONENT_BIAS);
#else
  return size_from(length, 0);
#endif
}

// Lengths are measured as |x| + |y|, which cannot underflow.
INLINE reals length_of_delta(const Jet* delta) { return absolute(delta->x) + absolute(delta->y); }

// These give loose masks, as is_within() does. The numbers must not be negative, except in is_less().
INLINE ints is_less(ints a, ints b) { return LANES == 1 ? a < b : a - b; }
INLINE ints is_zero(ints a) { return LANES == 1 ? a == 0 : a - 1; }
INLINE ints is_below(reals a, reals b) {
#if LANES == 1
  return a < b;
#else
  return __builtin_astype(a, ints) - __builtin_astype(b, ints);
#endif
}
INLINE ints overflows(const Jet* delta) {
  return UNLESS(is_within(norm_of(delta->x, delta->y), power_of_two(2 * OVERFLOWING_EXPONENT)));
}

INLINE Complexes from_critical_point(const Jet* delta, const Entries* here, int point) {
  return (Complexes){here->column[CRITICAL_COLUMN(point)] + delta->x,
                     here->column[CRITICAL_COLUMN(point) + 1] + delta->y};
}

INLINE ints least_of(ints a, ints b) { return a < b ? a : b; }

INLINE int least_lane(ints values) {
  LANE_INT least = INT_MAX;
  FOR_EACH_LANE(lane) least = min(least, LANE(values, lane));
  return least;
}

// The result is a loose mask.
INLINE ints resembles_checkpoint(const Lanes* lanes, ints entry, reals length) {
  return CYCLES ? is_zero((entry ^ lanes->checkpoint_entry) | (keys_of(length) ^ lanes->checkpoint_key)) : 0;
}

INLINE void count_moves(Lanes* lanes, ints moves, ints steps) {
  lanes->entry += steps;
  lanes->steps_left -= steps;
  lanes->moves_left -= moves;
  if (PHASES > 1) lanes->phase = (lanes->phase + steps) % PHASES;
}

// The result marks the lanes that have converged.
INLINE ints step_lanes(const Params* params, Jet* delta, const Entries* here, Complexes dc, ints phase) {
  ints converged = MASK(false);
#if OBSERVES_STEPS
  observe(&params->constants.statistics, delta->observed,
          (Complexes){here->column[0] + delta->x, here->column[1] + delta->y},
          c_beside_reference(&params->constants, dc));
#endif
#pragma unroll
  for (int each = 0; each < PHASES; ++each) {
    if (PHASES > 1 && !ANY(phase == each)) continue;
    Jet next = *delta;
    const Complexes previous = PREVIOUS(delta, 0);
    FOR_EACH_PREVIOUS(k, next.previous[k] = k > 0 || USES_PREVIOUS ? part_of(delta, k)
                                                                   : ((Complexes){here->column[0] + delta->x,
                                                                                  here->column[1] + delta->y}));
#if DERIVATIVES
    const real seed = JULIA ? 0 : params->constants.scale;
    for (int axis = 0; axis < DERIVATIVES; ++axis) {
      perturb_tangent(each, here->column, next.x, next.y, dc.x, dc.y, previous.x, previous.y, &next.dx[axis],
                      &next.dy[axis], axis == 0 ? seed : 0, axis == 1 ? seed : 0, PREVIOUS(delta, 1 + axis).x,
                      PREVIOUS(delta, 1 + axis).y);
    }
#endif
    reals excess;
    perturb_step(each, here->column, &next.x, &next.y, dc.x, dc.y, previous.x, previous.y, &excess);
    if (CONVERGES) converged |= phase == each && excess < 0;
    choose_jet(delta, PHASES > 1 ? STILL(phase == each) : (ints)MASK(true), &next);
  }
  return converged;
}

INLINE ints next_phase(ints phase) { return PHASES == 1 ? (ints)0 : phase == PHASES - 1 ? (ints)0 : phase + 1; }

INLINE void set_parts(reals* x, reals* y, int lane, real2 parts) {
  LANE_IN(real, *x, lane) = parts.x;
  LANE_IN(real, *y, lane) = parts.y;
}

INLINE floatexp2 parts_of_lane(const reals* x, const reals* y, int lane) {
  return floatexp2_scaled((real2)(LANE_IN(const real, *x, lane), LANE_IN(const real, *y, lane)), 0);
}

// These two convert between one orbit and a lane of reals. An orbit that is not `active` gives zeros.
INLINE void set_jet(Jet* delta, Complexes* dc, int lane, const Orbit* orbit, bool active) {
  const PerturbedState* const pixel = &orbit->pixel;
  set_parts(&delta->x, &delta->y, lane, active ? parts_in(pixel->delta, 0) : 0);
  set_parts(&dc->x, &dc->y, lane, active ? parts_in(orbit->dc.value, 0) : 0);
#if DERIVATIVES
  for (int axis = 0; axis < DERIVATIVES; ++axis)
    set_parts(&delta->dx[axis], &delta->dy[axis], lane, active ? parts_in(pixel->derivative[axis], 0) : 0);
#endif
  FOR_EACH_PREVIOUS(
      k, set_parts(&delta->previous[k].x, &delta->previous[k].y, lane, active ? parts_in(pixel->previous[k], 0) : 0));
  FOR_EACH_OBSERVED(k, LANE_IN(real, delta->observed[k], lane) = pixel->observed[k]);
}

INLINE void read_jet(const Jet* delta, int lane, PerturbedState* pixel) {
  pixel->delta = parts_of_lane(&delta->x, &delta->y, lane);
#if DERIVATIVES
  for (int axis = 0; axis < DERIVATIVES; ++axis)
    pixel->derivative[axis] = parts_of_lane(&delta->dx[axis], &delta->dy[axis], lane);
#endif
  FOR_EACH_PREVIOUS(k, pixel->previous[k] = parts_of_lane(&delta->previous[k].x, &delta->previous[k].y, lane));
  FOR_EACH_OBSERVED(k, pixel->observed[k] = LANE_IN(const real, delta->observed[k], lane));
}
