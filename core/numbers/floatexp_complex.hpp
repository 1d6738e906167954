// Arithmetic on complex numbers and lengths that have a double's precision and an exponent of their own.
#pragma once

#include <complex>

#include "numbers/floatexp.hpp"

namespace escapade {

inline FloatExp operator*(FloatExp a, FloatExp b) {
  return floatexp_of(a.mantissa * b.mantissa, std::int64_t{a.exponent} + b.exponent);
}

inline FloatExp operator+(FloatExp a, FloatExp b) {
  if (a.exponent < b.exponent) std::swap(a, b);
  return floatexp_of(a.mantissa + b.mantissa * power_of_two(b.exponent - a.exponent), a.exponent);
}

// For values that are not negative.
inline bool is_less(FloatExp a, FloatExp b) {
  return a.exponent != b.exponent ? a.exponent < b.exponent : a.mantissa < b.mantissa;
}

// (re + i·im) · 2^exponent. The larger part is within [1, 2) in size, unless both are 0.
struct ComplexExp {
  double re = 0;
  double im = 0;
  std::int64_t exponent = zero_exponent;
};

inline ComplexExp complex_of(double re, double im = 0, std::int64_t exponent = 0) {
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

// Minus infinity at 0.
inline double log2_length(ComplexExp z) { return static_cast<double>(z.exponent) + std::log2(std::hypot(z.re, z.im)); }

// z / 2^unit.
inline std::complex<double> in_units(ComplexExp z, std::int64_t unit) {
  return std::complex(z.re, z.im) * power_of_two(z.exponent - unit);
}

// For an exponent of at least 1.
template <class Wide>
Wide raised(const Wide& base, unsigned exponent) {
  Wide result = base;
  for (unsigned bit = std::bit_floor(exponent) / 2; bit > 0; bit /= 2) {
    result = result * result;
    if ((exponent & bit) != 0) result = result * base;
  }
  return result;
}

// The derivative of z^power.
inline ComplexExp derivative_at(ComplexExp z, unsigned power) { return complex_of(power) * raised(z, power - 1); }

}  // namespace escapade
