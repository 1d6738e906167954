// Direct iteration: the state of one orbit, and how it starts, is kept and is resumed.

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

// core/render/program.cpp counts these.
enum { FIELD_X = 1, FIELD_Y, FIELD_PERIOD };

typedef struct {
  Progress progress;
  real x, y;
  real cx, cy;
  uint period;
} Orbit;

// False for NaN too, which is what an overflow turns into.
INLINE bool is_inside(const Job* job, real x, real y) { return fma(x, x, y * y) <= job->constants.bailout_squared; }

// The period of a point in the main cardioid or the period-2 bulb, else 0.
INLINE uint known_period(real x, real y) {
  const real from_cusp = x - 0.25f;
  const real q = fma(from_cusp, from_cusp, y * y);
  if (q * (q + from_cusp) < 0.25f * (y * y)) return 1;
  return fma(x + 1, x + 1, y * y) < 0.0625f ? 2 : 0;
}

INLINE Orbit orbit_at(const Job* job, real2 offset) {
  Orbit orbit = {{0, RUNNING}};
  orbit.x = orbit.cx = job->constants.center_x + offset.x;
  orbit.y = orbit.cy = job->constants.center_y + offset.y;
  return orbit;
}

INLINE Orbit start_orbit(const Job* job, real2 offset) {
  Orbit orbit = orbit_at(job, offset);
#if KNOWN_INTERIOR
  orbit.period = known_period(orbit.cx, orbit.cy);
  if (orbit.period != 0) orbit.progress.status = SETTLED;
#endif
  return orbit;
}

INLINE Orbit load_orbit(const Job* job, real2 offset, State state, uint index) {
  Orbit orbit = orbit_at(job, offset);
  orbit.progress = load_progress(state, index);
  orbit.x = FIELD(state, real, FIELD_X, index);
  orbit.y = FIELD(state, real, FIELD_Y, index);
  return orbit;
}

INLINE void store_orbit(const Orbit* orbit, State state, uint index) {
  store_progress(state, index, orbit->progress);
  FIELD(state, real, FIELD_X, index) = orbit->x;
  FIELD(state, real, FIELD_Y, index) = orbit->y;
  if (orbit->progress.status == SETTLED) FIELD(state, uint, FIELD_PERIOD, index) = orbit->period;
}

// How many of a pass's steps the orbit may take.
INLINE int allowance(const Job* job, const Orbit* orbit, int steps) {
  return orbit->progress.status == RUNNING ? (int)min((long)steps, job->limit - orbit->progress.steps) : 0;
}

INLINE void update_status(const Job* job, Orbit* orbit, bool inside) {
  if (orbit->progress.status != RUNNING) return;
  orbit->progress.status = orbit->progress.steps == job->limit ? AT_LIMIT : inside ? RUNNING : ESCAPED;
}
