// Colors and statistics are worked out in floats, one for each lane, whatever a real is. These functions round alike on
// every device, and on a CPU they are not library calls.

#include "common/lanes.cl"

#if LANES == 1
typedef float floats;
#define BITS_OF_FLOATS as_int
#define FLOATS_OF_BITS as_float
#else
typedef float floats __attribute__((ext_vector_type(LANES)));
#define BITS_OF_FLOATS(value) __builtin_astype(value, int_lanes)
#define FLOATS_OF_BITS(value) __builtin_astype(value, floats)
#endif

INLINE floats fused_floats(floats a, floats b, floats c) {
#if LANES == 32
  floats result;
  result.lo = fma(a.lo, b.lo, c.lo);
  result.hi = fma(a.hi, b.hi, c.hi);
  return result;
#else
  return fma(a, b, c);
#endif
}

INLINE floats magnitude(floats a) { return FLOATS_OF_BITS(BITS_OF_FLOATS(a) & INT_MAX); }
INLINE floats lesser(floats a, floats b) { return a < b ? a : b; }
INLINE floats greater(floats a, floats b) { return a > b ? a : b; }

// These two take a positive, normal number. They guess from its bits, and then take Newton's steps.
INLINE floats reciprocal(floats a) {
  floats x = FLOATS_OF_BITS(0x7ef311c7 - BITS_OF_FLOATS(a));
#pragma unroll
  for (int step = 0; step < 3; ++step) x = fused_floats(x, fused_floats(-a, x, 1.0f), x);
  return x;
}

// One step of the third order and one of the second leave only rounding.
INLINE floats inverse_root(floats a) {
  floats x = FLOATS_OF_BITS(0x5f375a86 - (BITS_OF_FLOATS(a) >> 1));
  const floats error = fused_floats(-a * x, x, 1.0f);
  x = fused_floats(x * error, fused_floats(error, 0.375f, 0.5f), x);
  return fused_floats(0.5f * x, fused_floats(-a * x, x, 1.0f), x);
}

// The angle is in turns. The odd polynomial is a least-squares fit of atan on [0, 1], good to 1e-7 of a turn.
INLINE floats angle_of(floats x, floats y) {
  const floats across = magnitude(x), up = magnitude(y);
  const floats ratio = lesser(across, up) * reciprocal(greater(greater(across, up), 0x1p-120f));
  const floats square = ratio * ratio;
  floats sum = 0.00105966553f;
  sum = fused_floats(sum, square, -0.00526876182f);
  sum = fused_floats(sum, square, 0.0125730966f);
  sum = fused_floats(sum, square, -0.0210018666f);
  sum = fused_floats(sum, square, 0.0315077154f);
  sum = fused_floats(sum, square, -0.0530240622f);
  floats angle = fused_floats(sum, square, 0.159154246f) * ratio;
  angle = up > across ? 0.25f - angle : angle;
  angle = x < 0 ? 0.5f - angle : angle;
  return FLOATS_OF_BITS(BITS_OF_FLOATS(angle) | (BITS_OF_FLOATS(y) & INT_MIN));
}
