// Floatexp arithmetic serves the slow path, whose numbers may be too small for a real. orbit.cl has an overview.

#include "shared/floatexp.h"

#if DOUBLE_PRECISION
#define MANTISSA_BITS 52
#define EXPONENT_BIAS 1023
#else
#define MANTISSA_BITS 23
#define EXPONENT_BIAS 127
#endif
#define BITS_OF JOIN(as_, REAL_SIZED_INT)
#define FROM_BITS JOIN(as_, REAL)

// The result is 0 below a real's range, and the largest power of two above that range.
INLINE real power_of_two(int exponent) {
  return FROM_BITS((REAL_SIZED_INT)clamp(exponent + EXPONENT_BIAS, 0, 2 * EXPONENT_BIAS) << MANTISSA_BITS);
}

INLINE int exponent_of(real value) { return (int)(BITS_OF(fabs(value)) >> MANTISSA_BITS) - EXPONENT_BIAS; }

// The result is value · 2^exponent, normalized.
INLINE floatexp floatexp_scaled(real value, int exponent) {
  const int own = exponent_of(value);
  const bool is_zero = own == -EXPONENT_BIAS || exponent < ZERO_EXPONENT / 2;
  return (floatexp){is_zero ? 0 : value * power_of_two(-own), is_zero ? ZERO_EXPONENT : exponent + own};
}

INLINE floatexp floatexp_of(real value) { return floatexp_scaled(value, 0); }
// The result is `a` in units of 2^exponent.
INLINE real real_in(floatexp a, int exponent) { return a.mantissa * power_of_two(a.exponent - exponent); }

INLINE floatexp floatexp_neg(floatexp a) { return (floatexp){-a.mantissa, a.exponent}; }
INLINE floatexp floatexp_abs(floatexp a) { return (floatexp){fabs(a.mantissa), a.exponent}; }
INLINE floatexp floatexp_mul(floatexp a, floatexp b) {
  return floatexp_scaled(a.mantissa * b.mantissa, a.exponent + b.exponent);
}

// Division by 0 gives a huge but finite quotient.
INLINE floatexp floatexp_div(floatexp a, floatexp b) {
  return floatexp_scaled(a.mantissa / (b.mantissa == 0 ? 1 : b.mantissa),
                         a.exponent - max(b.exponent, ZERO_EXPONENT / 4));
}

INLINE floatexp floatexp_add(floatexp a, floatexp b) {
  const int exponent = max(a.exponent, b.exponent);
  return floatexp_scaled(real_in(a, exponent) + real_in(b, exponent), exponent);
}

INLINE floatexp floatexp_sub(floatexp a, floatexp b) { return floatexp_add(a, floatexp_neg(b)); }

INLINE floatexp floatexp_select(floatexp test, floatexp if_negative, floatexp otherwise) {
  const bool negative = test.mantissa < 0;
  return (floatexp){negative ? if_negative.mantissa : otherwise.mantissa,
                    negative ? if_negative.exponent : otherwise.exponent};
}

INLINE floatexp floatexp_min(floatexp a, floatexp b) { return floatexp_select(floatexp_sub(a, b), a, b); }
INLINE floatexp floatexp_max(floatexp a, floatexp b) { return floatexp_select(floatexp_sub(a, b), b, a); }
