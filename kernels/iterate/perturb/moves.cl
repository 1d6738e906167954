// The slow path moves one orbit in floatexp: it applies a BLA or takes a step, and rebases between them.

// Confirming a cycle may take more columns of derivatives than a distance does.
#define MOST_COLUMNS (USES_PREVIOUS ? 4 : 2)

// The orbit's z is Z[entry] + delta.
typedef struct {
  floatexp2 delta;
  floatexp2 derivative[MOST_COLUMNS];
#if KEEPS_PREVIOUS
  // These are the delta of zprev, or the previous z itself where the formula has no zprev, and then its derivatives.
  floatexp2 previous[1 + MOST_COLUMNS];
#endif
#if OBSERVES_STEPS
  real observed[OBSERVED_REALS];
#endif
  long steps;
  long crossed;  // This is the escape count when that is known before z shows it, or else -1.
  Entry entry;
  Replay replay;
} PerturbedState;

// A Dc holds an orbit's dc, and as `seed` the derivative of dc by the variable that the orbit's derivatives are by.
typedef struct {
  floatexp2 value;
  floatexp seed;
} Dc;

#if KEEPS_PREVIOUS
#define PREVIOUS_OF(pixel, k) (pixel)->previous[k]
#define SET_PREVIOUS(pixel, k, value) (pixel)->previous[k] = (value)
#else
#define PREVIOUS_OF(pixel, k) floatexp2_scaled(0, 0)
#define SET_PREVIOUS(pixel, k, value)
#endif

INLINE int phase_of(const PerturbedState* pixel) { return (ulong)pixel->steps % PHASES; }

// These macros say what the fast path can do with a delta of this size. They take one orbit, or one for each lane.
#define MAY_SKIP(block, size) (((size) < (block).bla_size) & ((size) >= SIZE_OF_POWER(LEAST_LINEAR_EXPONENT)))
#define FITS_FAST_PATH(block, entry, size)                                  \
  (((SPECIAL_ENTRIES((block).special) >> PLACE_IN_BLOCK(entry) & 1) == 0) & \
   (((size) >= (block).least_size) | ((PLACE_IN_BLOCK(entry) == 0) & MAY_SKIP(block, size))))

INLINE bool fits_fast_path(const Reference* reference, const PerturbedState* pixel) {
  if (IS_IN_TAIL(pixel->entry)) return false;
  const Block block = reference->blocks[BLOCK_OF(pixel->entry)];
  const int size = size_of(pixel->delta);
  return FITS_FAST_PATH(block, pixel->entry, size);
}

INLINE bool bla_holds(const Reference* reference, const PerturbedState* pixel, int level) {
  // The blocks of a head set the same bound.
  if (HAS_SERIES && IS_IN_TAIL(pixel->entry) && size_of(pixel->delta) >= SIZE_OF_POWER(LONG_DELTA_EXPONENT))
    return false;
  return size_of(pixel->delta) < bla_size_at(tree_at(reference, pixel->entry), pixel->entry, level);
}

// This applies the longest valid BLA, and needs bla_holds(). No BLA passes an escape, a rebase or an end.
// The result is that BLA.
INLINE global const Bla* apply_bla(const Reference* reference, PerturbedState* pixel, const Dc* dc,
                                   const int derivatives, uint most_leaves) {
  const int size = size_of(pixel->delta);
  int longer_size;
  const Tree tree = tree_at(reference, pixel->entry);
  const int level = longest_bla_level(tree, pixel->entry, size, most_leaves, &longer_size);
  global const Bla* const bla = bla_at(tree, pixel->entry, level);
  const real4 a = MATRIX_IN(bla->a), b = MATRIX_IN(bla->b);
  for (int column = 0; column < derivatives; ++column) {
    pixel->derivative[column] = floatexp2_add(image_of(a, bla->a_exponent, pixel->derivative[column]),
                                              image_of(b, bla->b_exponent, along_axis(dc->seed, column)));
  }
  pixel->delta = floatexp2_add(image_of(a, bla->a_exponent, pixel->delta), image_of(b, bla->b_exponent, dc->value));
  if (HAS_SERIES && size >= bla->linear_size) {
    add_series_in_floatexp(&pixel->delta, pixel->derivative, derivatives, series_at(tree, pixel->entry, level),
                           parts_in(dc->value, reference->exponent));
  }
  pixel->entry += steps_of_level(tree, level);
  pixel->steps += steps_of_level(tree, level);
  return bla;
}

INLINE floatexp2 plus_delta(const floatexp* pair, floatexp2 delta) {
  return floatexp2_add(floatexp2_of(pair[0], pair[1]), delta);
}

// The result says whether the orbit has converged.
INLINE bool take_floatexp_step(const Reference* reference, PerturbedState* pixel, const Dc* dc, const int derivatives) {
  floatexp column[COLUMNS];
  read_entry(reference, &pixel->replay, pixel->entry, column);
  floatexp dx = x_of(pixel->delta), dy = y_of(pixel->delta);
  const floatexp dcx = x_of(dc->value), dcy = y_of(dc->value);
  const floatexp dpx = x_of(PREVIOUS_OF(pixel, 0)), dpy = y_of(PREVIOUS_OF(pixel, 0));
  for (int axis = 0; axis < derivatives; ++axis) {
    const floatexp2 seed = along_axis(dc->seed, axis);
    floatexp tx = x_of(pixel->derivative[axis]), ty = y_of(pixel->derivative[axis]);
    const floatexp2 before = PREVIOUS_OF(pixel, 1 + axis);
    perturb_tangent_floatexp(phase_of(pixel), column, dx, dy, dcx, dcy, dpx, dpy, &tx, &ty, x_of(seed), y_of(seed),
                             x_of(before), y_of(before));
    SET_PREVIOUS(pixel, 1 + axis, pixel->derivative[axis]);
    pixel->derivative[axis] = floatexp2_of(tx, ty);
  }
  floatexp excess;
  perturb_step_floatexp(phase_of(pixel), column, &dx, &dy, dcx, dcy, dpx, dpy, &excess);
  SET_PREVIOUS(pixel, 0, USES_PREVIOUS ? pixel->delta : plus_delta(column, pixel->delta));
  pixel->delta = floatexp2_of(dx, dy);
  ++pixel->entry;
  ++pixel->steps;
  return CONVERGES && excess.mantissa < 0;
}

// When z is about as near to a critical point as to the reference, the orbit switches to that point's reference. So z
// is never the small difference of large numbers, which is what causes a glitch.
INLINE void rebase(const Reference* reference, PerturbedState* pixel, const floatexp* column, floatexp2 z) {
  const floatexp2 delta = pixel->delta;
  floatexp2 bound = {pixel->delta.x * REBASING_RATIO, pixel->delta.y * REBASING_RATIO, pixel->delta.exponent};
  for (int point = 0; point < CRITICAL_POINTS; ++point) {
    const floatexp2 from_point = CRITICAL_AT_ZERO ? z : plus_delta(column + CRITICAL_COLUMN(point), delta);
    if (!is_shorter(from_point, bound)) continue;
    pixel->delta = bound = from_point;
    pixel->entry = reference->origins[phase_of(pixel) * CRITICAL_POINTS + point];
  }
}

// At a near-bailout entry, |z|² - |Z|² = (Z + z)·delta is compared with the margin. An orbit that has escaped by less
// than z's rounding has its count, but goes on until z is clearly outside, because smooth coloring needs that z.
INLINE bool has_left(const Params* params, PerturbedState* pixel, const floatexp* column, floatexp2 z) {
  const Reference* const reference = &params->reference;
  const real bailout_squared = params->constants.bailout_squared;
  if (!is_near_bailout(reference, pixel->entry)) return !(norm_in(z, 0) <= bailout_squared);

  const int near = near_bailout_index(reference->near_bailout, pixel->entry);
  const real2 sum = (real2)(real_in(column[0], 0), real_in(column[1], 0)) + parts_in(z, 0);
  const floatexp growth = floatexp_scaled(fma(sum.x, pixel->delta.x, sum.y * pixel->delta.y), pixel->delta.exponent);
  if (pixel->crossed < 0 && floatexp_sub(reference->near_bailout.margins[near], growth).mantissa < 0)
    pixel->crossed = pixel->steps;
  return !(norm_in(z, 0) <= bailout_squared * (1 + power_of_two(-MANTISSA_BITS / 3)));
}

// This computes z and returns false if it has escaped. Otherwise it rebases, and passes any end. It is idempotent.
INLINE bool arrive(const Params* params, PerturbedState* pixel, floatexp2* z) {
  const Reference* const reference = &params->reference;
  while (true) {
    floatexp column[COLUMNS];
    read_entry(reference, &pixel->replay, pixel->entry, column);
    *z = plus_delta(column, pixel->delta);
    if (has_left(params, pixel, column, *z)) return false;
    if (REBASES) rebase(reference, pixel, column, *z);
    if (!is_end(reference, pixel->entry)) return true;

    int end = 0;
    while (reference->ends[end].x != pixel->entry) ++end;
    pixel->delta = floatexp2_add(pixel->delta, complex_in(&reference->gaps[4 * end]));
    if (USES_PREVIOUS)
      SET_PREVIOUS(pixel, 0, floatexp2_add(PREVIOUS_OF(pixel, 0), complex_in(&reference->gaps[4 * end + 2])));
    pixel->entry = reference->ends[end].y;
  }
}
