// Turns the state of finished orbits into escape records.

// As `Record` in core/render/escapes.hpp.
enum { COUNTS, DETAILS, ISSUED_STEPS, DETAILS_AND_ANGLES };

#define MOST_EXTRA_STEPS 64

// Takes escaped orbits far out, where their growth is regular, and returns how many steps that took.
INLINE ints fly_out(Constants constants, Jet* z, Points c, ints phase, ints going) {
  ints taken = 0;
#pragma unroll 1
  for (int step = 0; step < (GROWS_REGULARLY ? MOST_EXTRA_STEPS + PHASES - 1 : 0); ++step) {
    going = going && norm_of(z->x, z->y) < constants.far_squared;
    if (!ANY(going)) break;
    Jet next = *z;
    step_jet(step % PHASES, &next, c, constants.scale);
    const ints due = going && phase <= step;
    choose_jet(z, due, &next);
    taken = due ? taken + 1 : taken;
  }
  return taken;
}

// Far out, each step multiplies log |z| by its degree, so the logarithm of that falls evenly with the count. It has no
// branch, so that a CPU's compiler can take the lanes together.
INLINE float fraction_of(Constants constants, real norm, int phase, int extra_steps) {
  if (!GROWS_REGULARLY)
    return norm < INFINITY ? 1 / (1 + log2_of_real(norm) - log2_of_real(constants.bailout_squared)) : 0;
  const float2 growth = growth_at_phase[(phase + extra_steps) % PHASES];
  const float height = log2_of_real(norm) + growth.x;
  const float fraction =
      extra_steps + 1 + (growth.y + 1 - quick_log2(height > 0x1p-20f ? height : 0x1p-20f)) * STEPS_A_DOUBLING;
  // Under a small bailout, an orbit that counts as escaped may never leave.
  return (norm >= constants.far_squared) & (norm < INFINITY) ? fraction : 0;
}

#if SLOPES
// The distance to the set is about |z| log |z| over the gradient of |z|, here by the pixel's column and height.
INLINE void add_distance(Escape* escape, Grid grid, const Jet* z, int lane) {
  const real2 at = (real2)(LANE(z->x, lane), LANE(z->y, lane));
  const real4 slope = matrix_of((real2)(LANE(z->dx[0], lane), LANE(z->dy[0], lane)),
                                (real2)(LANE(z->dx[SLOPES - 1], lane), LANE(z->dy[SLOPES - 1], lane)));
  const real norm = fma(at.x, at.x, at.y * at.y);
  const real2 by_offset = at.x / norm * slope.xy + at.y / norm * slope.zw;
  const real2 gradient = by_offset.x * (real2)(grid.xx, grid.xy) + by_offset.y * (real2)(grid.yx, grid.yy);
  const real steepness = hypot(gradient.x, gradient.y);
  if (!(steepness > 0 && steepness < INFINITY)) return;
  escape->distance = fmin(fmax(0.5f * M_LN2_F * log2_of_real(norm), 0.1f) / steepness, (real)1e30f);
  escape->angle = atan2((float)(gradient.y / steepness), (float)(gradient.x / steepness));
}

// In 2^-32 turns.
INLINE uint escape_angle(State state, uint index) {
  const real x = FIELD(state, real, FIELD_X, index), y = FIELD(state, real, FIELD_Y, index);
  const real size = fmax(fabs(x), fabs(y));
  return size < INFINITY ? (long)(atan2((float)(y / size), (float)(x / size)) * (0x1p31f / M_PI_F)) : 0;
}
#endif

LONG void measure_lanes(const Access* access, const Constants* constants, State state, uint first, uint lanes,
                        uint record, global Escape* escapes) {
  Places places;
  place_indices(&places, access, consecutive(first, first + lanes - 1));
  const IntsByLane status = {gather_status(state, places.index)};
  IntsByLane phase;
  FOR_EACH_LANE(lane) {
    const uint index = LANE(places.index, lane);
    LANE(phase.all, lane) = (ulong)(steps_at(state, index) + STEPS_PAST_COUNT(state, index)) % PHASES;
  }
  Jet z = load_jet(state, places.index);
  const IntsByLane extra_steps = {
      fly_out(*constants, &z, c_at(*constants, places.offset), phase.all, status.all == ESCAPED)};
  const RealsByLane norm = {norm_of(z.x, z.y)};
  float fractions[LANES];
  FOR_EACH_LANE(lane)
  fractions[lane] = fraction_of(*constants, norm.lane[lane], phase.lane[lane], extra_steps.lane[lane]);
  for (uint lane = 0; lane < lanes; ++lane) {
    Escape escape = {0, 0, 0, 0};
    if (status.lane[lane] == SETTLED) escape.period = FIELD(state, real, FIELD_X, first + lane);
    if (status.lane[lane] == ESCAPED) {
      escape.fraction = STEPS_PAST_COUNT(state, first + lane) + fractions[lane];
#if SLOPES
      add_distance(&escape, access->grid, &z, lane);
      if (record == DETAILS_AND_ANGLES) escape.period = escape_angle(state, first + lane);
#endif
    }
    escapes[first + lane] = escape;
  }
}

kernel void measure(ACCESS_PARAMETERS, Constants constants, long limit, global ulong* words, ulong capacity, uint count,
                    uint record, global long* counts, global Escape* escapes) {
  ENTER_FRAME;
  counts += FRAME_START;
  escapes += FRAME_START;
  const Access access = ACCESS_FROM_PARAMETERS;
  const State state = {words + FRAME_START, capacity};
  const uint first = get_global_id(0) * LANES;
  if (first >= count) return;
  const uint lanes = min((uint)LANES, count - first);
  for (uint index = first; index < first + lanes; ++index) {
    counts[index] = status_at(state, index) == ESCAPED ? steps_at(state, index) : limit;
#if INSTRUMENTED
    if (record == ISSUED_STEPS) counts[index] = FIELD(state, long, FIELD_ISSUED, index);
#endif
  }
  if (record == DETAILS || record == DETAILS_AND_ANGLES)
    measure_lanes(&access, &constants, state, first, lanes, record, escapes);
}

// Each work-item sums `share` orbits: the moves that they really made, which the array at `work_start` holds,
// how many did not escape, and the counts of the others.
// A GPU wants neighbors to read side by side, a CPU wants each to read on; `gap` and `spacing` give either.
kernel void tally(global ulong* words, ulong work_start, uint count, uint share, uint gap, uint spacing,
                  global ulong4* sums) {
  const State state = {words + FRAME * count, 0};
  const State work = {state.words + work_start, 0};
  ulong moves = 0;
  ulong interiors = 0;
  ulong escape_steps = 0;
  uint index = get_global_id(0) * gap;
  for (uint i = 0; i < share && index < count; ++i, index += spacing) {
    const bool interior = status_at(state, index) != ESCAPED;
    moves += steps_at(work, index);
    interiors += interior;
    escape_steps += interior ? 0 : steps_at(state, index);
  }
  sums[FRAME * get_global_size(0) + get_global_id(0)] = (ulong4)(moves, interiors, escape_steps, 0);
}
