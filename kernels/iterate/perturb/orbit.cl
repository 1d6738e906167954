// Perturbed iteration: the state of orbits, and how they start, are kept and are resumed.
// A running orbit keeps delta in the fields of z. A finished one keeps z itself, as direct iteration does.

// core/render/stages/program.cpp counts these.
enum {
  FIELD_MOVES = FIRST_OWN_FIELD,
  FIELD_CROSSED,          // Of a finished orbit: the steps that its z is past its count, or -1 if the next overflows.
  FIELD_PLACE,            // The exponent of delta, and the entry.
  FIELD_SLOPE_EXPONENTS,  // This and the rest are there only when they are used.
  FIELD_ANCHOR_X = FIELD_SLOPE_EXPONENTS + (SLOPES > 0),
  FIELD_ANCHOR_Y,
  FIELD_ANCHOR_PLACE,
  FIELD_ANCHOR_STEPS
};

INLINE long steps_past_count(Constants constants, State state, uint index) {
  return FIELD(state, long, FIELD_CROSSED, index);
}

// An earlier place, to which a periodic orbit comes back. Entry 0 stands for none.
typedef struct {
  Scaled delta;
  long steps;
  uint entry;
  uint unused;
} Anchor;

typedef struct {
  Track track;
  Drive drive;
  Anchor anchor;
  long moves;  // A step is one, and so is a skip of any length.
  int status;
  int budget;  // What is left of this pass, in plain steps.
} Orbit;

typedef struct {
  Orbit each[LANES];
  ints status;
} Orbits;

INLINE Scaled load_scaled(State state, int field, uint index, int exponent) {
  return (Scaled){FIELD(state, real, field, index), FIELD(state, real, field + 1, index), exponent};
}

INLINE void store_parts(real2 parts, State state, int field, uint index) {
  FIELD(state, real, field, index) = parts.x;
  FIELD(state, real, field + 1, index) = parts.y;
}

INLINE void start_orbit(Orbit* orbit, const Job* job, real2 offset) {
  const wide unit = wide_scaled(1, job->reference.exponent);
  orbit->track.delta = scaled(offset, unit.exponent);
  for (int column = 0; column < 2; ++column) orbit->track.slope[column] = along_axis(unit, column);
  orbit->track.steps = 0;
  orbit->track.crossed = -1;
  orbit->track.entry = FIRST_ENTRY;
  orbit->drive.dc = JULIA ? scaled(0, 0) : orbit->track.delta;
  orbit->drive.seed = JULIA ? wide_of(0) : unit;
  orbit->anchor = (Anchor){scaled(0, 0), 0, 0};
  orbit->moves = 0;
}

INLINE void resume_orbit(Orbit* orbit, State state, uint index) {
  const int2 place = FIELD(state, int2, FIELD_PLACE, index);
  orbit->track.delta = load_scaled(state, FIELD_X, index, place.x);
  orbit->track.entry = place.y;
  orbit->track.steps = steps_at(state, index);
  orbit->track.crossed = FIELD(state, long, FIELD_CROSSED, index);
  orbit->moves = FIELD(state, ulong, FIELD_MOVES, index) >> 2;
  for (int column = 0; column < SLOPES; ++column) {
    const int2 exponents = FIELD(state, int2, FIELD_SLOPE_EXPONENTS, index);
    orbit->track.slope[column] =
        load_scaled(state, FIELD_SLOPES + 2 * column, index, column == 0 ? exponents.x : exponents.y);
  }
  if (!CYCLES) return;
  const int2 anchor = FIELD(state, int2, FIELD_ANCHOR_PLACE, index);
  orbit->anchor = (Anchor){load_scaled(state, FIELD_ANCHOR_X, index, anchor.x),
                           FIELD(state, long, FIELD_ANCHOR_STEPS, index), anchor.y};
}

INLINE void store_orbit(const Orbit* orbit, State state, uint index) {
  const Track* const track = &orbit->track;
  const bool running = orbit->status == RUNNING;
  const bool crossed = !running && track->crossed >= 0;
  const long count = crossed ? track->crossed : track->steps;
  state.words[index] = progress_word(count, crossed ? ESCAPED : orbit->status);
  FIELD(state, long, FIELD_CROSSED, index) = running ? track->crossed : track->steps - count;
  FIELD(state, ulong, FIELD_MOVES, index) = progress_word(orbit->moves, orbit->status);
  store_parts(parts_in(track->delta, running ? track->delta.exponent : 0), state, FIELD_X, index);
  for (int column = 0; column < SLOPES; ++column) {
    const Scaled slope = track->slope[column];
    store_parts(parts_in(slope, running ? slope.exponent : 0), state, FIELD_SLOPES + 2 * column, index);
  }
  if (!running) return;
  FIELD(state, int2, FIELD_PLACE, index) = (int2)(track->delta.exponent, track->entry);
  if (SLOPES > 0)
    FIELD(state, int2, FIELD_SLOPE_EXPONENTS, index) = (int2)(track->slope[0].exponent, track->slope[1].exponent);
  if (!CYCLES) return;
  store_parts((real2)(orbit->anchor.delta.x, orbit->anchor.delta.y), state, FIELD_ANCHOR_X, index);
  FIELD(state, int2, FIELD_ANCHOR_PLACE, index) = (int2)(orbit->anchor.delta.exponent, orbit->anchor.entry);
  FIELD(state, long, FIELD_ANCHOR_STEPS, index) = orbit->anchor.steps;
}

// Starts the orbits, or resumes them. Lanes that are not `used` stay idle.
INLINE void take_up_orbits(Orbits* orbits, const Job* job, Pass pass, const Places* places, ints used, State state) {
  const RealsByLane x = {places->offset.x}, y = {places->offset.y};
  const UintsByLane index = {places->index};
  const IntsByLane is_used = {used};
  FOR_EACH_LANE_IN_TURN(lane) {
    Orbit* const orbit = &orbits->each[lane];
    start_orbit(orbit, job, (real2)(x.lane[lane], y.lane[lane]));
    orbit->status = is_used.lane[lane] ? RUNNING : AT_LIMIT;
    orbit->budget = pass.steps;
    if (pass.done > 0 && is_used.lane[lane]) resume_orbit(orbit, state, index.lane[lane]);
  }
}

INLINE void store_orbits(const Orbits* orbits, Pass pass, uints indices, ints chosen, State state) {
  const UintsByLane index = {indices};
  const IntsByLane is_chosen = {chosen};
  FOR_EACH_LANE_IN_TURN(lane) {
    if (is_chosen.lane[lane]) store_orbit(&orbits->each[lane], state, index.lane[lane]);
  }
}
