// A floatexp is a floating-point number with an exponent of its own, for values beyond the range of `real`.
#pragma once

#include "shared/shared.h"

SHARED_BEGIN

// The exponent of 0 is lower than any other, but high enough that a sum of four cannot wrap.
#define ZERO_EXPONENT (-(1 << 28))

// The value is mantissa · 2^exponent, where 1 <= |mantissa| < 2, or the mantissa is 0 and the exponent ZERO_EXPONENT.
SHARED_TEMPLATE(class real)
SHARED_STRUCT(floatexp) {
  real mantissa HOST_DEFAULT(0);
  int exponent HOST_DEFAULT(ZERO_EXPONENT);
#if !defined(__cplusplus) && DOUBLE_PRECISION
  int padding;  // NVIDIA's compiler copies a struct with unnamed padding by way of memory.
#endif
};

SHARED_END
