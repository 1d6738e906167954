// This kernel chooses the period of the approximation transform (../transform.cl), and works out its terms.

// A view may be 2^MOST_TRANSFORMED_ZOOM times smaller than c'.
#define MOST_TRANSFORMED_ZOOM (DOUBLE_PRECISION ? 18 : 4)

#if HAS_TRANSFORM
// These are the factors of x², x·dc and dc².
typedef struct {
  floatexp2 xx, xc, cc;
} QuadraticTerms;

// The next two functions take x to be the result of a part's linear terms, as a series does.
INLINE QuadraticTerms terms_of_step(floatexp2 a) {
  const floatexp2 square = inverse_of(product_of(a, a));
  return (QuadraticTerms){square, {-square.x, -square.y, square.exponent + 1}, square};
}

INLINE QuadraticTerms terms_of_series(global const Series* series, int g_exponent) {
  global const real2* const terms = (global const real2*)series->terms;
  return (QuadraticTerms){floatexp2_scaled(terms[0], series->exponent),
                          floatexp2_scaled(terms[SERIES_F_TERMS], -g_exponent),
                          floatexp2_scaled(terms[SERIES_F_TERMS + SERIES_G_TERMS], -series->exponent - 2 * g_exponent)};
}

// A period holds its steps after the first. Its terms are in powers of x = z², which the first step takes to x + dc.
typedef struct {
  Span span;
  QuadraticTerms terms;
} Period;

CPU_CALL floatexp2 product_added(floatexp2 a, floatexp2 b, floatexp2 added) {
  return floatexp2_add(product_of(a, b), added);
}

// The period's span must already end with the part, whose derivative is `a`.
INLINE void append_terms(Period* period, floatexp2 a, QuadraticTerms own) {
  const floatexp2 by_x = period->span.a, by_c = floatexp2_add(by_x, period->span.b);
  const floatexp2 mixed = product_added(own.xx, by_c, own.xc);
  const QuadraticTerms before = period->terms;
  period->terms = (QuadraticTerms){product_added(a, before.xx, product_of(own.xx, product_of(by_x, by_x))),
                                   product_added(a, before.xc, product_of(product_added(own.xx, by_c, mixed), by_x)),
                                   product_added(a, before.cc, product_added(mixed, by_c, own.cc))};
}

// The result is how long z² may be for the terms up to this degree to hold. It is not positive if they never do.
CPU_CALL floatexp radius_of_period(const SeriesBounds* bounds, int degree, floatexp c_radius) {
  const floatexp reach = floatexp_div(floatexp_scaled(1, TOLERANCE_EXPONENT / degree), bounds->curvature);
  return floatexp_sub(floatexp_min(reach, floatexp_mul(bounds->to_bailout, floatexp_of(0.75f))),
                      floatexp_mul(floatexp_add(bounds->drift, floatexp_of(1)), c_radius));
}

// This joins the steps from the first entry to `end`, and returns whether they hold anywhere. The first end is that of
// the center's head.
CPU_CALL bool join_period(Period* period, Entry end, const Reference* reference, real bailout, floatexp c_radius) {
  const floatexp2 zero = floatexp2_scaled(0, 0);
  period->terms = (QuadraticTerms){zero, zero, zero};
  Replay replay = {0};
#pragma unroll 1
  for (Entry entry = FIRST_ENTRY, steps; entry < end; entry += steps) {
    if (IS_IN_TAIL(end) && entry == reference->ends[0].x) entry = reference->ends[0].y;
    if (entry == end) break;
    const Tree tree = tree_at(reference, entry);
    const Entry left = (IS_IN_TAIL(end) && !IS_IN_TAIL(entry) ? reference->ends[0].x : end) - entry;
    const int level = 31 - clz((uint)(left >> tree.leaf_bits));
    steps = level >= tree.series_level ? steps_of_level(tree, level) : 1;
    Span part;
    QuadraticTerms own;
    if (level >= tree.series_level) {
      global const Series* const series = series_at(tree, entry, level);
      if (!series->has_terms) return false;
      part = span_of_bla(bla_at(tree, entry, level), series);
      own = terms_of_series(series, reference->exponent);
    } else {
      floatexp column[COLUMNS];
      read_entry(reference, &replay, entry, column);
      part = span_of_step(column, distance_to_bailout(column, reference->near_bailout, entry, bailout));
      if (part.a.exponent == ZERO_EXPONENT) return false;
      own = terms_of_step(part.a);
    }
    if (entry == FIRST_ENTRY) period->span = part;
    if (entry > FIRST_ENTRY) append_span(&period->span, &part);
    if (!(radius_of_period(&period->span.bounds, 2, c_radius).mantissa > 0)) return false;
    append_terms(period, part.a, own);
  }
  return period->span.a.exponent != ZERO_EXPONENT;
}

INLINE void write_complex(global floatexp* parts, floatexp2 value) {
  parts[0] = x_of(value);
  parts[1] = y_of(value);
}

// This takes the longest of the periods that end at `dips` whose minibrot the view is beside, at the lowest degree that
// holds. `view` holds the bailout, and then the largest |dc| in units of 2^exponent.
kernel void make_transform(uint count, global const ulong* dips, uint dip_count, real2 view, REFERENCE_ARGUMENTS,
                           global Transform* made) {
  if (get_global_id(0) >= count) return;
  const Reference reference = REFERENCE_FROM_ARGUMENTS;
  const floatexp c_radius = floatexp_scaled(view.y, exponent);
  made->bound = 0;
#pragma unroll 1
  for (uint dip = dip_count; dip-- > 0;) {
    const Entry end = dips[dip];
    Period period;
    if (!join_period(&period, end, &reference, view.x, c_radius)) continue;
    Replay replay = {0};
    floatexp column[COLUMNS];
    read_entry(&reference, &replay, end, column);
    const floatexp2 a = period.span.a, inverse = inverse_of(a);
    const floatexp2 center = product_of(a, floatexp2_of(column[0], column[1]));
    const floatexp2 slope = product_of(a, floatexp2_add(a, period.span.b));
    const int reach = slope.exponent + c_radius.exponent;
    if (center.exponent > max(reach, 0) + 2) continue;
#pragma unroll 1
    for (int degree = 1; degree <= 2; ++degree) {
      const floatexp most =
          floatexp_mul(modulus_of(product_of(a, a)), radius_of_period(&period.span.bounds, degree, c_radius));
      const real bound = real_in(floatexp_min(most, floatexp_scaled(1, 2 * LARGEST_TRANSFORMED)), 0);
      // Rounding shifts c', and so does the terms' error, which shrinks as the bound grows. The view must be far wider.
      if (!(bound > 4) || center.exponent - reach > min(most.exponent + 2, MOST_TRANSFORMED_ZOOM)) continue;
      write_complex(made->a, a);
      write_complex(made->center, center);
      write_complex(made->slope, slope);
      write_complex(made->vv, product_of(product_of(period.terms.xx, inverse), product_of(inverse, inverse)));
      write_complex(made->vc, product_of(period.terms.xc, inverse));
      write_complex(made->cc, product_of(period.terms.cc, a));
      made->bound = bound;
      made->period = (IS_IN_TAIL(end) ? ends[0].x + (end - ends[0].y) : end) - ORIGIN_ENTRY;
      made->is_quadratic = degree == 2;
      return;
    }
  }
}
#endif
