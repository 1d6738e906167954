// Direct iteration: the state of orbits, and how they start, are kept and are resumed.

typedef struct {
  real center_x, center_y;
  real bailout_squared;
} Constants;

typedef struct {
  Constants constants;
  long limit;
} Job;

#define JOB_PARAMETERS Constants constants, long limit
#define JOB_FROM_PARAMETERS \
  { constants, limit }

// core/render/program.cpp counts these. A settled orbit keeps its period in place of x.
enum { FIELD_X = 1, FIELD_Y };

typedef struct {
  reals x, y;
  reals cx, cy;
  ints taken;  // Steps, in this pass.
  ints status;
} Orbits;

// False for NaN too, which is what an overflow turns into.
INLINE ints is_inside(const Job* job, reals x, reals y) { return norm_of(x, y) <= job->constants.bailout_squared; }

INLINE Orbits orbits_at(const Job* job, Points offset) {
  const reals x = job->constants.center_x + offset.x;
  const reals y = job->constants.center_y + offset.y;
  return (Orbits){x, y, x, y, (ints)0, (ints)RUNNING};
}

INLINE void settle(Orbits* orbits, ints chosen, reals period) {
  orbits->status = chosen ? (ints)SETTLED : orbits->status;
  orbits->x = chosen ? period : orbits->x;
}

INLINE Orbits start_orbits(const Job* job, Points offset) {
  Orbits orbits = orbits_at(job, offset);
#if KNOWN_INTERIOR
  const reals from_cusp = orbits.cx - 0.25f;
  const reals q = norm_of(from_cusp, orbits.cy);
  settle(&orbits, q * (q + from_cusp) < 0.25f * (orbits.cy * orbits.cy), 1);
  settle(&orbits, norm_of(orbits.cx + 1, orbits.cy) < 0.0625f, 2);
#endif
  return orbits;
}

INLINE Orbits load_orbits(const Job* job, const Places* places, State state) {
  Orbits orbits = orbits_at(job, places->offset);
  orbits.x = gather(state, FIELD_X, places->index);
  orbits.y = gather(state, FIELD_Y, places->index);
  return orbits;
}

// A pass is a whole number of strides, so an orbit may overshoot the limit. Its count does not.
INLINE int steps_left(const Job* job, Pass pass) { return min(job->limit - pass.done, (long)INT_MAX); }

INLINE void apply_limit(const Job* job, Pass pass, Orbits* orbits) {
  const ints over = orbits->taken >= steps_left(job, pass);
  orbits->taken = over ? (ints)steps_left(job, pass) : orbits->taken;
  orbits->status = over ? (ints)AT_LIMIT : orbits->status;
}

INLINE void store_orbits(const Orbits* orbits, Pass pass, uints index, ints chosen, State state) {
  FOR_EACH_LANE(lane) {
    if (!LANE(chosen, lane)) continue;
    state.words[LANE(index, lane)] = progress_word(pass.done + LANE(orbits->taken, lane), LANE(orbits->status, lane));
    FIELD(state, real, FIELD_X, LANE(index, lane)) = LANE(orbits->x, lane);
    FIELD(state, real, FIELD_Y, LANE(index, lane)) = LANE(orbits->y, lane);
  }
}
