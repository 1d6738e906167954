// Reals, complex numbers and matrices with a double's precision and an exponent of their own, for any range.
#pragma once

#include <algorithm>
#include <bit>
#include <cmath>
#include <cstdint>

#include "numbers/big_float.hpp"
#include "numbers/mat2.hpp"
#include "shared/floatexp.h"

namespace escapade {

static_assert(GMP_NUMB_BITS == 64);

constexpr std::int32_t zero_exponent = ZERO_EXPONENT;

// Values below the range of its exponent become 0.
using FloatExp = floatexp<double>;

inline bool operator==(FloatExp a, FloatExp b) { return a.mantissa == b.mantissa && a.exponent == b.exponent; }

// The result is 0 below the normal doubles, and the largest power of two above them.
[[gnu::always_inline]] inline double power_of_two(std::int64_t exponent) {
  return std::bit_cast<double>((std::clamp<std::int64_t>(exponent, -1023, 1023) + 1023) << 52);
}

// Gives the whole part of log2 |value|, for a normal double.
[[gnu::always_inline]] inline int exponent_of(double value) {
  return static_cast<int>(std::bit_cast<std::uint64_t>(value) >> 52 & 2047) - 1023;
}

inline double to_double(FloatExp value) { return value.mantissa * power_of_two(value.exponent); }

// Gives value · 2^exponent, for a value that is 0 or a normal double.
[[gnu::always_inline]] inline FloatExp floatexp_of(double value, std::int64_t exponent = 0) {
  const int own = exponent_of(value);
  exponent += own;
  if (value == 0 || exponent <= zero_exponent) return {};
  return {value * power_of_two(-own), static_cast<std::int32_t>(std::min<std::int64_t>(exponent, -zero_exponent))};
}

// What is not finite becomes the largest power of two.
inline FloatExp floatexp_of(const BigFloat& value) {
  mpfr_srcptr number = value.get();
  if (mpfr_zero_p(number)) return {};
  if (!mpfr_regular_p(number)) return {1, -zero_exponent};
  const auto* limbs = static_cast<const mp_limb_t*>(mpfr_custom_get_significand(number));
  // Converting the leading limb as a signed number is one instruction. Its last bit is set so that it is never a tie.
  const auto size = static_cast<double>(static_cast<std::int64_t>(limbs[(value.bits() - 1) / 64] >> 1 | 1));
  return floatexp_of(mpfr_signbit(number) ? -size : size, mpfr_get_exp(number) - 63);
}

inline FloatExp operator-(FloatExp a) { return {-a.mantissa, a.exponent}; }
inline FloatExp abs(FloatExp a) { return {std::abs(a.mantissa), a.exponent}; }
inline bool signbit(FloatExp a) { return a.mantissa < 0; }

inline FloatExp operator*(FloatExp a, FloatExp b) {
  return floatexp_of(a.mantissa * b.mantissa, std::int64_t{a.exponent} + b.exponent);
}

// Division by 0 gives a huge but finite quotient.
inline FloatExp operator/(FloatExp a, FloatExp b) {
  return floatexp_of(a.mantissa / (b.mantissa == 0 ? 1 : b.mantissa),
                     std::int64_t{a.exponent} - std::max(b.exponent, zero_exponent / 4));
}

inline FloatExp operator+(FloatExp a, FloatExp b) {
  if (a.exponent < b.exponent) std::swap(a, b);
  return floatexp_of(a.mantissa + b.mantissa * power_of_two(b.exponent - a.exponent), a.exponent);
}

// Neither value may be negative.
inline bool is_less(FloatExp a, FloatExp b) {
  return a.exponent != b.exponent ? a.exponent < b.exponent : a.mantissa < b.mantissa;
}

// The value is (re + i·im) · 2^exponent. The larger part is within [1, 2) in size, unless both are 0.
struct ComplexExp {
  double re = 0;
  double im = 0;
  std::int64_t exponent = zero_exponent;
};

[[gnu::always_inline]] inline ComplexExp complex_of(double re, double im = 0, std::int64_t exponent = 0) {
  const int own = exponent_of(std::max(std::abs(re), std::abs(im)));
  if (own == exponent_of(0) || exponent + own <= zero_exponent) return {};
  const double scale = power_of_two(-own);
  return {re * scale, im * scale, exponent + own};
}

inline ComplexExp complex_of(FloatExp re, FloatExp im) {
  const std::int32_t exponent = std::max(re.exponent, im.exponent);
  return {re.mantissa * power_of_two(re.exponent - exponent), im.mantissa * power_of_two(im.exponent - exponent),
          exponent};
}

inline ComplexExp complex_of(const BigComplex& z) { return complex_of(floatexp_of(z.re), floatexp_of(z.im)); }
inline BigComplex big_of(ComplexExp z) { return {big_of(z.re, z.exponent), big_of(z.im, z.exponent)}; }

inline ComplexExp operator+(ComplexExp a, ComplexExp b) {
  if (a.exponent < b.exponent) std::swap(a, b);
  const double scale = power_of_two(b.exponent - a.exponent);
  return complex_of(a.re + b.re * scale, a.im + b.im * scale, a.exponent);
}

inline ComplexExp operator-(ComplexExp a, ComplexExp b) { return a + ComplexExp{-b.re, -b.im, b.exponent}; }

inline ComplexExp operator*(ComplexExp a, ComplexExp b) {
  return complex_of(a.re * b.re - a.im * b.im, a.re * b.im + a.im * b.re, a.exponent + b.exponent);
}

// A division by 0 gives a very large number.
inline ComplexExp operator/(ComplexExp a, ComplexExp b) {
  const double norm = b.re * b.re + b.im * b.im;
  if (norm == 0) return {1, 0, -zero_exponent};
  return complex_of((a.re * b.re + a.im * b.im) / norm, (a.im * b.re - a.re * b.im) / norm, a.exponent - b.exponent);
}

inline FloatExp length_of(ComplexExp z) { return floatexp_of(std::sqrt(z.re * z.re + z.im * z.im), z.exponent); }

// Both give minus infinity at 0.
inline double log2_length(ComplexExp z) { return static_cast<double>(z.exponent) + std::log2(std::hypot(z.re, z.im)); }
inline double log2_length(FloatExp x, FloatExp y) {
  const ComplexExp z = complex_of(x, y);
  return static_cast<double>(z.exponent) + std::log2(z.re * z.re + z.im * z.im) / 2;
}

// Gives z / 2^unit.
inline std::complex<double> in_units(ComplexExp z, std::int64_t unit) {
  return std::complex(z.re, z.im) * power_of_two(z.exponent - unit);
}

// The exponent must be at least 1.
template <class Number>
Number raised(const Number& base, unsigned exponent) {
  Number result = base;
  for (unsigned bit = std::bit_floor(exponent) / 2; bit > 0; bit /= 2) {
    result = result * result;
    if ((exponent & bit) != 0) result = result * base;
  }
  return result;
}

// Gives the derivative of z^power.
inline ComplexExp derivative_at(ComplexExp z, unsigned power) { return complex_of(power) * raised(z, power - 1); }

// The value is mantissa · 2^exponent, and starts as 0. The largest entry is otherwise within [1, 2) in size, so no
// singular value reaches 2^(exponent + 2).
struct MatrixExp {
  Mat2 mantissa{0, 0, 0, 0};
  std::int64_t exponent = zero_exponent;
};

constexpr MatrixExp identity_matrix{Mat2(), 0};

inline MatrixExp matrix_of(FloatExp xx, FloatExp xy, FloatExp yx, FloatExp yy) {
  const std::int32_t exponent = std::max({xx.exponent, xy.exponent, yx.exponent, yy.exponent});
  const auto entry = [&](FloatExp value) { return value.mantissa * power_of_two(value.exponent - exponent); };
  return {{entry(xx), entry(xy), entry(yx), entry(yy)}, exponent};
}

// Gives the matrix that multiplies by x + iy.
inline MatrixExp matrix_of(FloatExp x, FloatExp y) {
  const ComplexExp z = complex_of(x, y);
  return {{z.re, -z.im, z.im, z.re}, z.exponent};
}

// Gives a · b + c.
inline MatrixExp multiply_add(const MatrixExp& a, const MatrixExp& b, const MatrixExp& c) {
  if (a.exponent == zero_exponent || b.exponent == zero_exponent) return c;
  const std::int64_t exponent = std::max(a.exponent + b.exponent, c.exponent);
  const Mat2 sum = a.mantissa * b.mantissa * power_of_two(a.exponent + b.exponent - exponent) +
                   c.mantissa * power_of_two(c.exponent - exponent);
  const int shift =
      exponent_of(std::max(std::max(std::abs(sum.xx), std::abs(sum.xy)), std::max(std::abs(sum.yx), std::abs(sum.yy))));
  if (shift == exponent_of(0) || exponent + shift <= zero_exponent) return {};
  return {sum * power_of_two(-shift), exponent + shift};
}

inline double log2_least_singular_value(const MatrixExp& m) {
  return static_cast<double>(m.exponent) + std::log2(m.mantissa.least_singular_value());
}

}  // namespace escapade
