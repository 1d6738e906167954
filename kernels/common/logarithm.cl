// These logarithms and powers serve coloring, and are good to about 1e-6. Unlike the built-in ones they round alike on
// every device, and on a CPU they are not library calls.

// x must be positive and normal. The polynomial is a least-squares fit of log2(1 + t) / t on [-0.293, 0.414].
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

// |x| must be under 126. The polynomial is a least-squares fit of 2^t on [-0.5, 0.5].
#define DEFINE_EXP2(name, floats, uints)                               \
  INLINE floats name(floats x) {                                       \
    const floats rounded = x + 0x1.8p23f;                              \
    const floats t = x - (rounded - 0x1.8p23f);                        \
    floats sum = 0.00133908674f;                                       \
    sum = fma(sum, t, (floats)0.00966637369f);                         \
    sum = fma(sum, t, (floats)0.055503571f);                           \
    sum = fma(sum, t, (floats)0.240223489f);                           \
    sum = fma(sum, t, (floats)0.693147188f);                           \
    sum = fma(sum, t, (floats)1.0f);                                   \
    return as_##floats(as_##uints(sum) + (as_##uints(rounded) << 23)); \
  }

DEFINE_EXP2(quick_exp2, float, uint)

// log2_of() and exp2_of() take all the lanes of a shading program.
#if LANES == 1
DEFINE_LOG2(log2_of, float, int)
DEFINE_EXP2(exp2_of, float, uint)
#else
DEFINE_LOG2(log2_of, float16, int16)
DEFINE_EXP2(exp2_of, float16, uint16)
#endif

// x must be positive and finite, but may have any magnitude that a real has.
INLINE float log2_of_real(real x) {
#if DOUBLE_PRECISION
  const long exponent = (as_long(x) >> 52) - 1023;
  return quick_log2((float)as_double(as_long(x) - exponent * (1L << 52))) + (float)(int)exponent;
#else
  return quick_log2(x);
#endif
}
