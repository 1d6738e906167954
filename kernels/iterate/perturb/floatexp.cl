// Reals with an exponent of their own, for the moves whose numbers are too small for a real.

#if DOUBLE_PRECISION
#define MANTISSA_BITS 52
#define EXPONENT_BIAS 1023
#else
#define MANTISSA_BITS 23
#define EXPONENT_BIAS 127
#endif
#define BITS_OF JOIN(as_, REAL_SIZED_INT)
#define FROM_BITS JOIN(as_, REAL)

// Low enough to lose against any other, and high enough that a sum of four cannot wrap.
#define ZERO_EXPONENT (-(1 << 28))

// mantissa · 2^exponent, where 1 <= |mantissa| < 2, or the mantissa is 0 and the exponent is ZERO_EXPONENT.
typedef struct {
  real mantissa;
  int exponent;
#if DOUBLE_PRECISION
  int unused;
#endif
} wide;

// 0 below a real's range, and its largest power above.
INLINE real power_of_two(int exponent) {
  return FROM_BITS((REAL_SIZED_INT)clamp(exponent + EXPONENT_BIAS, 0, 2 * EXPONENT_BIAS) << MANTISSA_BITS);
}

INLINE int exponent_of(real value) { return (int)(BITS_OF(fabs(value)) >> MANTISSA_BITS) - EXPONENT_BIAS; }

// value · 2^exponent.
INLINE wide wide_scaled(real value, int exponent) {
  const int own = exponent_of(value);
  const bool is_zero = own == -EXPONENT_BIAS || exponent < ZERO_EXPONENT / 2;
  return (wide){is_zero ? 0 : value * power_of_two(-own), is_zero ? ZERO_EXPONENT : exponent + own};
}

INLINE wide wide_of(real value) { return wide_scaled(value, 0); }
// In units of 2^exponent.
INLINE real real_in(wide a, int exponent) { return a.mantissa * power_of_two(a.exponent - exponent); }

INLINE wide wide_neg(wide a) { return (wide){-a.mantissa, a.exponent}; }
INLINE wide wide_abs(wide a) { return (wide){fabs(a.mantissa), a.exponent}; }
INLINE wide wide_mul(wide a, wide b) { return wide_scaled(a.mantissa * b.mantissa, a.exponent + b.exponent); }

// A quotient by 0 is huge.
INLINE wide wide_div(wide a, wide b) {
  return wide_scaled(a.mantissa / (b.mantissa == 0 ? 1 : b.mantissa), a.exponent - max(b.exponent, ZERO_EXPONENT / 4));
}

INLINE wide wide_add(wide a, wide b) {
  const int exponent = max(a.exponent, b.exponent);
  return wide_scaled(real_in(a, exponent) + real_in(b, exponent), exponent);
}

INLINE wide wide_sub(wide a, wide b) { return wide_add(a, wide_neg(b)); }

INLINE wide wide_select(wide test, wide if_negative, wide otherwise) {
  const bool negative = test.mantissa < 0;
  return (wide){negative ? if_negative.mantissa : otherwise.mantissa,
                negative ? if_negative.exponent : otherwise.exponent};
}

INLINE wide wide_min(wide a, wide b) { return wide_select(wide_sub(a, b), a, b); }
