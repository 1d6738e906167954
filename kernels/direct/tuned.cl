// Direct iteration in blocks. Testing costs nearly as much as stepping, so test once a block, and take the block in
// which an orbit escaped again in smaller pieces.

// The loops of a pass, in their order. Most orbits that escape at all do so young, where a long block is mostly waste.
enum { YOUNG_BLOCKS, LONG_BLOCKS, REPLAYED_BLOCKS, SINGLE_STEPS };

#define PRAGMA(words) _Pragma(#words)
#define UNROLL_BY(count) PRAGMA(unroll count)

// Returns a norm that is within the bailout only if the orbit stayed inside throughout.
INLINE reals take_block(const Job* job, Jet* z, Points c, const int length) {
  ints inside = MASK(true);
  UNROLL_BY(UNROLLED_STEPS)
  for (int step = 0; step < length; ++step) {
    if (!ESCAPE_IS_FINAL) inside = inside && IS_INSIDE(job, z->x, z->y);
    step_jet(step % PHASES, z, c, 1);
  }
  z->y = without_residue(z->y, c.y);
  return inside ? norm_of(z->x, z->y) : (reals)INFINITY;
}

INLINE void keep(Orbits* orbits, ints chosen, const Jet* z, int taken) {
  choose_jet(&orbits->z, chosen, z);
  orbits->taken = chosen ? orbits->taken + taken : orbits->taken;
}

// The lanes that are `going` take `steps` steps in blocks, after `done` steps. One that escapes is kept as it was
// before that block, and steps on as garbage, so that the usual block has nothing to select. Returns those that came
// through.
INLINE ints run_blocks(const Job* job, Orbits* orbits, ints going, const int loop, long done, int steps, Meter* meter) {
  const int length = loop == LONG_BLOCKS ? STRIDE : SHORT_BLOCK;
  if (!ANY(going)) return going;
  Jet z = orbits->z;
#pragma unroll 1
  for (int taken = 0; taken < steps; taken += length) {
    const Jet before = z;
    const reals norm = take_block(job, &z, orbits->c, length);
    count_issued(meter, loop, length);
    if (any_beyond(norm, job->constants.bailout_squared, going)) {
      const ints stayed = LANES > 1 && norm <= job->constants.bailout_squared;
      keep(orbits, (LANES == 1 || going) && !stayed, &before, taken);
      going = going && stayed;
      if (!ANY(going)) return going;
    }
    ints periods;
    if (CYCLES && loop == LONG_BLOCKS && watch_for_cycles(job, orbits, &z, going, done + taken + length, &periods)) {
      keep(orbits, periods > 0, &z, taken + length);
      settle(orbits, periods > 0, CONVERT(reals, periods));
      going = going && periods == 0;
      if (!ANY(going)) return going;
    }
  }
  keep(orbits, going, &z, steps);
  return going;
}

// Steps the lanes to the very point of their escape, which is at most a short block away.
INLINE void find_escapes(const Job* job, Orbits* orbits, ints going, Meter* meter) {
  orbits->status = going ? (ints)ESCAPED : orbits->status;
  Jet z = orbits->z;
#pragma unroll 1
  for (int step = 0; step < SHORT_BLOCK; ++step) {
    going = going && IS_INSIDE(job, z.x, z.y);
    if (!ANY(going)) break;
    step_jet(step % PHASES, &z, orbits->c, 1);
    keep(orbits, going, &z, 1);
    count_issued(meter, SINGLE_STEPS, 1);
  }
}

INLINE void advance(const Job* job, Pass pass, Orbits* orbits, Meter* meter) {
  const int young = pass.done == 0 ? STRIDE : 0;
  const ints grown = run_blocks(job, orbits, orbits->status == RUNNING, YOUNG_BLOCKS, 0, young, meter);
  const ints through = run_blocks(job, orbits, grown, LONG_BLOCKS, pass.done + young, pass.steps - young, meter);
  const ints escaping = orbits->status == RUNNING && !through;
  run_blocks(job, orbits, escaping && grown, REPLAYED_BLOCKS, 0, STRIDE - SHORT_BLOCK, meter);
  find_escapes(job, orbits, escaping, meter);
  apply_limit(job, pass, orbits);
}
