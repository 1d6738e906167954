// A work-item with a single lane takes its orbit through the loops of blocks.cl in turn.

// An orbit that is `going` takes `steps` steps in blocks, after `done` steps, and the result says whether it is still
// running. An orbit that escapes is saved as it was before that block.
INLINE ints run_blocks(const Params* params, Orbits* orbits, ints going, const int loop, long done, int steps,
                       Meter* meter) {
  const int length = loop == LONG_BLOCKS ? STRIDE : SHORT_BLOCK;
  if (!ANY(going)) return going;
  Jet z = orbits->z;
#pragma unroll 1
  for (int taken = 0; taken < steps; taken += length) {
    const Jet before = z;
    const reals norm = take_block(params, &z, &orbits->c, length);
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
#define HAS_BOOKMARKS (ESCAPE_IS_FINAL != NOWHERE && !DERIVATIVES && !KEEPS_PREVIOUS && UNROLLED_STEPS == STRIDE)
#define BOOKMARKS 4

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
      step_jet(&params->constants, step % PHASES, &z, orbit->c, 1);
    }
    z.y = without_residue(z.y);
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
  orbit->z.y = without_residue(orbit->z.y);
  return false;
}

INLINE void advance(const Params* params, Pass pass, Orbits* orbits, Meter* meter) {
  const int early = pass.early;
  const ints lasted = run_blocks(params, orbits, orbits->status == RUNNING, EARLY_BLOCKS, 0, early, meter);
  const bool is_marked = HAS_BOOKMARKS && escape_is_final(params, orbits->c);
  const ints through =
      is_marked ? lasted && run_marked_blocks(params, orbits, pass.done + early, pass.steps - early, meter)
                : run_blocks(params, orbits, lasted, LONG_BLOCKS, pass.done + early, pass.steps - early, meter);
  const ints escaping = orbits->status == RUNNING && !through;
  run_blocks(params, orbits, escaping && lasted, REPLAYED_BLOCKS, 0,
             (is_marked ? STRIDE / BOOKMARKS : STRIDE) - SHORT_BLOCK, meter);
  find_escapes(params, orbits, escaping, SHORT_BLOCK, meter);
  apply_limit(params, pass, orbits);
}
