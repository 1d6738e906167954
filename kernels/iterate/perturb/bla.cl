// Builds the table of bilinear approximations, and the entries that plain steps read.

// The relative error that a skip allows each of its steps.
#define TOLERANCE_EXPONENT (-24)

typedef struct {
  Linear a, b;
  wide reach;
} Bilinear;

INLINE Linear composed(Linear outer, Linear inner, Linear added) {
  return linear_of(scaled_sum(image_of(outer.parts, outer.exponent, column_of(inner, 0)), column_of(added, 0)),
                   scaled_sum(image_of(outer.parts, outer.exponent, column_of(inner, 1)), column_of(added, 1)));
}

// The second holds for what the first can make of a delta, with any dc in the view.
LONG Bilinear joined(Bilinear first, Bilinear second, wide c_radius) {
  const wide room = wide_sub(second.reach, wide_mul(stretch_of(first.b), c_radius));
  const Linear nothing = {(real4)0, ZERO_EXPONENT};
  return (Bilinear){composed(second.a, first.a, nothing), composed(second.a, first.b, second.b),
                    wide_min(first.reach, wide_div(room, stretch_of(first.a)))};
}

INLINE Linear derivative_at(int phase, const wide* column, bool by_c) {
  const wide zero = wide_of(0);
  Scaled images[2];
  for (int axis = 0; axis < (CONFORMAL ? 1 : 2); ++axis) {
    const wide x = wide_of(axis == 0), y = wide_of(axis == 1);
    wide tx = wide_of(!by_c && axis == 0), ty = wide_of(!by_c && axis == 1);
    perturb_tangent_wide(phase, column, zero, zero, zero, zero, &tx, &ty, by_c ? x : zero, by_c ? y : zero);
    images[axis] = scaled_of(tx, ty);
  }
  return linear_of(images[0], images[CONFORMAL ? 0 : 1]);
}

INLINE wide length_of(wide x, wide y) {
  const Scaled both = scaled_of(x, y);
  return wide_scaled(sqrt(norm_in(both, both.exponent)), both.exponent);
}

// A step is linear while delta is small beside the distance to a critical point, crosses no fold, and cannot escape.
LONG Bilinear step_at(int phase, const wide* column, wide to_bailout, wide c_radius) {
  wide reach = to_bailout;
  for (int point = 0; point < CRITICAL_POINTS; ++point) {
    const wide distance = length_of(column[CRITICAL_COLUMN(point)], column[CRITICAL_COLUMN(point) + 1]);
    reach = wide_min(reach, wide_mul(distance, wide_scaled((real)2 / (DEGREE - 1), TOLERANCE_EXPONENT)));
  }
  return (Bilinear){derivative_at(phase, column, false), derivative_at(phase, column, true),
                    within_folds(phase, column, reach, c_radius)};
}

INLINE bool is_end(global const uint2* ends, uint end_count, uint entry) {
  bool found = false;
  for (uint end = 0; end < end_count; ++end) found = found || ends[end].x == entry;
  return found;
}

INLINE void write_skip(global Skip* skip, Bilinear map) {
  const real4 a = map.a.parts.xzyw, b = map.b.parts.xzyw;
  for (int i = 0; i < (CONFORMAL ? 2 : 4); ++i) {
    skip->a[i] = i == 0 ? a.x : i == 1 ? a.y : i == 2 ? a.z : a.w;
    skip->b[i] = i == 0 ? b.x : i == 1 ? b.y : i == 2 ? b.z : b.w;
  }
  skip->a_exponent = map.a.exponent;
  skip->b_exponent = map.b.exponent;
  const bool usable = map.reach.mantissa > 0;
  // A reach of 0 would let a delta of 0 through, so one that is unusable stays negative.
  skip->reach = wide_select(wide_of(usable ? -1 : 1), map.reach, wide_of(-1));
  skip->size = usable ? size_from(map.reach.mantissa * map.reach.mantissa, map.reach.exponent) : INT_MIN;
}

INLINE Bilinear read_skip(global const Skip* skip) {
  return (Bilinear){{MATRIX_IN(skip->a), skip->a_exponent}, {MATRIX_IN(skip->b), skip->b_exponent}, skip->reach};
}

// `view` holds the bailout and the largest dc in units of 2^exponent.
kernel void make_skips(uint count, global const wide* columns, global const uchar* phases, global const uint2* ends,
                       uint end_count, GRAZE_PARAMETERS, real2 view, int exponent, global Skip* skips) {
  const uint block = get_global_id(0);
  if (block >= count) return;
  const wide c_radius = wide_scaled(view.y, exponent);
  const Grazes grazes = GRAZES_FROM_PARAMETERS;
  Bilinear all;
#pragma unroll 1
  for (int step = 0; step < SKIP_STEPS; ++step) {
    const uint entry = FIRST_ENTRY + block * SKIP_STEPS + step;
    wide column[COLUMNS];
    read_columns(columns, entry, column);
    const int graze = graze_at(grazes, entry);
    wide to_bailout = wide_sub(wide_of(view.x), length_of(column[0], column[1]));
    if (graze >= 0) to_bailout = wide_div(grazes.margins[graze], wide_of(4 * view.x));
    Bilinear one = step_at(PHASES > 1 ? phases[entry] : 0, column, to_bailout, c_radius);
    if (is_end(ends, end_count, entry)) one.reach = wide_of(-1);
    all = step == 0 ? one : joined(all, one, c_radius);
  }
  write_skip(&skips[skip_index(block, 0)], all);
}

kernel void join_skips(uint count, int level, real2 view, int exponent, global Skip* skips) {
  if (get_global_id(0) >= count) return;
  const uint block = (uint)get_global_id(0) << level;
  const Bilinear first = read_skip(&skips[skip_index(block, level - 1)]);
  const Bilinear second = read_skip(&skips[skip_index(block + (1U << (level - 1)), level - 1)]);
  write_skip(&skips[skip_index(block, level)], joined(first, second, wide_scaled(view.y, exponent)));
}

kernel void make_entries(uint count, global const wide* columns, global const uint2* ends, uint end_count,
                         GRAZE_PARAMETERS, uint blocks, global const Skip* skips, global real* entries) {
  const uint entry = get_global_id(0);
  if (entry >= count) return;
  global real* const values = entries + (ulong)entry * ENTRY_REALS;
  for (int i = 0; i < ENTRY_REALS; ++i) values[i] = i < COLUMNS ? real_in(columns[(ulong)entry * COLUMNS + i], 0) : 0;

  real reach = power_of_two(LEAST_PLAIN_EXPONENT + 1);
  global const Skip* const skip = skip_from(skips, blocks, entry, LEAST_PLAIN_LEVEL);
  // The margin covers the rounding of sizes, so that no delta that may skip goes unnoticed.
  if (skip != 0) reach = fmax(reach, 1.01f * real_in(skip->reach, 0));
  const Grazes grazes = GRAZES_FROM_PARAMETERS;
  values[COLUMNS] = is_end(ends, end_count, entry) ? INFINITY : graze_at(grazes, entry) >= 0 ? FLT_MAX : reach * reach;
}
