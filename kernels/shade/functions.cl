// These are the functions that layers call. Where one has no real value, it gives that of the nearest argument that
// has.

#include "shade/style.cl"

// The polynomial is Taylor's, for a quarter of a turn.
INLINE reals sine_of_turns(reals turns) {
  turns -= floor(turns + 0.5f);
  const reals x = 2 * M_PI_F * copysign(0.25f - absolute(0.25f - absolute(turns)), turns), square = x * x;
  reals sum = -1.0f / 39916800;
  sum = fused(sum, square, 1.0f / 362880);
  sum = fused(sum, square, -1.0f / 5040);
  sum = fused(sum, square, 1.0f / 120);
  sum = fused(sum, square, -1.0f / 6);
  return fused(sum * square, x, x);
}

INLINE reals function_log2(const Style* style, reals x) { return log2_of(clamp(x, FLT_MIN, FLT_MAX)); }
INLINE reals function_log(const Style* style, reals x) { return M_LN2_F * function_log2(style, x); }
INLINE reals function_exp(const Style* style, reals x) { return exp2_of(clamp(M_LOG2E_F * x, -125.0f, 125.0f)); }
INLINE reals function_sqrt(const Style* style, reals x) { return sqrt(fmax(x, 0.0f)); }
INLINE reals function_sin(const Style* style, reals x) { return sine_of_turns(x * (0.5f * M_1_PI_F)); }
INLINE reals function_cos(const Style* style, reals x) { return sine_of_turns(fused(x, 0.5f * M_1_PI_F, 0.25f)); }
INLINE reals function_atan(const Style* style, reals x) { return 2 * M_PI_F * angle_of(1, clamp(x, -1e30f, 1e30f)); }
INLINE reals function_tanh(const Style* style, reals x) { return 1 - 2 / (function_exp(style, x + x) + 1); }
INLINE reals function_abs(const Style* style, reals x) { return absolute(x); }
INLINE reals function_floor(const Style* style, reals x) { return floor(x); }
INLINE reals function_fract(const Style* style, reals x) { return x - floor(x); }
INLINE reals function_min(const Style* style, reals a, reals b) { return lesser(a, b); }
INLINE reals function_max(const Style* style, reals a, reals b) { return greater(a, b); }
INLINE reals function_step(const Style* style, reals edge, reals x) { return x < edge ? (reals)0 : (reals)1; }
INLINE reals function_clamp(const Style* style, reals x, reals low, reals high) {
  return lesser(greater(x, low), high);
}
INLINE reals function_mix(const Style* style, reals a, reals b, reals part) { return fused(b, part, a * (1 - part)); }

INLINE reals function_smoothstep(const Style* style, reals from, reals to, reals x) {
  const reals part = function_clamp(style, (x - from) / (to - from), 0, 1);
  return part * part * (3 - 2 * part);
}

// A negative base counts as positive, but under an odd exponent.
INLINE reals power_of(const Style* style, reals base, reals exponent) {
  const reals size = exp2_of(clamp(exponent * function_log2(style, absolute(base)), -125.0f, 125.0f));
  return base == 0 && exponent > 0 ? 0 : base < 0 && exponent - 2 * floor(exponent / 2) == 1 ? -size : size;
}

INLINE reals complex_re(reals x, reals y) { return x; }
INLINE reals complex_im(reals x, reals y) { return y; }
INLINE reals complex_abs(reals x, reals y) {
  const reals scale = absolute(x) + absolute(y) > 0x1p60f ? (reals)0x1p-64f : (reals)1;
  return sqrt(norm_of(x * scale, y * scale)) / scale;
}
INLINE reals complex_arg(reals x, reals y) { return 2 * M_PI_F * angle_of(x, y); }
