// This kernel gives interior pixels the multiplier λ of their cycle, and their distance from the component's edge. That
// is about (1 − |λ|²) / |dλ/dc|, where the derivative comes from the cycle of a c beside the pixel's.

#define MOST_NEWTON_STEPS 16
#define SETTLED_CHANGE (DOUBLE_PRECISION ? 0x1p-16f : 0x1p-10f)
// The other c is this many pixels away, which keeps the difference well above its rounding.
#define SHIFT_PIXELS (DOUBLE_PRECISION ? 0x1p-5f : 1.0f)

// The result is the eigenvalue of the greatest modulus.
INLINE real2 multiplier_of(real4 derivative) {
  if (CONFORMAL) return derivative.xz;
  const real half_trace = (derivative.x + derivative.w) / 2;
  const real discriminant = fma(half_trace, half_trace, fma(derivative.y, derivative.z, -derivative.x * derivative.w));
  const real root = sqrt(fabs(discriminant));
  // A cycle that reverses the orientation may have two eigenvalues of one modulus, and rounding must not pick the sign.
  return discriminant < 0 ? (real2)(half_trace, root)
                          : (real2)(half_trace + (half_trace < -0x1p-10f * root ? -root : root), 0);
}

// The result marks the lanes that have settled. The others get a multiplier that is not a number.
CPU_CALL ints settle(Cycles* cycles, const Params* params, ints found, real2 shift, real2* multipliers) {
  IntsByLane going = {found}, has_settled = {0};
  real4 before[LANES], derivatives[LANES];
  FOR_EACH_LANE(lane) multipliers[lane] = NAN, before[lane] = INFINITY;
#pragma unroll 1
  for (int step = 0; step < MOST_NEWTON_STEPS && ANY(going.all); ++step) {
    go_round(cycles, params, going.all, shift, derivatives);
    FOR_EACH_LANE_OF(lane, going.all) {
      const real change = sum_of_parts(fabs(derivatives[lane] - before[lane]));
      if (change < SETTLED_CHANGE) multipliers[lane] = multiplier_of(derivatives[lane]);
      has_settled.lane[lane] = MASK(change < SETTLED_CHANGE);
      going.lane[lane] = MASK(change >= SETTLED_CHANGE);
      before[lane] = derivatives[lane];
    }
  }
  return has_settled.all;
}

INLINE real norm_of_pair(real2 a) { return fma(a.x, a.x, a.y * a.y); }

// The launch takes the orbits from `first` to `end`. One whose cycle is not found counts as lying on the edge.
kernel void measure_cycles(ACCESS_PARAMETERS, PARAMS_ARGUMENTS, global ulong* words, ulong capacity, uint first,
                           uint end, global float* statistics) {
  ENTER_FRAME;
  const Slots slots = ACCESS_FROM_PARAMETERS;
  const Params params = PARAMS_FROM_ARGUMENTS;
  const State state = {words + FRAME_START, capacity};
  first += get_global_id(0) * LANES;
  if (first >= end) return;
  Places places;
  place_indices(&places, &slots, consecutive(first, end - 1));
  if (!ANY(gather_status(state, places.index) != ESCAPED)) return;
  Cycles cycles;
  ints found = find_cycles(&cycles, &params, &places, state);
  // A conformal multiplier changes alike in all directions. Of any other, only the modulus is continuous.
  const int shifts = JULIA || !HAS_STATISTIC(Statistic_InteriorDistance) ? 0 : CONFORMAL ? 1 : 2;
  real2 multipliers[3][LANES];
  // The cycle is settled for its period, then for its multiplier, and then for each shift.
#pragma unroll 1
  for (int k = -1; k <= shifts; ++k) {
    const real2 pixel = k == 1 ? (real2)(grid.xx, grid.yx) : (real2)(grid.xy, grid.yy);
    found = settle(&cycles, &params, found, k <= 0 ? 0 : SHIFT_PIXELS * pixel, multipliers[max(k, 0)]);
    if (k < 0 && ANY(found)) shorten_periods(&cycles, &params, found);
  }
  for (uint lane = 0; lane < min((uint)LANES, end - first); ++lane) {
    if (status_at(state, first + lane) == ESCAPED) continue;
    const real2 multiplier = norm_of_pair(multipliers[0][lane]) < 1 ? multipliers[0][lane] : (real2)(1, 0);
    real change = 0;
    for (int k = 1; k <= shifts; ++k) {
      const real of_modulus = sqrt(norm_of_pair(multipliers[k][lane])) - sqrt(norm_of_pair(multiplier));
      change += CONFORMAL ? norm_of_pair(multipliers[k][lane] - multiplier) : of_modulus * of_modulus;
    }
    const uint index = FRAME_START + first + lane;
    if (HAS_STATISTIC(Statistic_MultiplierX))
      vstore2(convert_float2(multiplier), 0, statistic_at(statistics, index, Statistic_MultiplierX));
    if (shifts > 0 && change < INFINITY) {
      *statistic_at(statistics, index, Statistic_InteriorDistance) =
          (1 - norm_of_pair(multiplier)) * SHIFT_PIXELS / sqrt(fmax(change, (real)0x1p-100f));
    }
  }
}
