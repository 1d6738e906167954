// Direct iteration in blocks. Testing costs nearly as much as stepping, so test once a block, and take the block in
// which an orbit escaped again in smaller pieces.

// Most orbits that escape at all do so early, where a long block would be mostly waste.
#define YOUNG_STEPS STRIDE

// Returns a norm that is within the bailout only if the orbit stayed inside throughout.
INLINE reals take_block(const Job* job, const Orbits* orbits, reals* x, reals* y, const int length) {
  ints inside = MASK(true);
#if LANES == 1
#pragma unroll
#else
#pragma unroll 2
#endif
  for (int step = 0; step < length; ++step) {
    if (!ESCAPE_IS_FINAL) inside = inside && is_inside(job, *x, *y);
    take_step(x, y, orbits->cx, orbits->cy);
  }
  *y = without_residue(*y, orbits->cy);
  return inside ? norm_of(*x, *y) : (reals)INFINITY;
}

INLINE void keep(Orbits* orbits, ints chosen, reals x, reals y, int taken) {
  orbits->x = chosen ? x : orbits->x;
  orbits->y = chosen ? y : orbits->y;
  orbits->taken = chosen ? orbits->taken + taken : orbits->taken;
}

// The lanes that are `going` take `steps` steps in blocks. One that escapes is kept as it was before that block, and
// steps on as garbage, so that the usual block has nothing to select. Returns the lanes that came through.
INLINE ints run_blocks(const Job* job, Orbits* orbits, ints going, const int length, int steps, Meter* meter,
                       int loop) {
  if (!ANY(going)) return going;
  reals x = orbits->x;
  reals y = orbits->y;
#pragma unroll 1
  for (int taken = 0; taken < steps; taken += length) {
    const reals x_before = x;
    const reals y_before = y;
    const reals norm = take_block(job, orbits, &x, &y, length);
    count_issued(meter, loop, length);
    if (any_beyond(norm, job->constants.bailout_squared, going)) {
      const ints stayed = LANES > 1 && norm <= job->constants.bailout_squared;
      keep(orbits, (LANES == 1 || going) && !stayed, x_before, y_before, taken);
      going = going && stayed;
      if (!ANY(going)) return going;
    }
  }
  keep(orbits, going, x, y, steps);
  return going;
}

// Steps the lanes to the very point of their escape, which is at most a short block away.
INLINE void find_escapes(const Job* job, Orbits* orbits, ints going, Meter* meter) {
  orbits->status = going ? (ints)ESCAPED : orbits->status;
  reals x = orbits->x;
  reals y = orbits->y;
#pragma unroll 1
  for (int step = 0; step < SHORT_BLOCK; ++step) {
    going = going && is_inside(job, x, y);
    if (!ANY(going)) break;
    take_step(&x, &y, orbits->cx, orbits->cy);
    keep(orbits, going, x, y, 1);
    count_issued(meter, 3, 1);
  }
}

INLINE void advance(const Job* job, Pass pass, Orbits* orbits, Meter* meter) {
  const ints running = orbits->status == RUNNING;
  const int young_steps = pass.done == 0 ? min((int)pass.steps, YOUNG_STEPS) : 0;
  const ints grown = run_blocks(job, orbits, running, SHORT_BLOCK, young_steps, meter, 0);
  const ints through = run_blocks(job, orbits, grown, STRIDE, pass.steps - young_steps, meter, 1);
  run_blocks(job, orbits, grown && !through, SHORT_BLOCK, STRIDE - SHORT_BLOCK, meter, 2);
  find_escapes(job, orbits, running && !through, meter);
  apply_limit(job, pass, orbits);
}
