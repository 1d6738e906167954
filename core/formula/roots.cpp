#include "formula/roots.hpp"

#include <algorithm>
#include <cmath>
#include <numbers>

namespace escapade {
namespace {

using Snapping = SnappingArithmetic;
using Polynomial = std::vector<BigComplex>;  // Coefficients come lowest first, and the last is not 0.

constexpr mpfr_exp_t magnitude_of_zero = -(1L << 40);

mpfr_exp_t magnitude(const BigFloat& a) { return mpfr_regular_p(a.get()) ? mpfr_get_exp(a.get()) : magnitude_of_zero; }
mpfr_exp_t magnitude(const BigComplex& a) { return std::max(magnitude(a.re), magnitude(a.im)); }
mpfr_prec_t trusted_bits(mpfr_prec_t bits) { return bits - bits / 3; }

BigComplex snapped(BigComplex a, mpfr_exp_t noise) {
  for (BigFloat* part : {&a.re, &a.im}) {
    if (magnitude(*part) < noise) mpfr_set_zero(part->get(), 1);
  }
  return a;
}

BigComplex minus(const BigComplex& a, const BigComplex& b) { return Snapping::sum(a, -b); }

Polynomial trimmed(Polynomial p) {
  while (!p.empty() && Snapping::vanishes(p.back())) p.pop_back();
  return p;
}

Polynomial derivative(const Polynomial& p) {
  Polynomial result;
  for (std::size_t k = 1; k < p.size(); ++k) result.push_back({p[k].re * k, p[k].im * k});
  return trimmed(std::move(result));
}

struct Division {
  Polynomial quotient;
  Polynomial remainder;
};

Division divided(Polynomial p, const Polynomial& divisor) {
  const BigComplex scale = Snapping::inverse(divisor.back());
  Polynomial quotient(p.size() + 1 - divisor.size());
  for (std::size_t j = quotient.size(); j-- > 0; p.pop_back()) {
    quotient[j] = p.back() * scale;
    for (std::size_t k = 0; k + 1 < divisor.size(); ++k) p[j + k] = minus(p[j + k], quotient[j] * divisor[k]);
  }
  return {std::move(quotient), trimmed(std::move(p))};
}

// Gives the monic polynomial that has each root of p once, by Euclid's algorithm on p and its derivative.
std::optional<Polynomial> without_repeats(const Polynomial& p, std::size_t most) {
  Polynomial common = p;
  for (Polynomial rest = derivative(p); !rest.empty();) {
    if (p.size() - rest.size() > most) return std::nullopt;
    common = divided(std::move(common), rest).remainder;
    std::swap(common, rest);
  }
  const Polynomial simple = divided(p, common).quotient;
  return divided(simple, {simple.back()}).quotient;
}

// Gives p(z + center).
Polynomial shifted(Polynomial p, const BigComplex& center) {
  for (std::size_t j = 0; j + 1 < p.size(); ++j) {
    for (std::size_t k = p.size() - 1; k-- > j;) p[k] = Snapping::sum(p[k], p[k + 1] * center);
  }
  return p;
}

// Does one sweep of Durand and Kerner's method on a monic p. Returns false when every value was below 2^noise already.
bool improve_roots(const Polynomial& p, std::vector<BigComplex>& roots, mpfr_exp_t noise) {
  bool moved = false;
  for (BigComplex& root : roots) {
    BigComplex value = p.back();
    for (std::size_t k = p.size() - 1; k-- > 0;) value = Snapping::sum(value * root, p[k]);
    if (magnitude(value) < noise) continue;
    BigComplex derivative_estimate = p.back();
    for (const BigComplex& other : roots) {
      const BigComplex gap = minus(root, other);
      if (!Snapping::vanishes(gap)) derivative_estimate = derivative_estimate * gap;
    }
    root = minus(root, value * Snapping::inverse(derivative_estimate));
    moved = true;
  }
  return moved;
}

// The points lie off the axes, because a real polynomial would keep a symmetric start symmetric.
std::vector<BigComplex> points_on_circle(std::size_t count, mpfr_exp_t log2_radius) {
  std::vector<BigComplex> points(count);
  for (std::size_t k = 0; k < count; ++k) {
    const double angle = 0.4 + 2 * std::numbers::pi * static_cast<double>(k) / static_cast<double>(count);
    mpfr_set_si_2exp(points[k].re.get(), std::lround(1024 * std::cos(angle)), log2_radius - 10, MPFR_RNDN);
    mpfr_set_si_2exp(points[k].im.get(), std::lround(1024 * std::sin(angle)), log2_radius - 10, MPFR_RNDN);
  }
  return points;
}

// The polynomial is monic and has no repeated roots. Shifting to their mean resolves a cluster at low precision.
std::vector<BigComplex> simple_roots(const Polynomial& monic) {
  const auto degree = static_cast<long>(monic.size()) - 1;
  const BigComplex mean{-monic[degree - 1].re / degree, -monic[degree - 1].im / degree};
  if (degree == 1) return {mean};
  const Polynomial p = shifted(monic, mean);
  mpfr_exp_t log2_radius = magnitude_of_zero;
  for (long k = 0; k < degree; ++k) log2_radius = std::max(log2_radius, magnitude(p[k]) / (degree - k) + 1);
  if (log2_radius < mpfr_get_emin() / degree) return {mean};

  std::vector<BigComplex> roots = points_on_circle(degree, log2_radius);
  for (mpfr_prec_t bits = 96; bits < mean.re.bits();) {
    bits = std::min(2 * bits, mean.re.bits());
    Polynomial coarse;
    for (const BigComplex& coefficient : p) coarse.push_back(rounded_to(coefficient, bits));
    for (BigComplex& root : roots) root = rounded_to(root, bits);
    const mpfr_exp_t noise = degree * (log2_radius + 2) - trusted_bits(bits);
    // Roots that lie close together draw apart by about a bit a sweep.
    for (mpfr_prec_t sweep = 0; sweep < bits && improve_roots(coarse, roots, noise);) ++sweep;
  }
  for (BigComplex& root : roots) root = Snapping::sum(root, mean);
  return roots;
}

}  // namespace

bool SnappingArithmetic::vanishes(const Value& a) { return magnitude(a) == magnitude_of_zero; }

BigComplex SnappingArithmetic::sum(const Value& a, const Value& b) {
  return snapped(a + b, std::max(magnitude(a), magnitude(b)) - trusted_bits(a.re.bits()));
}

std::optional<std::vector<BigComplex>> distinct_roots(const std::vector<BigComplex>& coefficients, mpfr_prec_t bits,
                                                      std::size_t most) {
  Polynomial p = trimmed(coefficients);
  std::vector<BigComplex> roots;
  if (!p.empty() && Snapping::vanishes(p[0])) {
    roots.push_back({BigFloat(bits), BigFloat(bits)});
    p.erase(p.begin(), std::ranges::find_if_not(p, Snapping::vanishes));
  }
  if (p.size() < 2) return roots;
  const std::optional<Polynomial> simple = without_repeats(p, most - roots.size());
  if (!simple) return std::nullopt;
  for (const BigComplex& root : simple_roots(*simple)) {
    // A root on an axis lies exactly on it.
    roots.push_back(rounded_to(snapped(root, magnitude(root) - bits - 32), bits));
  }
  return roots;
}

bool is_root(const std::vector<BigComplex>& coefficients, const BigComplex& point) {
  BigComplex value = coefficients.back();
  mpfr_exp_t largest_term = magnitude(value);
  for (std::size_t k = coefficients.size() - 1; k-- > 0;) {
    value = value * point + coefficients[k];
    largest_term = std::max(largest_term + magnitude(point), magnitude(coefficients[k]));
  }
  return Snapping::vanishes(value) || magnitude(value) < largest_term - trusted_bits(point.re.bits());
}

}  // namespace escapade
