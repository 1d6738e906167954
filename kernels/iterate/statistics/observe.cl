// An orbit's statistics observe each z before its step. An average adds a term to a sum whose older terms fade, and a
// trap keeps the least distance, to which each later step adds a little. So the last steps count most, at any depth.

#include "common/floats.cl"
#include "common/statistic_set.cl"
#include "grid/grid.cl"
#include "shared/pass.h"

#if !defined(ACCUMULATORS)
#error "ACCUMULATORS: how many statistics of the set are accumulated along an orbit"
#endif

// An orbit keeps this many reals for its statistics.
#define OBSERVED_REALS (ACCUMULATORS > 0 ? ACCUMULATORS + HISTORY_REALS : 0)

// This macro runs the statement after it for each accumulated statistic `kind`, which has the place `k`.
#define FOR_EACH_ACCUMULATOR(kind, k)                                  \
  _Pragma("unroll") for (int kind = 0, k = 0; kind < Statistic_FinalX; \
                         k += HAS_STATISTIC(kind), ++kind) if (HAS_STATISTIC(kind))
#define IS_TRAP(kind) ((kind) >= Statistic_PointTrap)

typedef struct {
  floats x, y;
} Floats2;

INLINE Floats2 difference(Complexes a, Complexes b) {
  return (Floats2){CONVERT(floats, a.x - b.x), CONVERT(floats, a.y - b.y)};
}
INLINE floats dot_of(Floats2 a, Floats2 b) { return fused_floats(a.x, b.x, a.y * b.y); }
INLINE floats cross_of(Floats2 a, Floats2 b) { return fused_floats(a.x, b.y, -a.y * b.x); }
// The sum keeps the root of 0 finite.
INLINE floats padded_norm(Floats2 a) { return fused_floats(a.x, a.x, fused_floats(a.y, a.y, 0x1p-100f)); }
INLINE floats root_of(floats norm) { return norm * inverse_root(norm); }

// The result is sin(stripes · arg z), as the imaginary part of a power of z / |z|.
INLINE floats stripe_term(Floats2 z, uint stripes) {
  const floats scale = inverse_root(padded_norm(z));
  const Floats2 unit = {z.x * scale, z.y * scale};
  Floats2 power = unit;
#pragma unroll 1
  for (uint bit = 0x40000000U >> clz(stripes); bit > 0; bit /= 2) {
    power = (Floats2){fused_floats(power.x, power.x, -power.y * power.y), (power.x + power.x) * power.y};
    if (stripes & bit) {
      power =
          (Floats2){fused_floats(power.x, unit.x, -power.y * unit.y), fused_floats(power.x, unit.y, power.y * unit.x)};
    }
  }
  return power.y;
}

// A step adds c to some w, so |z| lies within the shorter of |w| and |c| from the longer. The result says where, from
// -1 to 1, and is written so that nothing cancels. It fades to 0 for a w so short that rounding would decide it.
INLINE floats triangle_term(Floats2 z, Floats2 w, Floats2 c) {
  const floats of_w = root_of(padded_norm(w)), of_c = root_of(padded_norm(c));
  const floats shorter = lesser(of_w, of_c);
  const floats excess = fused_floats(shorter, shorter, 2 * dot_of(w, c));
  return excess * reciprocal((root_of(padded_norm(z)) + greater(of_w, of_c)) * (shorter + 0x1p-16f));
}

// Kalles Fraktaler puts the lower end of that range at ||w|² − |c|²| / (√(|w|² + |c|²) + |c|).
INLINE floats kf_triangle_term(Floats2 z, Floats2 w, Floats2 c) {
  const floats norm_w = padded_norm(w), norm_c = padded_norm(c);
  const floats of_w = root_of(norm_w), of_c = root_of(norm_c), both = root_of(norm_w + norm_c);
  // These are the upper end less |z|, and the upper end less the lower.
  const floats below = 2 * fused_floats(of_w, of_c, -dot_of(w, c)) * reciprocal(of_w + of_c + root_of(padded_norm(z)));
  const floats rest = of_w > of_c ? fused_floats(norm_c, reciprocal(both + of_w), 2 * of_c) : both + of_w;
  return fused_floats(-below * (both + of_c), reciprocal((of_w + of_c) * rest), 1.0f);
}

// The result is from -1 where the orbit goes straight on, to 1 where it turns back.
INLINE floats curvature_term(Floats2 step, Floats2 step_before) {
  return fused_floats(angle_of(dot_of(step_before, step), magnitude(cross_of(step_before, step))), 4.0f, -1.0f);
}

INLINE floats trap_distance(const StatisticParams* params, Statistic kind, Complexes z) {
  const Floats2 from = difference(z, (Complexes){(reals)params->trap_x, (reals)params->trap_y});
  const Floats2 along = {(floats)(float)params->trap_cosine, (floats)(float)params->trap_sine};
  const floats from_line = magnitude(cross_of(along, from));
  if (kind == Statistic_LineTrap) return from_line;
  if (kind == Statistic_CrossTrap) return lesser(from_line, magnitude(dot_of(along, from)));
  return magnitude(root_of(padded_norm(from)) - (kind == Statistic_CircleTrap ? (float)params->trap_radius : 0));
}

// A trap lets go of a z that has escaped, whose hits would be lines far finer than a pixel.
INLINE floats past_bailout(const StatisticParams* params, Floats2 z) {
  return greater(fused_floats(dot_of(z, z), (float)params->inverse_bailout_squared / 4, -0.25f), 0.0f);
}

// The result is the z that was observed `age` steps before the latest.
INLINE Complexes observed_z(const reals* observed, int age) {
  return (Complexes){observed[ACCUMULATORS + 2 * age], observed[ACCUMULATORS + 2 * age + 1]};
}

INLINE void remember(reals* observed, Complexes z, Complexes before) {
  observed[ACCUMULATORS] = z.x;
  observed[ACCUMULATORS + 1] = z.y;
  observed[ACCUMULATORS + 2] = HAS_STATISTIC(Statistic_Curvature) ? before.x : 0;
  observed[ACCUMULATORS + 3] = HAS_STATISTIC(Statistic_Curvature) ? before.y : 0;
}

INLINE floats term_of(const StatisticParams* params, Statistic kind, const reals* observed, Complexes z, Complexes c) {
  const Floats2 plain_z = {CONVERT(floats, z.x), CONVERT(floats, z.y)};
  const Floats2 plain_c = {CONVERT(floats, c.x), CONVERT(floats, c.y)};
  const Complexes last = observed_z(observed, 0);
  switch (kind) {
    case Statistic_Stripe: return stripe_term(plain_z, params->stripes);
    case Statistic_Triangle: return triangle_term(plain_z, difference(z, c), plain_c);
    case Statistic_KfTriangle: return kf_triangle_term(plain_z, difference(z, c), plain_c);
    case Statistic_Curvature: return curvature_term(difference(z, last), difference(last, observed_z(observed, 1)));
    default: return lesser(trap_distance(params, kind, z) + past_bailout(params, plain_z), 1.0f);
  }
}

// The result is an accumulator after further steps, which by themselves give `added`.
INLINE reals accumulated(Statistic kind, reals earlier, real fade, real ageing, reals added) {
  if (!IS_TRAP(kind)) return fused(earlier, kind == Statistic_KfTriangle ? 1 : fade, added);
  return earlier + ageing < added ? earlier + ageing : added;
}

INLINE void start_observing(reals* observed) {
  for (int k = 0; k < OBSERVED_REALS; ++k) observed[k] = 0;
  FOR_EACH_ACCUMULATOR(kind, k) observed[k] = IS_TRAP(kind);
}

INLINE void observe(const StatisticParams* params, reals* observed, Complexes z, Complexes c) {
  FOR_EACH_ACCUMULATOR(kind, k) {
    const reals term = CONVERT(reals, term_of(params, kind, observed, z, c));
    observed[k] = accumulated(kind, observed[k], params->fade, params->ageing, term);
  }
  remember(observed, z, observed_z(observed, 0));
}
