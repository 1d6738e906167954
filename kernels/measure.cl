// Turns the state of finished orbits into escape records.

// Far enough out that c no longer matters to the growth of z, and the fraction is smooth.
#define FAR_SQUARED 0x1p24f
#define MOST_EXTRA_STEPS 32

// An orbit that passes |z| = 2 at its count gets a fraction near 1, and one that passes 4 gets one near 0.
INLINE float fraction_of(Orbit orbit) {
  int extra = 0;
  for (; extra < MOST_EXTRA_STEPS && fma(orbit.x, orbit.x, orbit.y * orbit.y) < FAR_SQUARED; ++extra) {
    step_one(&orbit.x, &orbit.y, orbit.cx, orbit.cy);
  }
  const real squared = fma(orbit.x, orbit.x, orbit.y * orbit.y);
  // Under a small bailout, an orbit that counts as escaped may never leave.
  if (!(squared >= FAR_SQUARED && squared < INFINITY)) return 0;
  return extra + 2 - quick_log2(log2_of_real(squared));
}

kernel void measure(ACCESS_PARAMETERS, JOB_PARAMETERS, global ulong* words, ulong capacity, uint count, uint with_details,
                    global long* counts, global Escape* escapes) {
  const Access access = ACCESS_FROM_PARAMETERS;
  const Job job = JOB_FROM_PARAMETERS;
  const State state = {words, capacity};
  const uint index = get_global_id(0);
  if (index >= count) return;

  const Orbit orbit = load_orbit(&job, offset_at_index(&access, index), state, index);
  Escape escape = {0, 0, 0, 0};
  if (with_details && orbit.progress.status == ESCAPED) escape.fraction = fraction_of(orbit);
  if (orbit.progress.status == SETTLED) escape.period = FIELD(state, uint, FIELD_PERIOD, index);
  counts[index] = orbit.progress.status == ESCAPED ? orbit.progress.steps : job.limit;
  escapes[index] = escape;
}

// Each work-item sums `share` orbits: the steps that they took, and how many did not escape with the steps of those.
// A GPU wants neighbors to read side by side, a CPU wants each to read on; `gap` and `spacing` give either.
kernel void tally(global ulong* words, uint count, uint share, uint gap, uint spacing, global ulong4* sums) {
  const State state = {words, 0};
  ulong4 sum = 0;
  uint index = get_global_id(0) * gap;
  for (uint i = 0; i < share && index < count; ++i, index += spacing) {
    const Progress progress = load_progress(state, index);
    sum.x += progress.steps;
    sum.y += progress.status != ESCAPED;
    sum.z += progress.status != ESCAPED ? progress.steps : 0;
  }
  sums[get_global_id(0)] = sum;
}
