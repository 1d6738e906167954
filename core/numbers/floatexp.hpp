// Doubles with an exponent of their own, for values beyond a double's range.
#pragma once

#include <algorithm>
#include <bit>
#include <cmath>
#include <cstdint>

#include "numbers/big_float.hpp"
#include "shared/floatexp.h"

namespace escapade {

static_assert(GMP_NUMB_BITS == 64);

constexpr std::int32_t zero_exponent = ZERO_EXPONENT;

// Values below its range become 0.
using FloatExp = floatexp<double>;

inline bool operator==(FloatExp a, FloatExp b) { return a.mantissa == b.mantissa && a.exponent == b.exponent; }

// Vanishes below the normal doubles, and stops at the largest power above them.
inline double power_of_two(std::int64_t exponent) {
  return std::bit_cast<double>((std::clamp<std::int64_t>(exponent, -1023, 1023) + 1023) << 52);
}

// The whole part of log2 |value|, for a normal double.
inline int exponent_of(double value) {
  return static_cast<int>(std::bit_cast<std::uint64_t>(value) >> 52 & 2047) - 1023;
}

inline double to_double(FloatExp value) { return value.mantissa * power_of_two(value.exponent); }

// value · 2^exponent, for a value that is 0 or a normal double.
inline FloatExp floatexp_of(double value, std::int64_t exponent = 0) {
  const int own = exponent_of(value);
  exponent += own;
  if (value == 0 || exponent <= zero_exponent) return {};
  return {value * power_of_two(-own), static_cast<std::int32_t>(std::min<std::int64_t>(exponent, -zero_exponent))};
}

// Rounds the 64 bits from a leading one on, whose weight is 2^exponent.
inline FloatExp floatexp_of_leading(std::uint64_t bits, bool negative, std::int64_t exponent) {
  // A signed conversion is one instruction. The last bit keeps it from seeing a tie.
  const auto size = static_cast<double>(static_cast<std::int64_t>(bits >> 1 | 1));
  return floatexp_of(negative ? -size : size, exponent - 62);
}

// What is not finite becomes the largest power of two.
inline FloatExp floatexp_of(const BigFloat& value) {
  mpfr_srcptr number = value.get();
  if (mpfr_zero_p(number)) return {};
  if (!mpfr_regular_p(number)) return {1, -zero_exponent};
  const auto* limbs = static_cast<const mp_limb_t*>(mpfr_custom_get_significand(number));
  return floatexp_of_leading(limbs[(value.bits() - 1) / 64], mpfr_signbit(number), mpfr_get_exp(number) - 1);
}

// log2 |x + iy|, which is minus infinity at 0.
inline double log2_length(FloatExp x, FloatExp y) {
  const std::int32_t exponent = std::max(x.exponent, y.exponent);
  const double a = x.mantissa * power_of_two(x.exponent - exponent);
  const double b = y.mantissa * power_of_two(y.exponent - exponent);
  return exponent + std::log2(a * a + b * b) / 2;
}

}  // namespace escapade
