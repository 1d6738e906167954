// The iterate kernel runs one pass: each orbit is started or resumed, takes a bounded number of steps, and is stored.
// Under the compact schedule the survivors are packed into a queue, which gives the next pass its slots.

// `lengths` is a ring: a pass reads the length of its queue from one entry, counts its survivors in the next, and
// clears the one after. The host can therefore queue a pass before it knows how many orbits it has.
#define LENGTH(pass, ahead) lengths[((pass).number + (ahead)) % QUEUE_RING]

// The result is where this work-item's `count` queue entries start. Neighbors keep their order, and share one atomic.
INLINE uint reserve(global uint* length, uint count, local uint* scratch) {
#if LANES > 1
  return count > 0 ? atomic_add(length, count) : 0;
#elif SUB_GROUPS_PTX && GROUP_SIZE % 32 == 0
  // A warp scans its flags with one ballot, and need not wait for the rest of its group.
  uint votes, start = 0;
  const uint lane = get_local_id(0) % 32;
  __asm__ volatile("{.reg .pred p; setp.ne.u32 p, %1, 0; vote.sync.ballot.b32 %0, p, 0xffffffff;}"
                   : "=r"(votes)
                   : "r"(count));
  if (votes == 0) return 0;
  if (lane == 0) start = atomic_add(length, popcount(votes));
  __asm__ volatile("shfl.sync.idx.b32 %0, %0, 0, 31, 0xffffffff;" : "+r"(start));
  return start + popcount(votes & ((1U << lane) - 1));
#else
  uint total = 0;
  const uint before = group_exclusive_sum(count, scratch + 1, &total);
  if (get_local_id(0) == 0) scratch[0] = total > 0 ? atomic_add(length, total) : 0;
  barrier(CLK_LOCAL_MEM_FENCE);
  return scratch[0] + before;
#endif
}

CPU_CALL ints run_lanes(const Params* params, Pass pass, const Places* places, ints used, State state, Meter* meter) {
#if RETRACES
  if (pass.retraces) return retrace_lanes(params, pass, places, used, state);
#endif
#if POOLS
  return MASK(false);
#else
  Orbits orbits;
  load_orbits(&orbits, params, pass, places, used, state);
  advance(params, pass, &orbits, meter);
  store_orbits(&orbits, pass, places->index, used, state);
  return orbits.status == RUNNING;
#endif
}

#define MOST_VECTORS (LANES > 1 ? MOST_CPU_VECTORS : 1)

kernel void iterate(ACCESS_PARAMETERS, PARAMS_ARGUMENTS, global ulong* words, ulong capacity, Pass pass,
                    global uint* lengths, global const uint* queue, global uint* next_queue) {
  local uint scratch[1 + GROUP_SCAN_SCRATCH];
  METERS_DECLARATION;
  ENTER_FRAME;
  lengths += QUEUE_RING * FRAME;
  queue += FRAME_START;
  next_queue += FRAME_START;
  const Slots slots = ACCESS_FROM_PARAMETERS;
  const Params params = PARAMS_FROM_ARGUMENTS;
  const State state = {words + FRAME_START, capacity};
  const bool queued = pass.compacts && pass.done > 0;
  const uint end = queued ? min(pass.end, LENGTH(pass, 0)) : pass.end;
  const uint vectors = MOST_VECTORS > 1 ? pass.vectors : 1;
  const uint spacing = SPREADS ? pass.spacing : 1;
  if (get_global_id(0) == 0) LENGTH(pass, 2) = 0;
  if (pass.first + (uint)(get_group_id(0) * get_local_size(0)) / spacing * vectors * LANES >= end) return;

  uint survivors[MOST_VECTORS * LANES];
  uint count = 0;
  const bool retraces = RETRACES && pass.retraces;
#if POOLS
  const uint first_slot = pass.first + (uint)get_global_id(0) * vectors * LANES;
  if (!retraces) count = run_pool(&params, pass, &slots, queue, first_slot, end, state, survivors);
#endif
  for (uint vector = 0; vector < vectors && (!POOLS || retraces); ++vector) {
    const uint slot = pass.first + ((uint)get_global_id(0) / spacing * vectors + vector) * LANES;
    Places places;
    place_vector(&places, &slots, queued, queue, slot, end);
    const ints present = CONVERT(ints, slot + lane_numbers() < ((uint)get_global_id(0) % spacing == 0 ? end : 0));
    ints used = present;
    if (pass.done > 0 && !queued && !retraces && ANY(used))
      used = used && gather_status(state, places.index) == RUNNING;

    Meter meter = {{0}};
    const ints running = ANY(used) ? run_lanes(&params, pass, &places, used, state, &meter) : (ints)MASK(false);
    CHARGE_METER(meter, pass, places.index, present, state);
    if (!ANY(running)) continue;
    FOR_EACH_LANE(lane) {
      survivors[LANES > 1 ? count : 0] = LANE(places.index, lane);
      count += LANE(running, lane) & 1;
    }
  }

  if (pass.is_last) return;
  const uint place = reserve(&LENGTH(pass, 1), count, scratch);
  for (uint i = 0; pass.compacts && i < count; ++i) next_queue[place + i] = survivors[LANES > 1 ? i : 0];
}
