// One pass over a range of slots: each orbit is started or resumed, takes a bounded number of steps, and is kept.
// Under the compact schedule the survivors are packed into a queue, and the next pass's slots are that queue's.

// `lengths` is a ring: a pass reads the length of its queue from one entry, counts its survivors in the next, and
// clears the one after. The host can therefore queue a pass before it knows how many orbits it has.
#define LENGTH(pass, ahead) lengths[((pass).number + (ahead)) % 4]

INLINE uint count_of(ints mask) {
  uint count = 0;
  FOR_EACH_LANE(lane) count += LANE(mask, lane) & 1;
  return count;
}

// Where this work-item's `count` entries go. Neighbors keep their order, and share one atomic.
INLINE uint reserve(global uint* length, uint count, local uint* scratch) {
#if LANES > 1
  return count > 0 ? atomic_add(length, count) : 0;
#elif SUB_GROUPS_PTX && GROUP_SIZE % 32 == 0
  // A warp scans its flags with one vote, and need not wait for the rest of its group.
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

INLINE void place_queued(Places* places, const Access* access, global const uint* queue, uint first, uint last) {
  uints index = consecutive(first, last);
  FOR_EACH_LANE(lane) LANE(index, lane) = queue[LANE(index, lane)];
  place_indices(places, access, index);
}

kernel void iterate(ACCESS_PARAMETERS, JOB_PARAMETERS, global ulong* words, ulong capacity, Pass pass,
                    global uint* lengths, global const uint* queue, global uint* next_queue) {
  local uint scratch[1 + GROUP_SCAN_SCRATCH];
  METER_DECLARATION;
  const Access access = ACCESS_FROM_PARAMETERS;
  const Job job = JOB_FROM_PARAMETERS;
  const State state = {words, capacity};
  const bool queued = pass.compacts && pass.done > 0;
  const uint end = queued ? min(pass.end, LENGTH(pass, 0)) : pass.end;
  if (get_global_id(0) == 0) LENGTH(pass, 2) = 0;
  if (pass.first + (uint)(get_group_id(0) * get_local_size(0)) * LANES >= end) return;

  const uint slot = pass.first + (uint)get_global_id(0) * LANES;
  const uint first = min(slot, end - 1);
  const uint last = min(slot + LANES, end) - 1;
  Places places;
  if (queued) {
    place_queued(&places, &access, queue, first, last);
  } else {
    place_slots(&places, &access, first, last);
  }
  const ints present = CONVERT(ints, slot + lane_numbers() < end);
  ints used = present;
  if (pass.done > 0 && !queued && ANY(used)) used = used && gather_status(state, places.index) == RUNNING;

  ints running = MASK(false);
  if (ANY(used)) {
    Orbits orbits;
    take_up_orbits(&orbits, &job, pass, &places, used, state);
    advance(&job, pass, &orbits, &meter);
    store_orbits(&orbits, pass, places.index, used, state);
    running = orbits.status == RUNNING;
  }
  CHARGE_METER(pass, places.index, present, state);

  // After the last pass nothing runs on.
  if (pass.is_last) return;
  uint place = reserve(&LENGTH(pass, 1), ANY(running) ? count_of(running) : 0, scratch);
  if (!pass.compacts || !ANY(running)) return;
  FOR_EACH_LANE(lane) {
    if (LANE(running, lane)) next_queue[place++] = LANE(places.index, lane);
  }
}
