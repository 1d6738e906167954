// Real 2×2 matrices, which map the complex plane to itself.
#pragma once

#include <cmath>
#include <complex>

namespace escapade {

struct Mat2 {
  double xx = 1, xy = 0;
  double yx = 0, yy = 1;

  [[nodiscard]] constexpr double determinant() const { return xx * yy - xy * yx; }
  // The matrix takes z to (conformal · z + anticonformal · conj(z)) / 2.
  [[nodiscard]] constexpr std::complex<double> conformal() const { return {xx + yy, yx - xy}; }
  [[nodiscard]] constexpr std::complex<double> anticonformal() const { return {xx - yy, yx + xy}; }

  // This one sizes stored strips, so it avoids hypot, whose last bit depends on the C library.
  [[nodiscard]] double greatest_singular_value() const {
    const auto length = [](std::complex<double> z) { return std::sqrt(z.real() * z.real() + z.imag() * z.imag()); };
    return (length(conformal()) + length(anticonformal())) / 2;
  }
  [[nodiscard]] double least_singular_value() const {
    return std::abs(std::abs(conformal()) - std::abs(anticonformal())) / 2;
  }
};

constexpr Mat2 operator+(const Mat2& a, const Mat2& b) { return {a.xx + b.xx, a.xy + b.xy, a.yx + b.yx, a.yy + b.yy}; }
constexpr Mat2 operator*(const Mat2& a, double b) { return {a.xx * b, a.xy * b, a.yx * b, a.yy * b}; }

constexpr Mat2 operator*(const Mat2& a, const Mat2& b) {
  return {a.xx * b.xx + a.xy * b.yx, a.xx * b.xy + a.xy * b.yy, a.yx * b.xx + a.yy * b.yx, a.yx * b.xy + a.yy * b.yy};
}

constexpr std::complex<double> operator*(const Mat2& a, std::complex<double> z) {
  return {a.xx * z.real() + a.xy * z.imag(), a.yx * z.real() + a.yy * z.imag()};
}

}  // namespace escapade
