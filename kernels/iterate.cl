// One pass over a range of slots: each orbit is started or resumed, takes a bounded number of steps, and is kept.

INLINE uint count_of(ints mask) {
  uint count = 0;
  FOR_EACH_LANE(lane) count += LANE(mask, lane) & 1;
  return count;
}

kernel void iterate(ACCESS_PARAMETERS, JOB_PARAMETERS, global ulong* words, ulong capacity, Pass pass,
                    global uint* survivors) {
  const Access access = ACCESS_FROM_PARAMETERS;
  const Job job = JOB_FROM_PARAMETERS;
  const State state = {words, capacity};
  const uint first = pass.first + get_global_id(0) * LANES;
  if (first >= pass.end) return;

  const Places places = places_of_slots(&access, first, min(first + LANES, pass.end) - 1);
  ints used = CONVERT(ints, first + lane_numbers() < pass.end);
  if (pass.done > 0) used = used && gather_status(state, places.index) == RUNNING;
  if (!ANY(used)) return;

  Orbits orbits = pass.done == 0 ? start_orbits(&job, places.offset) : load_orbits(&job, &places, state);
  orbits.status = used ? orbits.status : (ints)AT_LIMIT;
  advance(&job, pass, &orbits);
  store_orbits(&orbits, pass, places.index, used, state);

  const ints running = orbits.status == RUNNING;
  if (ANY(running)) atomic_add(survivors, count_of(running));
}
