// Logarithms and powers for coloring, good to about 1e-6. Unlike the built-in ones they round alike on every device,
// and on a CPU they are not library calls.

// For positive, normal x. The polynomial is a least-squares fit of log2(1 + t) / t on [-0.293, 0.414].
#define DEFINE_LOG2(name, floats, ints)                                    \
  INLINE floats name(floats x) {                                           \
    const ints exponent = (as_##ints(x) - 0x3f3504f3) >> 23;               \
    const floats t = as_##floats(as_##ints(x) - exponent * (1 << 23)) - 1; \
    floats sum = (-0.146203534f);                                          \
    sum = fma(sum, t, (floats)0.234209851f);                               \
    sum = fma(sum, t, (floats)(-0.248821806f));                            \
    sum = fma(sum, t, (floats)0.287075611f);                               \
    sum = fma(sum, t, (floats)(-0.360241986f));                            \
    sum = fma(sum, t, (floats)0.480924039f);                               \
    sum = fma(sum, t, (floats)(-0.721352759f));                            \
    sum = fma(sum, t, (floats)1.44269496f);                                \
    return fma(sum, t, convert_##floats(exponent));                        \
  }
DEFINE_LOG2(quick_log2, float, int)
DEFINE_LOG2(quick_log2_of_4, float4, int4)

// For |x| < 126. The polynomial is a least-squares fit of 2^t on [-0.5, 0.5].
INLINE float4 quick_exp2_of_4(float4 x) {
  const float4 rounded = x + 0x1.8p23f;
  const float4 t = x - (rounded - 0x1.8p23f);
  float4 sum = 0.00133908674f;
  sum = fma(sum, t, (float4)0.00966637369f);
  sum = fma(sum, t, (float4)0.055503571f);
  sum = fma(sum, t, (float4)0.240223489f);
  sum = fma(sum, t, (float4)0.693147188f);
  sum = fma(sum, t, (float4)1.0f);
  return as_float4(as_uint4(sum) + (as_uint4(rounded) << 23));
}

// For positive, finite x, of any magnitude that a real has.
INLINE float log2_of_real(real x) {
#if DOUBLE_PRECISION
  const long exponent = (as_long(x) >> 52) - 1023;
  return quick_log2((float)as_double(as_long(x) - exponent * (1L << 52))) + (float)(int)exponent;
#else
  return quick_log2(x);
#endif
}
