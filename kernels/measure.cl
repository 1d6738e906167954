// Turns the state of finished orbits into escape records.

// As `Record` in core/render/escapes.hpp.
enum { COUNTS, DETAILS, ISSUED_STEPS };

// Far enough out that c no longer matters to the growth of z, and the fraction is smooth.
#define FAR_SQUARED 0x1p24f
#define MOST_EXTRA_STEPS 32

// Takes escaped orbits far out, and counts those steps in `taken`.
INLINE void fly_out(Orbits* orbits, ints going) {
#pragma unroll 1
  for (int step = 0; step < MOST_EXTRA_STEPS; ++step) {
    going = going && norm_of(orbits->x, orbits->y) < FAR_SQUARED;
    if (!ANY(going)) break;
    Orbits next = *orbits;
    take_step(&next.x, &next.y, next.cx, next.cy);
    orbits->x = going ? next.x : orbits->x;
    orbits->y = going ? next.y : orbits->y;
    orbits->taken = going ? orbits->taken + 1 : orbits->taken;
  }
}

// An orbit that passes |z| = 2 at its count gets a fraction near 1, and one that passes 4 gets one near 0.
INLINE float fraction_of(real norm, int extra_steps) {
  // Under a small bailout, an orbit that counts as escaped may never leave.
  if (!(norm >= FAR_SQUARED && norm < INFINITY)) return 0;
  return extra_steps + 2 - quick_log2(log2_of_real(norm));
}

kernel void measure(ACCESS_PARAMETERS, JOB_PARAMETERS, global ulong* words, ulong capacity, uint count, uint record,
                    global long* counts, global Escape* escapes) {
  const Access access = ACCESS_FROM_PARAMETERS;
  const Job job = JOB_FROM_PARAMETERS;
  const State state = {words, capacity};
  const uint first = get_global_id(0) * LANES;
  if (first >= count) return;
  const uint lanes = min((uint)LANES, count - first);
  for (uint index = first; index < first + lanes; ++index) {
    counts[index] = status_at(state, index) == ESCAPED ? steps_at(state, index) : job.limit;
#if INSTRUMENTED
    if (record == ISSUED_STEPS) counts[index] = FIELD(state, long, FIELD_ISSUED, index);
#endif
  }
  if (record != DETAILS) return;

  Places places;
  place_indices(&places, &access, consecutive(first, count - 1));
  const ints status = gather_status(state, places.index);
  Orbits orbits = load_orbits(&job, &places, state);
  fly_out(&orbits, status == ESCAPED);
  const reals norm = norm_of(orbits.x, orbits.y);
  FOR_EACH_LANE(lane) {
    Escape escape = {0, 0, 0, 0};
    if (LANE(status, lane) == ESCAPED) escape.fraction = fraction_of(LANE(norm, lane), LANE(orbits.taken, lane));
    if (LANE(status, lane) == SETTLED) escape.period = LANE(orbits.x, lane);
    if (lane < lanes) escapes[first + lane] = escape;
  }
}

// Each work-item sums `share` orbits: the steps that they took, and how many did not escape with the steps of those.
// A GPU wants neighbors to read side by side, a CPU wants each to read on; `gap` and `spacing` give either.
kernel void tally(global ulong* words, uint count, uint share, uint gap, uint spacing, global ulong4* sums) {
  const State state = {words, 0};
  ulong all_steps = 0;
  ulong interiors = 0;
  ulong interior_steps = 0;
  uint index = get_global_id(0) * gap;
  for (uint i = 0; i < share && index < count; ++i, index += spacing) {
    const long steps = steps_at(state, index);
    const bool interior = status_at(state, index) != ESCAPED;
    all_steps += steps;
    interiors += interior;
    interior_steps += interior ? steps : 0;
  }
  sums[get_global_id(0)] = (ulong4)(all_steps, interiors, interior_steps, 0);
}
