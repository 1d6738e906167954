// This kernel works out the series of BLAs, which ../series.cl describes, and the sizes below which they hold.

// S·x may be up to 2^SERIES_REACH_EXPONENT. Then |δ| is under a third of |Z| at every step, so no orbit would rebase.
// Statistics take Z for z, which needs a far smaller δ.
#define SERIES_REACH_EXPONENT (ACCUMULATORS ? -10 : -3)
// A part of the series that is below 2^NEGLIGIBLE_EXPONENT of delta is left out.
#define NEGLIGIBLE_EXPONENT (TOLERANCE_EXPONENT - 8)

#if HAS_SERIES
// A span is a run of steps, with its linear part and the bounds of its series.
typedef struct {
  floatexp2 a, b;
  SeriesBounds bounds;
} Span;

INLINE floatexp modulus_of(floatexp2 a) { return floatexp_scaled(sqrt(norm_in(a, a.exponent)), a.exponent); }

CPU_CALL void append_span(Span* span, const Span* next) {
  const SeriesBounds first = span->bounds, second = next->bounds;
  const floatexp stretch = modulus_of(span->a);
  const floatexp later = floatexp_div(modulus_of(next->b), floatexp_mul(stretch, modulus_of(next->a)));
  const floatexp drift = floatexp_div(floatexp_add(modulus_of(span->b), second.drift), stretch);
  span->bounds = (SeriesBounds){
      floatexp_add(first.curvature, floatexp_mul(stretch, second.curvature)), floatexp_max(first.drift, drift),
      floatexp_add(floatexp_add(first.coupling, second.coupling), floatexp_mul(first.curvature, later)),
      floatexp_min(first.to_bailout, floatexp_div(second.to_bailout, stretch))};
  span->a = product_of(next->a, span->a);
  span->b = floatexp2_add(product_of(next->a, span->b), next->b);
}

INLINE floatexp2 derivative_of_step(const floatexp* column) {
  const floatexp2 z = floatexp2_of(column[0], column[1]);
  return floatexp2_scaled((real2)(z.x, z.y), z.exponent + 1);
}

INLINE Span span_of_step(const floatexp* column, floatexp to_bailout) {
  const floatexp2 a = derivative_of_step(column);
  const floatexp inverse = floatexp_div(floatexp_of(1), modulus_of(a));
  return (Span){a, along_axis(floatexp_of(1), 0), {inverse, inverse, floatexp_mul(inverse, inverse), to_bailout}};
}

INLINE Span span_of_bla(global const Bla* bla, global const Series* series) {
  const Bilinear map = read_bla(bla);
  return (Span){column_of(map.a, 0), column_of(map.b, 0), series->bounds};
}

// An expansion follows an orbit through a span. It holds delta / `unit` as a polynomial in the t and g of the whole
// span, where term[j][i] multiplies t^i·g^j. Its linear term in t stays 1, and only `rows` powers of g are in use.
typedef struct {
  real2 term[3][SERIES_F_TERMS + 2];
} Polynomial;
typedef struct {
  Polynomial u;
  floatexp2 unit;
  int rows;
  int g_exponent;  // The grid's offsets are in units of 2^g_exponent.
} Expansion;

#define HIGHEST_POWER(row) ((row) == 0 ? SERIES_F_TERMS + 1 : SERIES_G_TERMS + 1 - (row))
#define FOR_EACH_TERM(row, power, rows)                                  \
  _Pragma("unroll") for (int row = 0; row < 3; ++row)                    \
      _Pragma("unroll") for (int power = 0; power <= SERIES_F_TERMS + 1; \
                             ++power) if (row < (rows) && power <= HIGHEST_POWER(row))

// Neither factor has a constant term.
CPU_CALL void multiply(Polynomial* product, const Polynomial* a, const Polynomial* b, int rows) {
  FOR_EACH_TERM(row, power, rows) {
    real2 sum = 0;
    FOR_EACH_TERM(j, i, row + 1) {
      if (i <= power && i + j > 0 && i + j < row + power)
        sum = product_plus(a->term[j][i], b->term[row - j][power - i], sum);
    }
    product->term[row][power] = sum;
  }
}

// This adds factor·g^shift·a to the sum.
INLINE void add_multiple(Polynomial* sum, const Polynomial* a, real2 factor, const int shift, int rows) {
  FOR_EACH_TERM(row, power, rows) {
    if (row >= shift) sum->term[row][power] = product_plus(a->term[row - shift][power], factor, sum->term[row][power]);
  }
}

// A negligible value becomes 0, since a CPU is slow at the subnormal numbers that its powers would be.
INLINE real2 unless_negligible(floatexp2 a) { return a.exponent < 2 * NEGLIGIBLE_EXPONENT ? 0 : parts_in(a, 0); }

INLINE void add_dc(Expansion* expansion, floatexp2 factor) {
  floatexp2 term = product_of(factor, inverse_of(expansion->unit));
  term.exponent += expansion->g_exponent;
  if (expansion->rows > 1) expansion->u.term[1][0] += unless_negligible(term);
}

CPU_CALL void expand_step(Expansion* expansion, floatexp2 a) {
  const floatexp2 factor = product_of(expansion->unit, inverse_of(a));
  if (factor.exponent >= NEGLIGIBLE_EXPONENT) {
    Polynomial square;
    multiply(&square, &expansion->u, &expansion->u, expansion->rows);
    add_multiple(&expansion->u, &square, parts_in(factor, 0), 0, expansion->rows);
  }
  expansion->unit = product_of(expansion->unit, a);
  add_dc(expansion, along_axis(floatexp_of(1), 0));
}

// The part's own t is `ratio` times u, so u grows by P(ratio·u) / ratio.
CPU_CALL void expand_bla(Expansion* expansion, const Span* part, global const Series* series) {
  expansion->unit = product_of(expansion->unit, part->a);
  add_dc(expansion, part->b);
  const floatexp2 exact_ratio = {expansion->unit.x, expansion->unit.y, expansion->unit.exponent + series->exponent};
  if (exact_ratio.exponent < NEGLIGIBLE_EXPONENT) return;
  const real2 ratio = parts_in(exact_ratio, 0);
  global const real2* const f = (global const real2*)series->terms;
  global const real2 *const mixed = f + SERIES_F_TERMS, *const h = mixed + SERIES_G_TERMS;
  const int rows = expansion->rows;
  const Polynomial u = expansion->u;
  Polynomial* const sum = &expansion->u;
  if (rows > 1) sum->term[2][0] = product_plus(h[0], parts_in(inverse_of(exact_ratio), 0), sum->term[2][0]);
  Polynomial raised = u;
  real2 scale = (real2)(1, 0);
#pragma unroll 1
  for (int power = 1; power <= HIGHEST_POWER(0); ++power) {
    if (power > 1) {
      const Polynomial lower = raised;
      multiply(&raised, &lower, &u, rows);
      scale = product_plus(scale, ratio, 0);
      add_multiple(sum, &raised, product_plus(f[power - 2], scale, 0), 0, rows);
    }
    if (power <= HIGHEST_POWER(1)) add_multiple(sum, &raised, product_plus(mixed[power - 1], scale, 0), 1, rows);
    if (power <= HIGHEST_POWER(2)) add_multiple(sum, &raised, product_plus(h[power], scale, 0), 2, rows);
  }
}

INLINE void write_terms(global Series* series, const Expansion* expansion) {
  global real2* terms = (global real2*)series->terms;
  FOR_EACH_TERM(row, power, 3) {
    if (row + power >= 2) *terms++ = expansion->u.term[row][power];
  }
}

INLINE int size_of_radius(floatexp radius) {
  return radius.mantissa > 0 ? size_from(radius.mantissa, radius.exponent) : INT_MIN;
}

// The lowest level is made from the steps, and each of the others from the one below. A BLA whose series holds nowhere
// stays linear, and so does any longer one that contains it. `view` holds the bailout, and then the largest |dc| in
// units of 2^exponent. The columns at FIRST_ENTRY are those of `first_entry`. A tail's tree has series from its leaves
// on, which are given.
kernel void make_series(uint count, int level, int series_level, ulong first_entry, global const floatexp* columns,
                        global const ulong2* ends, uint end_count, NEAR_BAILOUT_ARGUMENTS, real2 view, int exponent,
                        global Bla* bla_table, global Series* series_table) {
  if (get_global_id(0) >= count) return;
  const NearBailout near_bailout = NEAR_BAILOUT_FROM_ARGUMENTS;
  const uint leaf = (uint)get_global_id(0) << level, first_step = leaf * BLA_STEPS;
  const bool is_lowest = level == series_level;
  const int parts = is_lowest ? BLA_STEPS << LEAST_PLAIN_LEVEL : 2;
  global Bla* const bla = &bla_table[bla_index(leaf, level)];
  global Series* const series = &series_table[series_index(leaf, level, series_level)];
  series->has_bounds = series->has_terms = false;

  floatexp column[COLUMNS];
  Span span, halves[2];
  bool parts_have_terms = true;
#pragma unroll 1
  for (int k = 0; k < parts; ++k) {
    Span part;
    if (is_lowest) {
      const Entry entry = first_entry + first_step + k;
      if (is_among_ends(ends, end_count, entry)) return;
      read_columns(columns, FIRST_ENTRY + first_step + k, column);
      part = span_of_step(column, distance_to_bailout(column, near_bailout, entry, view.x));
    } else {
      const uint own_leaf = leaf + (k << (level - 1));
      global const Series* const own = &series_table[series_index(own_leaf, level - 1, series_level)];
      if (!own->has_bounds) return;
      parts_have_terms &= own->has_terms;
      part = halves[k] = span_of_bla(&bla_table[bla_index(own_leaf, level - 1)], own);
    }
    if (part.a.exponent == ZERO_EXPONENT) return;
    if (k == 0) span = part;
    if (k > 0) append_span(&span, &part);
  }

  const SeriesBounds bounds = span.bounds;
  const floatexp c_radius = floatexp_scaled(view.y, exponent), drift = floatexp_mul(bounds.drift, c_radius);
  const int coupling_exponent = floatexp_mul(bounds.coupling, c_radius).exponent + 2;
  const floatexp reach = floatexp_sub(floatexp_div(floatexp_scaled(1, SERIES_REACH_EXPONENT), bounds.curvature), drift);
  if (span.a.exponent == ZERO_EXPONENT) return;
  series->bounds = bounds;
  series->has_bounds = true;
  // The errors of the steps may all add up, as they do beside a parabolic point.
  const int linear_size =
      size_of_radius(floatexp_sub(floatexp_div(floatexp_scaled(1, TOLERANCE_EXPONENT), bounds.curvature), drift));
  if (!parts_have_terms || !(reach.mantissa > 0) || 2 * coupling_exponent > TOLERANCE_EXPONENT) {
    bla->size = min(bla->size, linear_size);
    return;
  }
  // The higher terms lengthen delta by less than a quarter. The linear part's radius also rules out an escape.
  const floatexp inside = floatexp_sub(floatexp_mul(bounds.to_bailout, floatexp_of(0.75f)), drift);
  bla->size = size_of_radius(floatexp_min(reach, floatexp_max(inside, bla->radius)));
  bla->linear_size = linear_size;
  series->exponent = bounds.curvature.exponent - span.a.exponent;
  series->has_terms = true;
  series->is_coupled = coupling_exponent >= NEGLIGIBLE_EXPONENT;

  Expansion expansion = {.unit = inverse_of(span.a), .rows = series->is_coupled ? 3 : 1, .g_exponent = exponent};
  expansion.unit.exponent -= series->exponent;
  expansion.u.term[0][1].x = 1;
  add_dc(&expansion, product_of((floatexp2){-span.b.x, -span.b.y, span.b.exponent}, inverse_of(span.a)));
#pragma unroll 1
  for (int k = 0; k < parts; ++k) {
    if (is_lowest) {
      read_columns(columns, FIRST_ENTRY + first_step + k, column);
      expand_step(&expansion, derivative_of_step(column));
    } else {
      expand_bla(&expansion, &halves[k],
                 &series_table[series_index(leaf + (k << (level - 1)), level - 1, series_level)]);
    }
  }
  write_terms(series, &expansion);
}
#endif
