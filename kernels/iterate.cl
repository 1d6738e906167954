// One pass over a range of slots: each orbit is started or resumed, takes a bounded number of steps, and is kept.

typedef struct {
  uint first, end;  // The slots of this launch.
  uint steps;
  uint is_first;  // Orbits start in this pass, and have no state yet.
} Pass;

kernel void iterate(ACCESS_PARAMETERS, JOB_PARAMETERS, global ulong* words, ulong capacity, Pass pass,
                    global uint* survivors) {
  const Access access = ACCESS_FROM_PARAMETERS;
  const Job job = JOB_FROM_PARAMETERS;
  const State state = {words, capacity};
  const uint first = pass.first + get_global_id(0) * LANES;
  if (first >= pass.end) return;

  Orbit orbits[LANES];
  uint indices[LANES];
  uint taken = 0;  // A bit for each lane that has work.
  FOR_EACH_LANE(lane) {
    orbits[lane] = (Orbit){{0, AT_LIMIT}};
    if (first + lane >= pass.end) continue;
    const Place place = place_of_slot(&access, first + lane);
    if (!pass.is_first && load_progress(state, place.index).status != RUNNING) continue;
    indices[lane] = place.index;
    orbits[lane] = pass.is_first ? start_orbit(&job, place.offset) : load_orbit(&job, place.offset, state, place.index);
    taken |= 1U << lane;
  }
  if (taken == 0) return;

  advance(&job, orbits, pass.steps, pass.is_first);

  uint running = 0;
  FOR_EACH_LANE(lane) {
    if ((taken >> lane & 1) == 0) continue;
    store_orbit(&orbits[lane], state, indices[lane]);
    running += orbits[lane].progress.status == RUNNING;
  }
  if (running > 0) atomic_add(survivors, running);
}
