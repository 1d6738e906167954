// The tuned kernel iterates in blocks. The escape test costs nearly as much as a step, so it runs once a block, and the
// block in which an orbit escaped is replayed in smaller pieces.

// A pass runs these loops in order. Most orbits that escape do so early, where a long block would be mostly wasted.
enum { EARLY_BLOCKS, LONG_BLOCKS, REPLAYED_BLOCKS, SINGLE_STEPS };

// The returned norm is within the bailout only if the orbit stayed inside throughout the block.
INLINE reals take_block(const Params* params, Jet* z, Complexes c, int length) {
  ints inside = MASK(true);
  UNROLL_BY(UNROLLED_STEPS)
  for (int step = 0; step < length; ++step) {
    if (!ESCAPE_IS_FINAL) inside &= is_within(norm_of(z->x, z->y), params->constants.bailout_squared);
    step_jet(step % PHASES, z, c, 1);
  }
  z->y = without_residue(z->y, c.y);
  return inside ? norm_of(z->x, z->y) : (reals)INFINITY;
}

// This takes up to `most` long blocks, until a `going` lane escapes or nears its checkpoint, and returns their number.
// `before` gets z before the last block, and `z` and `norm` the values after it. Vectors need every register, and only
// in a function of its own is the loop sure to get them.
NOINLINE int take_quiet_blocks(const Params* params, const Orbits* orbits, const ints* going, int most, Jet* z,
                               Jet* before, reals* norm) {
  Jet own = *z;
  int blocks = 0;
  bool quiet = true;
  while (quiet && blocks++ < most) {
    *before = own;
    *norm = take_block(params, &own, orbits->c, STRIDE);
    quiet = !ANY(*going & UNLESS(is_within(*norm, params->constants.bailout_squared))) &&
            !(CYCLES && nears_checkpoint(params, orbits, &own, *going));
  }
  *z = own;
  return min(blocks, most);
}

INLINE void keep(Orbits* orbits, ints chosen, const Jet* z, int taken) {
  choose_jet(&orbits->z, chosen, z);
  orbits->taken = chosen ? orbits->taken + taken : orbits->taken;
}

// The `going` lanes take `steps` steps in blocks, after `done` steps, and the result marks those still running. A lane
// that escapes is saved as it was before that block and iterates garbage, so that the usual block needs no select.
INLINE ints run_blocks(const Params* params, Orbits* orbits, ints going, const int loop, long done, int steps,
                       Meter* meter) {
  const int length = loop == LONG_BLOCKS ? STRIDE : SHORT_BLOCK;
  if (!ANY(going)) return going;
  Jet z = orbits->z;
#pragma unroll 1
  for (int taken = 0; taken < steps; taken += length) {
    Jet before = z;
    reals norm;
    if (LANES > 1 && loop == LONG_BLOCKS) {
      const int most = min((long)(steps - taken) / STRIDE, strides_to_checkpoint(done + taken));
      const int passed_over = (take_quiet_blocks(params, orbits, &going, most, &z, &before, &norm) - 1) * STRIDE;
      taken += passed_over;
      count_issued(meter, loop, passed_over);
    } else {
      norm = take_block(params, &z, orbits->c, length);
    }
    count_issued(meter, loop, length);
    const ints escaped = STILL(going) & UNLESS(is_within(norm, params->constants.bailout_squared));
    if (ANY(escaped)) {
      keep(orbits, escaped, &before, taken);
      going &= UNLESS(escaped);
      if (!ANY(going)) return MASK(false);
    }
    ints periods;
    if (CYCLES && loop == LONG_BLOCKS && watch_for_cycles(params, orbits, &z, going, done + taken + length, &periods)) {
      keep(orbits, periods > 0, &z, taken + length);
      mark_periodic(orbits, periods > 0, CONVERT(reals, periods));
      going &= periods == 0;
      if (!ANY(going)) return MASK(false);
    }
  }
  keep(orbits, going, &z, steps);
  return FULL_MASK(going);
}

// A bookmark is a copy of z at each quarter of a long block. On a GPU it costs no instruction, and spares most of the
// replay. More bookmarks would cost occupancy.
#define HAS_BOOKMARKS (LANES == 1 && ESCAPE_IS_FINAL && !DERIVATIVES && UNROLLED_STEPS == STRIDE)
#define BOOKMARKS 4

#if HAS_BOOKMARKS
// This is run_blocks() for long blocks, but an orbit that escapes is saved as it was at the last bookmark inside.
INLINE bool run_marked_blocks(const Params* params, Orbits* orbit, long done, int steps, Meter* meter) {
  Jet z = orbit->z;
  Jet marks[BOOKMARKS];
  int taken = 0;
  int period = 0;
#pragma unroll 1
  while (taken < steps) {
#pragma unroll
    for (int step = 0; step < STRIDE; ++step) {
      if (step % (STRIDE / BOOKMARKS) == 0) marks[step / (STRIDE / BOOKMARKS)] = z;
      step_jet(step % PHASES, &z, orbit->c, 1);
    }
    z.y = without_residue(z.y, orbit->c.y);
    count_issued(meter, LONG_BLOCKS, STRIDE);
    if (!IS_INSIDE(params, z.x, z.y)) break;
    taken += STRIDE;
    if (CYCLES && watch_for_cycles(params, orbit, &z, true, done + taken, &period)) break;
  }
  if (taken >= steps || period > 0) {
    keep(orbit, true, &z, taken);
    mark_periodic(orbit, period > 0, period);
    return period == 0;
  }
  keep(orbit, true, &marks[0], taken);
#pragma unroll
  for (int mark = 1; mark < BOOKMARKS; ++mark)
    keep(orbit, IS_INSIDE(params, marks[mark].x, marks[mark].y), &marks[mark], STRIDE / BOOKMARKS);
  orbit->z.y = without_residue(orbit->z.y, orbit->c.y);
  return false;
}
#endif

// Single steps take the lanes to their escape, which is at most a short block away.
INLINE void find_escapes(const Params* params, Orbits* orbits, ints going, Meter* meter) {
  orbits->status = going ? (ints)ESCAPED : orbits->status;
  Jet z = orbits->z;
#pragma unroll 1
  for (int step = 0; step < SHORT_BLOCK; ++step) {
    going &= is_within(norm_of(z.x, z.y), params->constants.bailout_squared);
    if (!ANY(going)) break;
    step_jet(step % PHASES, &z, orbits->c, 1);
    choose_jet(&orbits->z, MAY_OVERFLOW ? FULL_MASK(going) && IS_FINITE(z.x, z.y) : going, &z);
    orbits->taken = going ? orbits->taken + 1 : orbits->taken;
    count_issued(meter, SINGLE_STEPS, 1);
  }
}

INLINE void advance(const Params* params, Pass pass, Orbits* orbits, Meter* meter) {
  const int early = pass.early;
  const ints lasted = run_blocks(params, orbits, orbits->status == RUNNING, EARLY_BLOCKS, 0, early, meter);
#if HAS_BOOKMARKS
  const ints through = lasted && run_marked_blocks(params, orbits, pass.done + early, pass.steps - early, meter);
#else
  const ints through = run_blocks(params, orbits, lasted, LONG_BLOCKS, pass.done + early, pass.steps - early, meter);
#endif
  const ints escaping = orbits->status == RUNNING && !through;
  run_blocks(params, orbits, escaping && lasted, REPLAYED_BLOCKS, 0,
             (HAS_BOOKMARKS ? STRIDE / BOOKMARKS : STRIDE) - SHORT_BLOCK, meter);
  find_escapes(params, orbits, escaping, meter);
  apply_limit(params, pass, orbits);
}
