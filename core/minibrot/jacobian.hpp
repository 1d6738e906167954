// The arithmetic of 2×2 Jacobians of any range. That of a holomorphic map multiplies by a complex number.
#pragma once

#include "numbers/floatexp.hpp"

namespace escapade {

// These are the derivatives of the next z.
struct StepJacobian {
  MatrixExp by_z;
  MatrixExp by_c = identity_matrix;
};

inline ComplexExp complex_of(std::complex<double> z, std::int64_t exponent = 0) {
  return complex_of(z.real(), z.imag(), exponent);
}

// Gives the matrix that multiplies by z.
inline MatrixExp matrix_of(ComplexExp z) { return {{z.re, -z.im, z.im, z.re}, z.exponent}; }
// Gives mantissa · 2^exponent.
inline MatrixExp matrix_of(const Mat2& mantissa, std::int64_t exponent = 0) {
  return multiply_add({mantissa, exponent}, identity_matrix, {});
}

inline MatrixExp operator*(const MatrixExp& a, const MatrixExp& b) { return multiply_add(a, b, {}); }
inline MatrixExp operator-(const MatrixExp& a, const MatrixExp& b) { return multiply_add({{-1, 0, 0, -1}, 0}, b, a); }
inline ComplexExp operator*(const MatrixExp& a, ComplexExp z) {
  return complex_of(a.mantissa * std::complex(z.re, z.im), a.exponent + z.exponent);
}

// The inverse of a singular matrix is very large.
inline MatrixExp inverse_of(const MatrixExp& a) {
  const Mat2& m = a.mantissa;
  if (std::abs(m.determinant()) < 0x1p-900) return {Mat2(), -zero_exponent / 4};
  return matrix_of(Mat2{m.yy, -m.xy, -m.yx, m.xx} * (1 / m.determinant()), -a.exponent);
}

// Gives the greatest singular value.
inline FloatExp norm_of(const MatrixExp& a) {
  const Mat2& m = a.mantissa;
  const bool is_conformal = m.xx == m.yy && m.xy == -m.yx;
  return floatexp_of(is_conformal ? std::sqrt(m.xx * m.xx + m.yx * m.yx) : m.greatest_singular_value(), a.exponent);
}

// The scale is the geometric mean of the singular values.
inline FloatExp scale_of(const MatrixExp& a) {
  return floatexp_of(std::sqrt(std::abs(a.mantissa.determinant())), a.exponent);
}
inline double log2_scale(const MatrixExp& a) {
  return static_cast<double>(a.exponent) + std::log2(std::abs(a.mantissa.determinant())) / 2;
}

// Gives 2^log2_length · exp(i · angle).
inline ComplexExp from_polar(double log2_length, double angle) {
  const double whole = std::floor(std::clamp<double>(log2_length, zero_exponent / 2.0, -zero_exponent / 2.0));
  const double rest = std::clamp(log2_length - whole, 0.0, 1.0);
  return complex_of(std::polar(std::exp2(rest), angle), static_cast<std::int64_t>(whole));
}

inline double angle_of(ComplexExp z) { return std::atan2(z.im, z.re); }
inline std::complex<double> rounded_point(const BigComplex& z) { return {z.re.to_double(), z.im.to_double()}; }

}  // namespace escapade
