// A CPU's work-item keeps several vectors of orbits in a pool, and takes them all through one block at a time. Orbits
// that escape are collected, so that whole vectors of them are replayed. Under the compact schedule the others are
// packed after every block.

#define ALL_LANES (~0U >> (32 - LANES))
// Collecting so many escaped lanes of one vector would cost more than replaying that vector.
#define MANY_LANES (LANES * 5 / 8)
// A replay halves its block down to this length. Every block starts at the first phase.
#define SHORTEST_REPLAY (PHASES == 1 ? 2 : SHORT_BLOCK)

// The masks have a bit for each lane.
typedef struct {
  Orbits orbits;
  Jet before;  // This is z before the last block.
  ints index;
  uint running, escaped, near_checkpoint;
} Vector;

typedef struct {
  Vector vectors[MOST_CPU_VECTORS];
  Vector escapers;  // Its first `escaper_count` lanes wait for their replay.
  uint escaper_count;
  uint in_use;  // This mask has a bit for each vector with a running lane.
  int length;   // The last block had this many steps, and no earlier one had more.
  Meter meter;
} Pool;

// This macro copies one lane of each vector in a struct, whether that holds reals or integers.
typedef LANE_INT __attribute__((may_alias)) LaneBits;
#define COPY_LANE(to, to_lane, from, from_lane)                                               \
  _Pragma("unroll") for (ulong part = 0; part < sizeof(to) / sizeof(LaneBits); part += LANES) \
      LANE_IN(LaneBits, to, part + (to_lane)) = LANE_IN(const LaneBits, from, part + (from_lane))

NOINLINE void store_lanes(const Orbits* orbits, const Pass* pass, const ints* index, uint chosen, const State* state) {
  FOR_EACH_BIT(lane, chosen) store_orbit(orbits, lane, *pass, LANE_IN(const LANE_INT, *index, lane), *state);
}

// This finds by bisection where the chosen lanes escaped in the block after `before`, and stores them.
NOINLINE void replay(const Params* params, const Pass* pass, Pool* pool, const Vector* vector, uint chosen,
                     const State* state) {
  Orbits orbits;
  copy_jet(&orbits.z, &vector->before);
  orbits.c.x = vector->orbits.c.x;
  orbits.c.y = vector->orbits.c.y;
  orbits.taken = vector->orbits.taken;
#pragma unroll 1
  for (int length = pool->length / 2; length >= SHORTEST_REPLAY; length /= 2) {
    Jet z = orbits.z;
    const reals norm = take_block(params, &z, &vector->orbits.c, length);
    keep(&orbits, is_within(norm, params->constants.bailout_squared), &z, length);
    count_issued(&pool->meter, REPLAYED_BLOCKS, length);
  }
  find_escapes(params, &orbits, MASK(true), SHORTEST_REPLAY, &pool->meter);
  apply_limit(params, *pass, &orbits);
  // Only this copy need lie in memory.
  Orbits ended;
  copy_jet(&ended.z, &orbits.z);
  ended.taken = orbits.taken;
  ended.status = orbits.status;
  store_lanes(&ended, pass, &vector->index, chosen, state);
}

// The vector's escaped lanes had taken `taken` steps before their last block.
INLINE void collect_escaped(const Params* params, const Pass* pass, Pool* pool, Vector* vector, int taken,
                            const State* state) {
  if (popcount(vector->escaped) >= MANY_LANES) {
    vector->orbits.taken = taken;
    replay(params, pass, pool, vector, vector->escaped, state);
    return;
  }
  Vector* const escapers = &pool->escapers;
  uint count = pool->escaper_count;
  FOR_EACH_BIT(lane, vector->escaped) {
    COPY_LANE(escapers->before, count, vector->before, lane);
    COPY_LANE(escapers->orbits.c, count, vector->orbits.c, lane);
    COPY_LANE(escapers->index, count, vector->index, lane);
    LANE_IN(LANE_INT, escapers->orbits.taken, count) = taken;
    count = (count + 1) % LANES;
    if (count == 0) replay(params, pass, pool, escapers, ALL_LANES, state);
  }
  pool->escaper_count = count;
}

NOINLINE void store_periodic(const Params* params, const Pass* pass, Vector* vector, int taken, const State* state) {
  Orbits* const orbits = &vector->orbits;
  ints periods;
  if (!watch_for_cycles(params, orbits, &orbits->z, lanes_of_bits(vector->running), pass->done + taken, &periods))
    return;
  const uint periodic = bits_of_lanes(periods > 0);
  orbits->taken = taken;
  mark_periodic(orbits, periods > 0, CONVERT(reals, periods));
  store_lanes(orbits, pass, &vector->index, periodic, state);
  vector->running &= ~periodic;
}

// This takes the first `count` of the waiting vectors through a block, and clears their bits. The result marks those
// with a lane that has escaped or is near its checkpoint. Lanes that are not running iterate garbage.
INLINE uint step_vectors(const Params* params, Pool* pool, uint* waiting, const int count) {
  uint numbers[VECTORS_AT_ONCE], eventful = 0;
  Jet z[VECTORS_AT_ONCE];
  PointerToC c[VECTORS_AT_ONCE];
  reals norms[VECTORS_AT_ONCE];
  FOR_EACH_JET(k, count) {
    Vector* const vector = &pool->vectors[numbers[k] = first_lane_in(*waiting)];
    *waiting &= *waiting - 1;
    copy_jet(&z[k], &vector->orbits.z);
    copy_jet(&vector->before, &z[k]);
    c[k] = &vector->orbits.c;
  }
  take_blocks(params, count, z, c, pool->length, norms);
  FOR_EACH_JET(k, count) {
    Vector* const vector = &pool->vectors[numbers[k]];
    copy_jet(&vector->orbits.z, &z[k]);
    vector->escaped = vector->running & ~bits_of_lanes(is_within(norms[k], params->constants.bailout_squared));
    vector->near_checkpoint =
        CYCLES ? vector->running & bits_of_lanes(nears_checkpoint(params, &vector->orbits, &z[k])) : 0;
    eventful |= (uint)((vector->escaped | vector->near_checkpoint) != 0) << numbers[k];
    count_issued(&pool->meter, LONG_BLOCKS, pool->length);
  }
  return eventful;
}

// No branch waits for a block's result, so the core can start the next one early.
NOINLINE uint step_pool(const Params* params, Pool* pool) {
  uint waiting = pool->in_use, eventful = 0;
  while (VECTORS_AT_ONCE > 1 && popcount(waiting) >= VECTORS_AT_ONCE)
    eventful |= step_vectors(params, pool, &waiting, VECTORS_AT_ONCE);
  while (waiting != 0) eventful |= step_vectors(params, pool, &waiting, 1);
  return eventful;
}

// This moves running lanes until one vector is full or the other is empty.
INLINE void move_lanes(Vector* to, Vector* from) {
  uint free = ALL_LANES & ~to->running, running = from->running;
  for (int count = min(popcount(free), popcount(running)); count > 0; --count) {
    const uint target = first_lane_in(free), lane = first_lane_in(running);
    COPY_LANE(to->orbits.z, target, from->orbits.z, lane);
    COPY_LANE(to->orbits.c, target, from->orbits.c, lane);
    if (CYCLES) COPY_LANE(to->orbits.checkpoint, target, from->orbits.checkpoint, lane);
    COPY_LANE(to->index, target, from->index, lane);
    free &= free - 1;
    running &= running - 1;
  }
  to->running = ALL_LANES & ~free;
  from->running = running;
}

// This drops the empty vectors. If the pass compacts, it leaves all but one of the others full.
NOINLINE void pack(const Pass* pass, Pool* pool) {
  Vector* open = 0;
  FOR_EACH_BIT(number, pass->compacts ? pool->in_use : 0) {
    Vector* const vector = &pool->vectors[number];
    if (vector->running == ALL_LANES) continue;
    Vector* const emptier = open != 0 && popcount(open->running) < popcount(vector->running) ? open : vector;
    Vector* const fuller = emptier == vector ? open : vector;
    if (fuller != 0) move_lanes(fuller, emptier);
    open = emptier->running != 0 ? emptier : fuller;
  }
  FOR_EACH_BIT(number, pool->in_use) pool->in_use &= ~((uint)(pool->vectors[number].running == 0) << number);
}

INLINE void advance_pool(const Params* params, const Pass* pass, Pool* pool, const State* state) {
  pack(pass, pool);
  for (int taken = 0; taken < (int)pass->steps && pool->in_use != 0; taken += pool->length) {
    pool->length = taken < (int)pass->early ? max(taken, SHORT_BLOCK) : STRIDE;
    const bool renews = CYCLES && renews_checkpoint(pass->done + taken + pool->length);
    const uint eventful = step_pool(params, pool) | (renews ? pool->in_use : 0);
    FOR_EACH_BIT(number, eventful) {
      Vector* const vector = &pool->vectors[number];
      collect_escaped(params, pass, pool, vector, taken, state);
      vector->running &= ~vector->escaped;
      if (CYCLES && (renews || vector->near_checkpoint != 0))
        store_periodic(params, pass, vector, taken + pool->length, state);
    }
    if (eventful != 0) pack(pass, pool);
  }
  if (pool->escaper_count > 0) replay(params, pass, pool, &pool->escapers, (1U << pool->escaper_count) - 1, state);
}

// The result is the steps for which an orbit held its lane in this pass. Under the static schedule it has waited
// for the slowest of its vector.
INLINE long steps_held(Pass pass, const UintsByLane* index, uint lane, State state) {
  long most = 0;
  FOR_EACH_BIT(each, pass.compacts ? 1U << lane : ALL_LANES)
  most = max(most, steps_at(state, index->lane[each]) - pass.done);
  return most;
}

// Each orbit is charged the steps for which it held a lane, and an equal share of the others.
INLINE void charge_pool(Meter meter, Pass pass, const UintsByLane* indices, uint count, State state) {
  long others = 0;
  for (int loop = 0; loop < METERED_LOOPS; ++loop) others += (long)meter.steps[loop] * LANES;
  for (uint k = 0; k < count; ++k) others -= steps_held(pass, &indices[k / LANES], k % LANES, state);
  for (uint k = 0; k < count; ++k) {
    const UintsByLane* const index = &indices[k / LANES];
    const long issued = steps_held(pass, index, k % LANES, state) + (others + k) / count;
    add_issued(pass, state, index->lane[k % LANES], issued, issued);
  }
}

// This runs a pass for the work-item's slots, which start at `slot`. It lists the survivors, and returns their number.
NOINLINE uint run_pool(const Params* params, Pass pass, const Slots* slots, global const uint* queue, uint slot,
                       uint end, State state, uint* survivors) {
  const bool queued = pass.compacts && pass.done > 0;
  const uint slot_count = min(sub_sat(end, slot), pass.vectors * LANES);
  UintsByLane indices[MOST_CPU_VECTORS];
  Pool pool;
  pool.escaper_count = pool.in_use = 0;
  pool.meter = (Meter){{0}};
  // Whatever lay on the stack could be subnormal, which would slow the replay of a vector that is not full.
  const Complexes zero = {(reals)0, (reals)0};
  pool.escapers.before = jet_at(zero);
  pool.escapers.orbits.c = zero;
  pool.escapers.orbits.taken = 0;
  for (uint number = 0; number * LANES < slot_count; ++number) {
    Vector* const vector = &pool.vectors[number];
    Places places;
    place_vector(&places, slots, queued, queue, slot + number * LANES, end);
    if (INSTRUMENTED) indices[number].all = places.index;
    vector->index = CONVERT(ints, places.index);
    uint used = ALL_LANES >> sub_sat((number + 1) * LANES, slot_count);
    if (pass.done > 0 && !queued) used &= bits_of_lanes(gather_status(state, places.index) == RUNNING);
    if (used == 0) continue;
    load_orbits(&vector->orbits, params, pass, &places, MASK(true), state);
    vector->running = used & bits_of_lanes(vector->orbits.status == RUNNING);
    if (vector->running != used) store_lanes(&vector->orbits, &pass, &vector->index, used & ~vector->running, &state);
    pool.in_use |= 1U << number;
  }
  advance_pool(params, &pass, &pool, &state);

  uint count = 0;
  FOR_EACH_BIT(number, pool.in_use) {
    Vector* const vector = &pool.vectors[number];
    vector->orbits.taken = pass.steps;
    vector->orbits.status = RUNNING;
    apply_limit(params, pass, &vector->orbits);
    store_lanes(&vector->orbits, &pass, &vector->index, vector->running, &state);
    if ((int)pass.steps >= steps_left(params, pass)) continue;
    FOR_EACH_BIT(lane, vector->running) survivors[count++] = LANE_IN(LANE_INT, vector->index, lane);
  }
  if (INSTRUMENTED) charge_pool(pool.meter, pass, indices, slot_count, state);
  return count;
}
