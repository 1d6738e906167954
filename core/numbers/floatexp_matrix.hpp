// Real 2×2 matrices with one exponent of their own, for derivatives along an orbit.
#pragma once

#include "numbers/floatexp.hpp"

namespace escapade {

// Starts as 0. The largest entry is otherwise within [1, 2), so no singular value reaches 2^(exponent + 2).
struct MatrixExp {
  double xx = 0, xy = 0;
  double yx = 0, yy = 0;
  std::int64_t exponent = zero_exponent;
};

constexpr MatrixExp identity_matrix{1, 0, 0, 1, 0};

inline MatrixExp matrix_of(FloatExp xx, FloatExp xy, FloatExp yx, FloatExp yy) {
  const std::int32_t exponent = std::max({xx.exponent, xy.exponent, yx.exponent, yy.exponent});
  const auto entry = [&](FloatExp value) { return value.mantissa * power_of_two(value.exponent - exponent); };
  return {entry(xx), entry(xy), entry(yx), entry(yy), exponent};
}

// Multiplication by x + iy.
inline MatrixExp matrix_of(FloatExp x, FloatExp y) {
  const std::int32_t exponent = std::max(x.exponent, y.exponent);
  const double a = x.mantissa * power_of_two(x.exponent - exponent);
  const double b = y.mantissa * power_of_two(y.exponent - exponent);
  return {a, -b, b, a, exponent};
}

// a · b + c.
inline MatrixExp multiply_add(const MatrixExp& a, const MatrixExp& b, const MatrixExp& c) {
  const bool vanishes = a.exponent == zero_exponent || b.exponent == zero_exponent;
  if (vanishes) return c;
  std::int64_t exponent = std::max(a.exponent + b.exponent, c.exponent);
  const double p = power_of_two(a.exponent + b.exponent - exponent);
  const double q = power_of_two(c.exponent - exponent);
  const double xx = (a.xx * b.xx + a.xy * b.yx) * p + c.xx * q;
  const double xy = (a.xx * b.xy + a.xy * b.yy) * p + c.xy * q;
  const double yx = (a.yx * b.xx + a.yy * b.yx) * p + c.yx * q;
  const double yy = (a.yx * b.xy + a.yy * b.yy) * p + c.yy * q;
  const int shift = exponent_of(std::max(std::max(std::abs(xx), std::abs(xy)), std::max(std::abs(yx), std::abs(yy))));
  exponent += shift;
  if (shift == exponent_of(0) || exponent <= zero_exponent) return {};
  const double scale = power_of_two(-shift);
  return {xx * scale, xy * scale, yx * scale, yy * scale, exponent};
}

// log2 of the least singular value: the least factor by which the matrix stretches a vector.
inline double log2_least_stretch(const MatrixExp& m) {
  const double turning = std::hypot(m.xx + m.yy, m.yx - m.xy);
  const double mirroring = std::hypot(m.xx - m.yy, m.yx + m.xy);
  return static_cast<double>(m.exponent) + std::log2(std::abs(turning - mirroring) / 2);
}

}  // namespace escapade
