// These kernels build the table of bilinear approximations (BLA).

// A BLA allows each of its steps a relative error of 2^TOLERANCE_EXPONENT.
#define TOLERANCE_EXPONENT (-24)

typedef struct {
  floatexp2x2 a, b;
  floatexp radius;
} Bilinear;

INLINE floatexp2x2 composed(floatexp2x2 outer, floatexp2x2 inner, floatexp2x2 added) {
  return floatexp2x2_of(floatexp2_add(image_of(outer.parts, outer.exponent, column_of(inner, 0)), column_of(added, 0)),
                        floatexp2_add(image_of(outer.parts, outer.exponent, column_of(inner, 1)), column_of(added, 1)));
}

// The joined validity radius keeps the first BLA's result within the second's radius, for any dc in the view.
CPU_CALL Bilinear joined(Bilinear first, Bilinear second, floatexp c_radius) {
  const floatexp room = floatexp_sub(second.radius, floatexp_mul(stretch_of(first.b), c_radius));
  const floatexp2x2 nothing = {(real4)0, ZERO_EXPONENT};
  return (Bilinear){composed(second.a, first.a, nothing), composed(second.a, first.b, second.b),
                    floatexp_min(first.radius, floatexp_div(room, stretch_of(first.a)))};
}

INLINE floatexp2x2 derivative_at(int phase, const floatexp* column, bool by_c) {
  const floatexp zero = floatexp_of(0);
  floatexp2 images[2];
  for (int axis = 0; axis < (CONFORMAL ? 1 : 2); ++axis) {
    const floatexp x = floatexp_of(axis == 0), y = floatexp_of(axis == 1);
    floatexp tx = floatexp_of(!by_c && axis == 0), ty = floatexp_of(!by_c && axis == 1);
    perturb_tangent_floatexp(phase, column, zero, zero, zero, zero, zero, zero, &tx, &ty, by_c ? x : zero,
                             by_c ? y : zero, zero, zero);
    images[axis] = floatexp2_of(tx, ty);
  }
  return floatexp2x2_of(images[0], images[CONFORMAL ? 0 : 1]);
}

INLINE floatexp length_of(floatexp x, floatexp y) {
  const floatexp2 both = floatexp2_of(x, y);
  return floatexp_scaled(sqrt(norm_in(both, both.exponent)), both.exponent);
}

// The result is a length of delta within which z cannot escape. It is negative if Z has escaped.
CPU_CALL floatexp distance_to_bailout(const floatexp* column, NearBailout near_bailout, Entry entry, real bailout) {
  const int near = near_bailout_index(near_bailout, entry);
  return near >= 0 ? floatexp_div(near_bailout.margins[near], floatexp_of(4 * bailout))
                   : floatexp_sub(floatexp_of(bailout), length_of(column[0], column[1]));
}

INLINE floatexp distance_to_critical_points(const floatexp* column) {
  floatexp least;
  for (int point = 0; point < CRITICAL_POINTS; ++point) {
    const floatexp distance = length_of(column[CRITICAL_COLUMN(point)], column[CRITICAL_COLUMN(point) + 1]);
    least = point == 0 ? distance : floatexp_min(least, distance);
  }
  return least;
}

// A step is linear while delta is small beside the distance to a critical point, crosses no fold, and cannot escape.
CPU_CALL Bilinear step_at(int phase, const floatexp* column, floatexp to_bailout, floatexp c_radius) {
  const floatexp tolerance = floatexp_scaled((real)2 / (DEGREE - 1), TOLERANCE_EXPONENT);
  const floatexp radius = floatexp_min(to_bailout, floatexp_mul(distance_to_critical_points(column), tolerance));
  return (Bilinear){derivative_at(phase, column, false), derivative_at(phase, column, true),
                    within_folds(phase, column, radius, c_radius)};
}

INLINE void write_bla(global Bla* bla, Bilinear map) {
  const real4 a = map.a.parts.xzyw, b = map.b.parts.xzyw;
  for (int i = 0; i < (CONFORMAL ? 2 : 4); ++i) {
    bla->a[i] = i == 0 ? a.x : i == 1 ? a.y : i == 2 ? a.z : a.w;
    bla->b[i] = i == 0 ? b.x : i == 1 ? b.y : i == 2 ? b.z : b.w;
  }
  bla->a_exponent = map.a.exponent;
  bla->b_exponent = map.b.exponent;
  // A BLA does not map the delta of zprev.
  const bool usable = !USES_PREVIOUS && map.radius.mantissa > 0;
  // A validity radius of 0 would let a delta of 0 through, so an unusable BLA gets a negative one.
  bla->radius = floatexp_select(floatexp_of(usable ? -1 : 1), map.radius, floatexp_of(-1));
  bla->size = usable ? size_from(map.radius.mantissa, map.radius.exponent) : INT_MIN;
  bla->linear_size = INT_MAX;
}

INLINE Bilinear read_bla(global const Bla* bla) {
  return (Bilinear){{MATRIX_IN(bla->a), bla->a_exponent}, {MATRIX_IN(bla->b), bla->b_exponent}, bla->radius};
}

// `view` holds the bailout, and then the largest |dc| in units of 2^exponent. The columns and the phases at
// FIRST_ENTRY are those of `first_entry`.
kernel void make_bla_leaves(uint count, ulong first_entry, global const floatexp* columns, global const uchar* phases,
                            global const ulong2* ends, uint end_count, NEAR_BAILOUT_ARGUMENTS, real2 view, int exponent,
                            global Bla* bla_table) {
  const uint leaf = get_global_id(0);
  if (leaf >= count) return;
  const floatexp c_radius = floatexp_scaled(view.y, exponent);
  const NearBailout near_bailout = NEAR_BAILOUT_FROM_ARGUMENTS;
  Bilinear all;
  // An orbit that converges must know its previous z, so the step after a BLA must not converge either.
  const bool looks_ahead = CONVERGES && leaf + 1 < count;
#pragma unroll 1
  for (int step = 0; step < BLA_STEPS + looks_ahead; ++step) {
    const uint index = FIRST_ENTRY + leaf * BLA_STEPS + step;
    const Entry entry = first_entry + (index - FIRST_ENTRY);
    floatexp column[COLUMNS];
    read_columns(columns, index, column);
    const floatexp to_bailout = distance_to_bailout(column, near_bailout, entry, view.x);
    Bilinear one = step_at(PHASES > 1 ? phases[index] : 0, column, to_bailout, c_radius);
    if (is_among_ends(ends, end_count, entry)) one.radius = floatexp_of(-1);
    const Bilinear longer = step == 0 ? one : joined(all, one, c_radius);
    if (step < BLA_STEPS) all = longer;
    all.radius = longer.radius;
  }
  if (CONVERGES && !looks_ahead) all.radius = floatexp_of(-1);
  write_bla(&bla_table[bla_index(leaf, 0)], all);
}

kernel void join_bla_level(uint count, int level, real2 view, int exponent, global Bla* bla_table) {
  if (get_global_id(0) >= count) return;
  const uint leaf = (uint)get_global_id(0) << level;
  const Bilinear first = read_bla(&bla_table[bla_index(leaf, level - 1)]);
  const Bilinear second = read_bla(&bla_table[bla_index(leaf + (1U << (level - 1)), level - 1)]);
  write_bla(&bla_table[bla_index(leaf, level)], joined(first, second, floatexp_scaled(view.y, exponent)));
}
