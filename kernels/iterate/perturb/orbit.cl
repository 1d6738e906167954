// Perturbation iterates only the difference δz = z − Z between a pixel's orbit and a reference orbit Z, which the host
// computes in high precision. With δc = c − C, the step z → z² + c becomes δz → (2Z + δz)·δz + δc. The host derives
// such a perturb_step() from the formula. The code calls δz `delta` and δc `dc`, and an entry is one Z (reference.cl).
//
// - Rebasing. When z is nearer to a critical point than to Z, δz becomes z minus that point, and the pixel follows that
//   point's reference from its start. This prevents glitches. At the end of a reference the pixel goes on at another
//   entry, and adds the gap between the two to δz (moves.cl).
// - Floatexp. At depth δz underflows a real, so it carries an exponent of its own (floatexp.cl, floatexp_vector.cl).
// - BLA. While |δz| is within a validity radius, many steps together are the bilinear approximation δz → A·δz + B·δc.
//   They form a binary tree over 8, 16, 32, ... steps (tables/bla.cl), and moves.cl applies the longest that is valid.
// - Series. For z² + c a BLA also has the next terms of its Taylor series, and then holds for a δz of up to 2^-12, or
//   2/7 of Z if that is less (series.cl, tables/series.cl).
// - The approximation transform. Beside a minibrot of z² + c, a whole period is one step of direct iteration in the
//   minibrot's own coordinates. An orbit starts with as many of those as hold (transform.cl).
// - Near-bailout entries. Where Z lies almost on the bailout circle, Z + δz rounds too coarsely for the escape test. So
//   (Z + z)·δz, a dot product, is compared with a margin bailout² − |Z|² that the host has computed (moves.cl).
// - Tails. Past its first millions of entries, a reference is kept as waypoints, and its BLAs are long (tail.cl).
//   Between those, orbits take blocks of steps beside a replay (tail_steps.cl).
// - zprev has a delta of its own. Its orbits take no BLAs and no quiet blocks, and move to an origin only at an end.
// - Convergence. A step also tells whether it has converged, and the slow path takes that step. No block is quiet.
// - Statistics observe Z + δz at each step, and a summary of the reference for each BLA (statistics/summary.cl).
// - Cycles. Brent's method compares the entry and δz with a checkpoint. After a match, the derivative over two periods
//   must show that the cycle attracts (cycles.cl).
//
// A move is a step, a BLA or a transformed period. The fast path (fast_path.cl) moves all lanes at once, in reals. From
// the start of a block of entries it applies a BLA if one holds, and else takes the block's steps (block_steps.cl). A
// block is quiet, and needs no test, if δz is within a radius that rules out an escape and a rebase (tables/blocks.cl).
// Where something does happen, each step is tested (tested_steps.cl). A lane leaves the fast path for a tiny δz, a z
// very near a critical point, a near-bailout entry, an end, a tail or a checkpoint. The slow path (advance.cl) then
// moves it alone, in floatexp. Between passes, orbits at one entry are brought together (regroup.cl).
//
// The kernels of tables/ run once for a view, and are a program of their own.
//
// This file holds the state of perturbed orbits, and starts, stores and resumes them. A running orbit stores δz in the
// fields of z. A finished one stores z itself, as direct iteration does.

INLINE long steps_past_count(Constants constants, State state, uint index) {
  return FIELD(state, long, FIELD_CROSSED, index);
}

#define FIRST_CHECKPOINT_MOVES 512

// A periodic orbit comes back to this earlier state. Entry 0 means that there is no checkpoint.
typedef struct {
  floatexp2 delta;
  long steps;
  Entry entry;
#if !HAS_TAIL
  uint unused;
#endif
} Checkpoint;

enum { NO_TAIL_STEPS, TAIL_STEPS_WANTED, TAIL_STEPS_REFUSED };

typedef struct {
  PerturbedState pixel;
  Dc dc;
  Checkpoint checkpoint;
  long moves;           // A step counts as one move, and so does a BLA of any length.
  long checkpoint_due;  // The checkpoint is renewed after this many moves.
  int status;
  int budget;  // The slow path has left this much of the pass, in fast-path steps.
#if HAS_TAIL
  int tail_steps;
  int unused;
#endif
} Orbit;

typedef struct {
  Orbit each[LANES];
  ints status;
} Orbits;

INLINE floatexp2 load_floatexp2(State state, int field, uint index, int exponent) {
  return (floatexp2){FIELD(state, real, field, index), FIELD(state, real, field + 1, index), exponent};
}

INLINE void store_parts(real2 parts, State state, int field, uint index) {
  FIELD(state, real, field, index) = parts.x;
  FIELD(state, real, field + 1, index) = parts.y;
}

INLINE void start_orbit(Orbit* orbit, const Params* params, real2 offset) {
  const floatexp unit = floatexp_scaled(1, params->reference.exponent);
  orbit->pixel.delta = floatexp2_scaled(offset, unit.exponent);
  for (int column = 0; column < 2; ++column) orbit->pixel.derivative[column] = along_axis(unit, column);
  FOR_EACH_PREVIOUS(k, orbit->pixel.previous[k] = floatexp2_scaled(0, 0));
#if OBSERVES_STEPS
  start_observing_alone(orbit->pixel.observed);
#endif
  orbit->pixel.steps = 0;
  orbit->pixel.crossed = -1;
  orbit->pixel.entry = FIRST_ENTRY;
  orbit->dc.value = JULIA ? floatexp2_scaled(0, 0) : orbit->pixel.delta;
  orbit->dc.seed = JULIA ? floatexp_of(0) : unit;
  orbit->checkpoint = (Checkpoint){floatexp2_scaled(0, 0), 0, 0};
  orbit->moves = 0;
  orbit->checkpoint_due = CYCLES ? FIRST_CHECKPOINT_MOVES : LONG_MAX;
}

// This turns the delta of the point into that of the formula's start.
INLINE void apply_start(PerturbedState* pixel, const Reference* reference) {
#if HAS_START
  floatexp column[START_COLUMNS + 1];
  for (int i = 0; i < START_COLUMNS; ++i) column[i] = reference->start_columns[i];
  const floatexp zero = floatexp_of(0), dcx = x_of(pixel->delta), dcy = y_of(pixel->delta);
  floatexp x = zero, y = zero;
  for (int axis = 0; axis < DERIVATIVES; ++axis) {
    const floatexp2 seed = pixel->derivative[axis];
    perturb_start_tangent_floatexp(0, column, zero, zero, dcx, dcy, zero, zero, &x, &y, x_of(seed), y_of(seed), zero,
                                   zero);
    pixel->derivative[axis] = floatexp2_of(x, y);
  }
  floatexp unused;
  perturb_start_floatexp(0, column, &x, &y, dcx, dcy, zero, zero, &unused);
  pixel->delta = floatexp2_of(x, y);
#endif
}

INLINE void resume_orbit(Orbit* orbit, State state, uint index) {
  const int2 place = FIELD(state, int2, FIELD_PLACE, index);
  orbit->pixel.delta = load_floatexp2(state, FIELD_X, index, place.x);
  const uint2 high_entries = HAS_TAIL ? FIELD(state, uint2, FIELD_HIGH_ENTRIES, index) : 0;
  orbit->pixel.entry = upsample(high_entries.x, (uint)place.y);
  FOR_EACH_OBSERVED(k, orbit->pixel.observed[k] = FIELD(state, real, FIELD_OBSERVED + k, index));
  orbit->pixel.steps = steps_at(state, index);
  orbit->pixel.crossed = FIELD(state, long, FIELD_CROSSED, index);
  orbit->moves = FIELD(state, ulong, FIELD_MOVES, index) >> STATUS_BITS;
  for (int column = 0; column < DERIVATIVES; ++column) {
    const int2 exponents = FIELD(state, int2, FIELD_DERIVATIVE_EXPONENTS, index);
    orbit->pixel.derivative[column] =
        load_floatexp2(state, FIELD_DERIVATIVES + 2 * column, index, column == 0 ? exponents.x : exponents.y);
  }
  FOR_EACH_PREVIOUS(k,
                    orbit->pixel.previous[k] = load_floatexp2(state, FIELD_PREVIOUS + 2 * k, index,
                                                              FIELD(state, int, FIELD_PREVIOUS_EXPONENTS + k, index)));
  if (!CYCLES) return;
  const int2 checkpoint = FIELD(state, int2, FIELD_CHECKPOINT_PLACE, index);
  orbit->checkpoint =
      (Checkpoint){load_floatexp2(state, FIELD_CHECKPOINT_X, index, checkpoint.x),
                   FIELD(state, long, FIELD_CHECKPOINT_STEPS, index), upsample(high_entries.y, (uint)checkpoint.y)};
  orbit->checkpoint_due = FIELD(state, long, FIELD_CHECKPOINT_DUE, index);
}

INLINE void store_orbit(const Orbit* orbit, State state, uint index) {
  const PerturbedState* const pixel = &orbit->pixel;
  const bool crossed = orbit->status != RUNNING && pixel->crossed >= 0;
  // An interior orbit whose cycle is still to be measured is stored as if it were running.
  const bool running = orbit->status == RUNNING || (MEASURES_CYCLES && !crossed && orbit->status != ESCAPED);
  const long count = crossed ? pixel->crossed : pixel->steps;
  state.words[index] = progress_word(count, crossed ? ESCAPED : orbit->status);
  FIELD(state, long, FIELD_CROSSED, index) = running ? pixel->crossed : pixel->steps - count;
  FIELD(state, ulong, FIELD_MOVES, index) = progress_word(orbit->moves, orbit->status);
  store_parts(parts_in(pixel->delta, running ? pixel->delta.exponent : 0), state, FIELD_X, index);
  for (int column = 0; column < DERIVATIVES; ++column) {
    const floatexp2 derivative = pixel->derivative[column];
    store_parts(parts_in(derivative, running ? derivative.exponent : 0), state, FIELD_DERIVATIVES + 2 * column, index);
  }
  FOR_EACH_OBSERVED(k, FIELD(state, real, FIELD_OBSERVED + k, index) = pixel->observed[k]);
  FOR_EACH_PREVIOUS(k, store_parts(parts_in(pixel->previous[k], running ? pixel->previous[k].exponent : 0), state,
                                   FIELD_PREVIOUS + 2 * k, index));
  if (!running) return;
  FOR_EACH_PREVIOUS(k, FIELD(state, int, FIELD_PREVIOUS_EXPONENTS + k, index) = pixel->previous[k].exponent);
  FIELD(state, int2, FIELD_PLACE, index) = (int2)(pixel->delta.exponent, pixel->entry);
  if (HAS_TAIL)
    FIELD(state, uint2, FIELD_HIGH_ENTRIES, index) =
        (uint2)((ulong)pixel->entry >> 32, (ulong)orbit->checkpoint.entry >> 32);
  if (DERIVATIVES > 0)
    FIELD(state, int2, FIELD_DERIVATIVE_EXPONENTS, index) =
        (int2)(pixel->derivative[0].exponent, pixel->derivative[1].exponent);
  if (!CYCLES) return;
  store_parts((real2)(orbit->checkpoint.delta.x, orbit->checkpoint.delta.y), state, FIELD_CHECKPOINT_X, index);
  FIELD(state, int2, FIELD_CHECKPOINT_PLACE, index) = (int2)(orbit->checkpoint.delta.exponent, orbit->checkpoint.entry);
  FIELD(state, long, FIELD_CHECKPOINT_STEPS, index) = orbit->checkpoint.steps;
  FIELD(state, long, FIELD_CHECKPOINT_DUE, index) = orbit->checkpoint_due;
}

INLINE void load_orbits(Orbits* orbits, const Params* params, Pass pass, const Places* places, ints used, State state) {
  const RealsByLane x = {places->offset.x}, y = {places->offset.y};
  const UintsByLane index = {places->index};
  const IntsByLane is_used = {used};
  FOR_EACH_LANE_IN_TURN(lane) {
    Orbit* const orbit = &orbits->each[lane];
    start_orbit(orbit, params, (real2)(x.lane[lane], y.lane[lane]));
    orbit->status = is_used.lane[lane] ? RUNNING : AT_LIMIT;
    orbit->budget = pass.steps;
#if HAS_TAIL
    orbit->tail_steps = NO_TAIL_STEPS;
#endif
    if (pass.done == 0) apply_start(&orbit->pixel, &params->reference);
    if (pass.done > 0 && is_used.lane[lane]) resume_orbit(orbit, state, index.lane[lane]);
  }
}

INLINE void store_orbits(const Orbits* orbits, Pass pass, uints indices, ints chosen, State state) {
  const UintsByLane index = {indices};
  const IntsByLane is_chosen = {chosen};
  FOR_EACH_LANE_IN_TURN(lane) {
    if (is_chosen.lane[lane]) store_orbit(&orbits->each[lane], state, index.lane[lane]);
  }
}
