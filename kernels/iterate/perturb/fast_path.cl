// The fast path takes perturbed steps in reals, in all lanes at once, until some lane needs the slow path.

// A warp's lane that needs the slow path waits for the others, and this bounds the wait. A CPU's vector stops at once.
#define MOST_FAST_STEPS (LANES == 1 ? 128 : INT_MAX)

// An idle lane has zeros, which stay zeros, and is not `active`.
typedef struct {
  RealsByLane dx, dy, dcx, dcy;
#if DERIVATIVES
  RealsByLane tx[DERIVATIVES], ty[DERIVATIVES];
#endif
#if STATISTICS
  RealsByLane statistics[STATISTICS];
#endif
  UintsByLane entry;
  IntsByLane active;
  IntsByLane key;          // This is the checkpoint's key.
  IntsByLane first_phase;  // The lane had this phase, or would have had it, when the clock was 0.
  IntsByLane overflows;    // The lane has stopped before a step that overflows.
  int due[LANES];          // The lane must return to the slow path when the clock reaches this.
  int clock;               // The clock counts the fast path's steps in this pass.
} FastPath;

typedef struct {
  reals column[COLUMNS];
  reals threshold;
} Entries;

INLINE void read_entry(Entries* entries, const Reference* reference, uint entry) {
  global const real* const values = reference->entries + (ulong)entry * ENTRY_REALS;
  for (int i = 0; i < COLUMNS; ++i) entries->column[i] = values[i];
  entries->threshold = values[COLUMNS];
}

INLINE void read_entries(Entries* entries, const Reference* reference, uints entry) {
  FOR_EACH_LANE(lane) {
    global const real2* const pairs =
        (global const real2*)(reference->entries + (ulong)LANE(entry, lane) * ENTRY_REALS);
#pragma unroll
    for (int i = 0; i < COLUMNS; ++i) LANE(entries->column[i], lane) = i % 2 == 0 ? pairs[i / 2].x : pairs[i / 2].y;
    LANE(entries->threshold, lane) = COLUMNS % 2 == 0 ? pairs[COLUMNS / 2].x : pairs[COLUMNS / 2].y;
  }
}

typedef struct {
  Jet delta;
  reals norm;  // This is |delta|².
  uints entry;
} Lanes;

// This is rebase() of moves.cl for all lanes. It keeps `here` up to date, and returns whether any lane has rebased.
INLINE bool rebase_lanes(const Reference* reference, Lanes* lanes, Entries* here, ints phase, ints active) {
  const Jet delta = lanes->delta;
  bool moved = false;
  reals bound = lanes->norm * REBASING_RATIO_SQUARED;
#pragma unroll
  for (int point = 0; point < CRITICAL_POINTS; ++point) {
    const reals x = here->column[CRITICAL_COLUMN(point)] + delta.x;
    const reals y = here->column[CRITICAL_COLUMN(point) + 1] + delta.y;
    const reals norm = norm_of(x, y);
    const ints nearer = norm < bound && active;
    if (!ANY(nearer)) continue;
    moved = true;
    lanes->delta.x = nearer ? x : lanes->delta.x;
    lanes->delta.y = nearer ? y : lanes->delta.y;
    lanes->norm = nearer ? norm : lanes->norm;
    bound = nearer ? norm : bound;
    uints origin;
    FOR_EACH_LANE(lane)
    LANE(origin, lane) = reference->origins[(PHASES > 1 ? LANE(phase, lane) : 0) * CRITICAL_POINTS + point];
    lanes->entry = CONVERT(int_lanes, nearer) ? origin : lanes->entry;
    if (PHASES * CRITICAL_POINTS > 1) continue;
    Entries start;
    read_entry(&start, reference, reference->origins[0]);
    for (int i = 0; i < COLUMNS; ++i) here->column[i] = nearer ? start.column[i] : here->column[i];
    here->threshold = nearer ? start.threshold : here->threshold;
  }
  if (PHASES * CRITICAL_POINTS > 1 && moved) read_entries(here, reference, lanes->entry);
  return moved;
}

// A step is quiet when no lane escapes, rebases or needs the slow path. A vector tests that far faster than it makes
// each mask: non-negative numbers are ordered like their bits, so the signs of their differences can be ORed together.
INLINE bool is_quiet(const Params* params, const Lanes* lanes, const Entries* here, ints key, ints active) {
#if LANES == 1
  return false;
#else
  const ints norm = __builtin_astype(lanes->norm, ints);
  const ints z_norm =
      __builtin_astype(norm_of(here->column[0] + lanes->delta.x, here->column[1] + lanes->delta.y), ints);
  ints signs =
      (BITS_OF(params->constants.bailout_squared) - z_norm) | z_norm | (norm - __builtin_astype(here->threshold, ints));
  const ints bound = __builtin_astype(lanes->norm * REBASING_RATIO_SQUARED, ints);
  for (int point = 0; point < CRITICAL_POINTS; ++point) {
    const reals* const from = &here->column[CRITICAL_COLUMN(point)];
    signs |= __builtin_astype(norm_of(from[0] + lanes->delta.x, from[1] + lanes->delta.y), ints) - bound;
  }
  if (CYCLES) signs |= (keys_of(lanes->norm) ^ key) - 1;
  return !ANY(signs & active);
#endif
}

INLINE void step_lanes(Jet* delta, const Entries* here, Complexes dc, real seed, ints phase) {
#pragma unroll
  for (int each = 0; each < PHASES; ++each) {
    if (PHASES > 1 && !ANY(phase == each)) continue;
    Jet next = *delta;
#if DERIVATIVES
    for (int axis = 0; axis < DERIVATIVES; ++axis) {
      perturb_tangent(each, here->column, next.x, next.y, dc.x, dc.y, &next.dx[axis], &next.dy[axis],
                      axis == 0 ? seed : 0, axis == 1 ? seed : 0);
    }
#endif
    perturb_step(each, here->column, &next.x, &next.y, dc.x, dc.y);
    choose_jet(delta, PHASES > 1 ? phase == each : (ints)MASK(true), &next);
  }
}

// The result marks the lanes that need the slow path, apart from those that have only reached their `due` time.
INLINE ints run_fast_path(const Params* params, FastPath* fast) {
  Lanes lanes;
  lanes.delta.x = fast->dx.all;
  lanes.delta.y = fast->dy.all;
  lanes.entry = fast->entry.all;
  FOR_EACH_STATISTIC(k, lanes.delta.statistics[k] = fast->statistics[k].all);
#if DERIVATIVES
  for (int axis = 0; axis < DERIVATIVES; ++axis) {
    lanes.delta.dx[axis] = fast->tx[axis].all;
    lanes.delta.dy[axis] = fast->ty[axis].all;
  }
#endif
  const ints active = LANES == 1 ? (ints)MASK(true) : fast->active.all;
  int steps = MOST_FAST_STEPS;
  uint least_entry = UINT_MAX, greatest_entry = 0;
  FOR_EACH_LANE(lane) {
    steps = min(steps, fast->due[lane] - fast->clock);
    least_entry = min(least_entry, LANE(active, lane) ? fast->entry.lane[lane] : UINT_MAX);
    greatest_entry = max(greatest_entry, fast->entry.lane[lane]);
  }
  // Neighboring pixels share an entry for many steps, and then a vector need not gather.
  bool together = LANES > 1 && least_entry == greatest_entry;

  ints stopped = MASK(false);
  if (MAY_OVERFLOW) fast->overflows.all = MASK(false);
  int step = 0;
#pragma unroll 1
  for (; step < steps; ++step) {
    Entries here;
    if (together) {
      read_entry(&here, &params->reference, least_entry + step);
    } else {
      read_entries(&here, &params->reference, lanes.entry);
    }
    const ints phase = (fast->first_phase.all + (fast->clock + step)) % PHASES;
    lanes.norm = norm_of(lanes.delta.x, lanes.delta.y);
    if (!is_quiet(params, &lanes, &here, fast->key.all, active)) {
      const ints escaped = !IS_INSIDE(params, here.column[0] + lanes.delta.x, here.column[1] + lanes.delta.y);
      if (rebase_lanes(&params->reference, &lanes, &here, phase, active && !escaped)) together = false;
      const ints needs_slow_path =
          escaped || lanes.norm < here.threshold || (CYCLES && keys_of(lanes.norm) == fast->key.all);
      if (ANY(needs_slow_path && active)) {
        stopped = needs_slow_path && active;
        break;
      }
    }
    Jet next = lanes.delta;
    FOR_EACH_STATISTIC(k, next.statistics[k] =
                              next_statistic(k, next.statistics[k], here.column[0] + next.x, here.column[1] + next.y));
    step_lanes(&next, &here, (Complexes){fast->dcx.all, fast->dcy.all}, JULIA ? 0 : params->constants.scale, phase);
    if (MAY_OVERFLOW) {
      fast->overflows.all = active && !(norm_of(next.x, next.y) < power_of_two(2 * OVERFLOWING_EXPONENT));
      if (ANY(fast->overflows.all)) {
        stopped = fast->overflows.all;
        break;
      }
    }
    lanes.delta = next;
    lanes.entry += CONVERT(uints, active) & 1;
  }

  fast->clock += step;
  fast->dx.all = lanes.delta.x;
  fast->dy.all = lanes.delta.y;
  fast->entry.all = lanes.entry;
  FOR_EACH_STATISTIC(k, fast->statistics[k].all = lanes.delta.statistics[k]);
#if DERIVATIVES
  for (int axis = 0; axis < DERIVATIVES; ++axis) {
    fast->tx[axis].all = lanes.delta.dx[axis];
    fast->ty[axis].all = lanes.delta.dy[axis];
  }
#endif
  return stopped;
}
