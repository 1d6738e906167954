// This file holds the state of directly iterated orbits, and starts, stores and resumes them.

#if !defined(ESCAPE_IS_FINAL)
#error "ESCAPE_IS_FINAL: for which c an orbit that has left the bailout circle cannot come back, as named below"
#elif !defined(KNOWN_INTERIOR)
#error "KNOWN_INTERIOR: 1 to test for the main cardioid and the period-2 bulb"
#endif

// The constants give the annulus.
#define NOWHERE 0
#define IN_ANNULUS 1
#define EVERYWHERE 2

typedef struct {
  Constants constants;
  long limit;
} Params;

#define PARAMS_ARGUMENTS Constants constants, long limit
#define PARAMS_FROM_ARGUMENTS \
  { constants, limit }

INLINE uint cost_of_step(int loop) { return 1; }

// An escaped orbit's stored z is this many steps past its count. A z that is still inside is one step short.
INLINE long steps_past_count(Constants constants, State state, uint index) {
  const real x = FIELD(state, real, FIELD_X, index), y = FIELD(state, real, FIELD_Y, index);
  return MAY_KEEP_LAST_JET && fma(x, x, y * y) <= constants.bailout_squared ? -1 : 0;
}

typedef struct {
  Jet z;
  Complexes c;
  Complexes checkpoint;  // A periodic orbit comes back to this earlier z, which is infinite when there is none.
  ints taken;            // This many steps were taken in this pass.
  ints status;
} Orbits;

INLINE void mark_periodic(Orbits* orbits, ints chosen, reals period) {
  orbits->status = chosen ? (ints)PERIODIC : orbits->status;
  reals* const place = MEASURES_CYCLES ? &orbits->checkpoint.y : &orbits->z.x;
  *place = chosen ? period : *place;
}

INLINE void start_orbits(Orbits* orbits, const Params* params, const Places* places) {
  Constants constants = params->constants;
  constants.scale = 1;
  orbits->z = first_jet(&params->constants, points_at(constants, places->offset));
  orbits->c = c_at(constants, places->offset);
  orbits->checkpoint = (Complexes){(reals)INFINITY, (reals)INFINITY};
  orbits->taken = 0;
  orbits->status = RUNNING;
}

INLINE void mark_known_interior(Orbits* orbits) {
#if KNOWN_INTERIOR
  const Complexes c = orbits->c;
  const reals from_cusp = c.x - 0.25f;
  const reals q = norm_of(from_cusp, c.y);
  mark_periodic(orbits, q * (q + from_cusp) < 0.25f * (c.y * c.y), 1);
  mark_periodic(orbits, norm_of(c.x + 1, c.y) < 0.0625f, 2);
#endif
}

INLINE void load_orbits(Orbits* orbits, const Params* params, Pass pass, const Places* places, ints used, State state) {
  start_orbits(orbits, params, places);
  if (pass.done == 0) {
    mark_known_interior(orbits);
  } else {
    orbits->z = load_jet(state, places->index);
    if (CYCLES)
      orbits->checkpoint = (Complexes){gather(state, FIELD_CHECKPOINT_X, places->index),
                                       gather(state, FIELD_CHECKPOINT_Y, places->index)};
  }
  orbits->status = used ? orbits->status : (ints)AT_LIMIT;
}

// A pass is a whole number of strides, so an orbit may overshoot the limit. Its count does not.
INLINE int steps_left(const Params* params, Pass pass) { return min(params->limit - pass.done, (long)INT_MAX); }

INLINE void apply_limit(const Params* params, Pass pass, Orbits* orbits) {
  const ints over = orbits->taken >= steps_left(params, pass);
  orbits->taken = over ? (ints)steps_left(params, pass) : orbits->taken;
  orbits->status = over ? (ints)AT_LIMIT : orbits->status;
}

INLINE void store_orbit(const Orbits* orbits, int lane, Pass pass, uint index, State state) {
  const int status = LANE_IN(const LANE_INT, orbits->status, lane);
  state.words[index] = progress_word(pass.done + LANE_IN(const LANE_INT, orbits->taken, lane), status);
  store_jet(&orbits->z, lane, state, index);
  if (!CYCLES || (status != RUNNING && !(MEASURES_CYCLES && status == PERIODIC))) return;
  FIELD(state, real, FIELD_CHECKPOINT_X, index) = LANE_IN(const real, orbits->checkpoint.x, lane);
  FIELD(state, real, FIELD_CHECKPOINT_Y, index) = LANE_IN(const real, orbits->checkpoint.y, lane);
}

#if !POOLS
INLINE void store_orbits(const Orbits* orbit, Pass pass, uint index, int chosen, State state) {
  if (chosen) store_orbit(orbit, 0, pass, index, state);
}
#endif
