// The tuned kernel iterates in blocks. The escape test costs nearly as much as a step, so it runs once a block, and the
// block in which an orbit escaped is replayed in smaller pieces. A GPU does that for one orbit (tuned.cl), and a CPU
// for a pool of them (pool.cl).

// A pass runs these loops. Most orbits that escape do so early, where a long block would be mostly wasted. A pool
// meters its early blocks with the long ones.
enum { EARLY_BLOCKS, LONG_BLOCKS, REPLAYED_BLOCKS, SINGLE_STEPS };

// Vectors of z and c can fill all of a CPU's registers. Its compiler then spills z, and each step waits for that store.
// So c is read anew for each step, through a volatile pointer. Hybrids, derivatives and parameters lose more by that
// than they gain.
#if LANES > 1 && PHASES == 1 && !DERIVATIVES && !HAS_PARAMETERS
typedef const Complexes* volatile PointerToC;
#else
typedef const Complexes* PointerToC;
#endif

// The result says whether escape is final in all lanes.
INLINE bool escape_is_final(const Params* params, Complexes c) {
  if (ESCAPE_IS_FINAL != IN_ANNULUS) return ESCAPE_IS_FINAL == EVERYWHERE;
  const reals norm = norm_of(c.x, c.y);
  return !ANY(!(norm >= params->constants.least_final_norm && norm <= params->constants.most_final_norm));
}

// The bound is a constant before any inlining, so that the compiler removes the loop.
#define FOR_EACH_JET(k, count) _Pragma("unroll") for (int k = 0; k < VECTORS_AT_ONCE; ++k) if (k < (count))

INLINE void take_steps(const Params* params, const int count, Jet* z, const PointerToC* c, int length,
                       const bool tests_each, reals* norms) {
  ints going[VECTORS_AT_ONCE];
  FOR_EACH_JET(k, count) going[k] = MASK(true);
  UNROLL_BY(UNROLLED_STEPS)
  for (int step = 0; step < length; ++step) {
    FOR_EACH_JET(k, count) {
      if (tests_each) going[k] &= is_within(norm_of(z[k].x, z[k].y), params->constants.bailout_squared);
      step_jet(&params->constants, step % PHASES, &z[k], *c[k], 1);
      if (CONVERGES) going[k] &= UNLESS(has_converged(&params->constants, &z[k]));
    }
  }
  FOR_EACH_JET(k, count) {
    z[k].y = without_residue(z[k].y);
    norms[k] = going[k] ? norm_of(z[k].x, z[k].y) : (reals)INFINITY;
  }
}

// This takes `count` jets through a block side by side. A norm is within the bailout only if its orbit has not ended
// anywhere in the block.
INLINE void take_blocks(const Params* params, const int count, Jet* z, const PointerToC* c, int length, reals* norms) {
  bool is_final = true;
  FOR_EACH_JET(k, count) is_final = is_final && escape_is_final(params, *c[k]);
  if (is_final) {
    take_steps(params, count, z, c, length, false, norms);
  } else {
    take_steps(params, count, z, c, length, true, norms);
  }
}

INLINE reals take_block(const Params* params, Jet* z, PointerToC c, int length) {
  reals norm;
  take_blocks(params, 1, z, &c, length, &norm);
  return norm;
}

INLINE void keep(Orbits* orbits, ints chosen, const Jet* z, int taken) {
  choose_jet(&orbits->z, chosen, z);
  orbits->taken = chosen ? orbits->taken + taken : orbits->taken;
}

// Single steps take the lanes to their escape, which is at most `most` steps away.
INLINE void find_escapes(const Params* params, Orbits* orbits, ints going, const int most, Meter* meter) {
  orbits->status = going ? (ints)ESCAPED : orbits->status;
  Jet z = orbits->z;
#pragma unroll 1
  for (int step = 0; step < most; ++step) {
    going &= is_within(norm_of(z.x, z.y), params->constants.bailout_squared);
    if (!ANY(going)) break;
    step_jet(&params->constants, step % PHASES, &z, orbits->c, 1);
    choose_jet(&orbits->z, MAY_KEEP_LAST_JET ? FULL_MASK(going) && !keeps_last_jet(&params->constants, &z) : going, &z);
    orbits->taken = going ? orbits->taken + 1 : orbits->taken;
    if (CONVERGES) going &= UNLESS(has_converged(&params->constants, &z));
    count_issued(meter, SINGLE_STEPS, 1);
  }
}
