// Escape counts by plain MPFR iteration, straight from the definitions. It shares no code with the renderer.
#pragma once

#include <fmt/format.h>
#include <mpfr.h>

#include <cmath>
#include <functional>
#include <optional>
#include <string>

#include "base/size.hpp"

namespace escapade::oracle {

// Has the precision that is MPFR's default when it is made.
class Real {
 public:
  Real(double value = 0) { mpfr_init_set_d(value_, value, MPFR_RNDN); }
  explicit Real(const std::string& text) { mpfr_init_set_str(value_, text.c_str(), 10, MPFR_RNDN); }
  Real(const Real& other) { mpfr_init_set(value_, other.value_, MPFR_RNDN); }
  Real& operator=(Real other) {
    mpfr_swap(value_, other.value_);
    return *this;
  }
  ~Real() { mpfr_clear(value_); }

  friend Real operator+(Real a, const Real& b) { return mpfr_add(a.value_, a.value_, b.value_, MPFR_RNDN), a; }
  friend Real operator-(Real a, const Real& b) { return mpfr_sub(a.value_, a.value_, b.value_, MPFR_RNDN), a; }
  friend Real operator*(Real a, const Real& b) { return mpfr_mul(a.value_, a.value_, b.value_, MPFR_RNDN), a; }
  friend Real operator/(Real a, const Real& b) { return mpfr_div(a.value_, a.value_, b.value_, MPFR_RNDN), a; }
  friend Real sqrt(Real a) { return mpfr_sqrt(a.value_, a.value_, MPFR_RNDN), a; }
  friend Real abs(Real a) { return mpfr_abs(a.value_, a.value_, MPFR_RNDN), a; }
  friend bool operator<=(const Real& a, const Real& b) { return mpfr_lessequal_p(a.value_, b.value_); }

  [[nodiscard]] double value() const { return mpfr_get_d(value_, MPFR_RNDN); }
  [[nodiscard]] std::string text(int places) const {
    std::string digits(places + 32, '\0');
    digits.resize(mpfr_snprintf(digits.data(), digits.size(), "%.*Rf", places, value_));
    return digits;
  }
  [[nodiscard]] double log() const {
    Real result;
    mpfr_log(result.value_, value_, MPFR_RNDN);
    return result.value();
  }

 private:
  mpfr_t value_;
};

struct Complex {
  Real re, im;
  friend Complex operator+(const Complex& a, const Complex& b) { return {a.re + b.re, a.im + b.im}; }
  friend Complex operator-(const Complex& a, const Complex& b) { return {a.re - b.re, a.im - b.im}; }
  friend Complex operator*(const Complex& a, const Complex& b) {
    return {a.re * b.re - a.im * b.im, a.re * b.im + a.im * b.re};
  }
  friend Complex operator/(const Complex& a, const Complex& b) {
    const Complex scaled = a * Complex{b.re, Real(0) - b.im};
    return {scaled.re / norm(b), scaled.im / norm(b)};
  }
  friend Real norm(const Complex& a) { return a.re * a.re + a.im * a.im; }
};

// The next z, from z, the pixel's point and the number of steps so far.
using Step = std::function<Complex(const Complex&, const Complex&, std::int64_t)>;

inline Complex raised(const Complex& z, unsigned power) {
  if (power == 1) return z;
  const Complex half = raised(z, power / 2);
  return power % 2 == 0 ? half * half : half * half * z;
}

inline Complex mandelbrot(const Complex& z, const Complex& c, std::int64_t) { return z * z + c; }

inline Complex burning_ship(const Complex& z, const Complex& c, std::int64_t) {
  const Complex folded{abs(z.re), abs(z.im)};
  return folded * folded + c;
}

inline Complex two_critical_points(const Complex& z, const Complex& c, std::int64_t) { return z * z * z - z + c; }

// "z^2 + c; burning-ship; z^3 + c".
inline Complex hybrid(const Complex& z, const Complex& c, std::int64_t step) {
  if (step % 3 == 1) return burning_ship(z, c, step);
  return step % 3 == 0 ? z * z + c : z * z * z + c;
}

inline Step julia(const std::string& re, const std::string& im) {
  return [re, im](const Complex& z, const Complex&, std::int64_t) { return z * z + Complex{Real(re), Real(im)}; };
}

struct Place {
  std::string re, im, zoom;
  std::int64_t limit = 1000;
  Size size{64, 36};
  double rotate = 0;
  double bailout = 2;
  long bits = 128;
  std::function<Complex(const Complex&)> start;   // This gives the first z from the point.
  std::function<Complex(const Complex&)> memory;  // Each step adds what this makes of the z before.
  const char* converge = "0";

  [[nodiscard]] std::string words() const {
    return fmt::format("center={},{} zoom={} max-iter={} size={}x{} rotate={} bailout={} ", re, im, zoom, limit,
                       size.width, size.height, rotate, bailout);
  }
};

// Also sets the precision of the numbers that are made after it.
inline Complex point_at(const Place& place, double column, double row) {
  mpfr_set_default_prec(place.bits);
  const double angle = place.rotate * std::acos(-1.0) / 180;
  const Complex spacing{Real(4) / (Real(place.zoom) * place.size.height), 0};
  const Complex pixels{column + 0.5 - place.size.width / 2.0, place.size.height / 2.0 - row - 0.5};
  return Complex{Real(place.re), Real(place.im)} + spacing * Complex{std::cos(angle), std::sin(angle)} * pixels;
}

inline std::int64_t count_at(const Place& place, const Step& step, double column, double row) {
  const Complex point = point_at(place, column, row);
  const Real bound = Real(place.bailout) * place.bailout;
  const Real least_move = Real(std::string(place.converge)) * Real(std::string(place.converge));
  const bool may_converge = !(least_move <= 0);
  Complex z = place.start ? place.start(point) : point;
  Complex previous;
  std::int64_t count = 0;
  while (count < place.limit && norm(z) <= bound) {
    Complex next = step(z, point, count++);
    if (place.memory) next = next + place.memory(previous);
    if (may_converge && !(least_move <= norm(next - z))) break;
    if (place.memory) previous = z;
    z = next;
  }
  return count;
}

struct Exterior {
  double smooth = 0;    // This is n - log2 ln |z_n|, for any large n.
  double distance = 0;  // This is the estimate |z| ln |z| / |dz/dc|, in pixels.
};

// The pixel must escape under z^2 + c, where c is the pixel's point unless it is given.
inline Exterior quadratic_exterior_at(const Place& place, double column, double row,
                                      const std::optional<Complex>& julia = {}) {
  Complex z = point_at(place, column, row);
  const Complex c = julia.value_or(z);
  Complex derivative{1, 0};
  double steps = 0;
  for (; norm(z) <= 1e40; ++steps) {
    derivative = (z + z) * derivative + Complex{julia ? 0.0 : 1.0, 0};
    z = z * z + c;
  }
  const Real pixels_a_unit = Real(place.zoom) * place.size.height / 4;
  const double height = norm(z).log() / 2;
  return {steps - std::log2(height),
          std::sqrt((norm(z) / norm(derivative) * pixels_a_unit * pixels_a_unit).value()) * height};
}

inline double mandelbrot_distance_at(const Place& place, double column, double row) {
  return quadratic_exterior_at(place, column, row).distance;
}

}  // namespace escapade::oracle
