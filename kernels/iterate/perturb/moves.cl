// The moves of one orbit with an extended exponent: a skip, a step, and the rebasing between them.

// z = Z[entry] + delta.
typedef struct {
  Scaled delta;
  Scaled slope[2];
  long steps;
  long crossed;  // The step at which z left the bailout circle by less than its rounding, or -1.
  uint entry;
  uint unused;
} Track;

// What drives a track: its dc, and how fast that changes with the variable that its slopes are taken by.
typedef struct {
  Scaled dc;
  wide seed;
} Drive;

INLINE int phase_of(const Track* track) { return (ulong)track->steps % PHASES; }

INLINE Scaled along_axis(wide length, int axis) {
  return (Scaled){axis == 0 ? length.mantissa : 0, axis == 1 ? length.mantissa : 0, length.exponent};
}

INLINE uint block_of(const Track* track) { return (track->entry - FIRST_ENTRY) / SKIP_STEPS; }
INLINE int size_of(Scaled a) { return size_from(fma(a.x, a.x, a.y * a.y), a.exponent); }

INLINE bool holds_skip(const Reference* reference, const Track* track) {
  const int level = track->delta.exponent < LEAST_PLAIN_EXPONENT ? 0 : LEAST_PLAIN_LEVEL;
  global const Skip* const skip = skip_from(reference->skips, reference->blocks, track->entry, level);
  return skip != 0 && size_of(track->delta) < skip->size;
}

// Takes the longest skip that holds; one must. It cannot pass an escape, a rebase or an end.
INLINE void take_skip(const Reference* reference, Track* track, const Drive* drive, const int slopes) {
  const uint block = block_of(track);
  const int size = size_of(track->delta);
  const uint aligned = block | 1U << (31 - clz(reference->blocks - block));
  int level = 31 - clz(aligned & -aligned);
  while (size >= reference->skips[skip_index(block, level)].size) --level;

  global const Skip* const skip = &reference->skips[skip_index(block, level)];
  const real4 a = MATRIX_IN(skip->a), b = MATRIX_IN(skip->b);
  for (int column = 0; column < slopes; ++column) {
    track->slope[column] = scaled_sum(image_of(a, skip->a_exponent, track->slope[column]),
                                      image_of(b, skip->b_exponent, along_axis(drive->seed, column)));
  }
  track->delta = scaled_sum(image_of(a, skip->a_exponent, track->delta), image_of(b, skip->b_exponent, drive->dc));
  track->entry += SKIP_STEPS << level;
  track->steps += SKIP_STEPS << level;
}

INLINE void take_wide_step(const Reference* reference, Track* track, const Drive* drive, const int slopes) {
  wide column[COLUMNS];
  read_columns(reference->columns, track->entry, column);
  wide dx = x_of(track->delta), dy = y_of(track->delta);
  const wide dcx = x_of(drive->dc), dcy = y_of(drive->dc);
  for (int axis = 0; axis < slopes; ++axis) {
    const Scaled seed = along_axis(drive->seed, axis);
    wide tx = x_of(track->slope[axis]), ty = y_of(track->slope[axis]);
    perturb_tangent_wide(phase_of(track), column, dx, dy, dcx, dcy, &tx, &ty, x_of(seed), y_of(seed));
    track->slope[axis] = scaled_of(tx, ty);
  }
  perturb_step_wide(phase_of(track), column, &dx, &dy, dcx, dcy);
  track->delta = scaled_of(dx, dy);
  ++track->entry;
  ++track->steps;
}

INLINE Scaled reference_plus_delta(const Reference* reference, const Track* track, int column) {
  global const wide* const columns = reference->columns + (ulong)track->entry * COLUMNS + column;
  return scaled_sum(scaled_of(columns[0], columns[1]), track->delta);
}

// When z is about as near to a critical point as to the reference, it goes on beside that point's own orbit. This keeps
// delta from ever being the small difference of large numbers, which is what a glitch is.
INLINE void rebase(const Reference* reference, Track* track, Scaled z) {
  const Track before = *track;
  Scaled bound = {track->delta.x * REBASING_RATIO, track->delta.y * REBASING_RATIO, track->delta.exponent};
  for (int point = 0; point < CRITICAL_POINTS; ++point) {
    const Scaled from_point = CRITICAL_AT_ZERO ? z : reference_plus_delta(reference, &before, CRITICAL_COLUMN(point));
    if (!is_shorter(from_point, bound)) continue;
    track->delta = bound = from_point;
    track->entry = reference->origins[phase_of(track) * CRITICAL_POINTS + point];
  }
}

// Beside a graze, |z|² - |Z|² = (Z + z)·delta tells the side. An orbit that has crossed by a hair has its count, but
// goes on until z shows it too, because smooth coloring needs that z.
INLINE bool has_left(const Job* job, Track* track, Scaled z) {
  const Reference* const reference = &job->reference;
  const real bailout_squared = job->constants.bailout_squared;
  const int graze = alert_at(reference, track->entry) >= FLT_MAX ? graze_at(reference->grazes, track->entry) : -1;
  if (graze < 0) return !(norm_in(z, 0) <= bailout_squared);

  global const real* const columns = reference->entries + (ulong)track->entry * ENTRY_REALS;
  const real2 sum = (real2)(columns[0], columns[1]) + parts_in(z, 0);
  const wide growth = wide_scaled(fma(sum.x, track->delta.x, sum.y * track->delta.y), track->delta.exponent);
  if (track->crossed < 0 && wide_sub(reference->grazes.margins[graze], growth).mantissa < 0)
    track->crossed = track->steps;
  return !(norm_in(z, 0) <= bailout_squared * (1 + power_of_two(-MANTISSA_BITS / 3)));
}

// Readies the track for a step, and gives its z. Returns false when that has escaped. A second call changes nothing.
INLINE bool arrive(const Job* job, Track* track, Scaled* z) {
  const Reference* const reference = &job->reference;
  while (true) {
    *z = reference_plus_delta(reference, track, 0);
    if (has_left(job, track, *z)) return false;
    rebase(reference, track, *z);
    if (alert_at(reference, track->entry) < INFINITY) return true;

    int end = 0;
    while (reference->ends[end].x != track->entry) ++end;
    track->delta = scaled_sum(track->delta, scaled_of(reference->gaps[2 * end], reference->gaps[2 * end + 1]));
    track->entry = reference->ends[end].y;
  }
}
