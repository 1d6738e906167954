#include "minibrot/component.hpp"

#include <numbers>
#include <numeric>

namespace escapade {
namespace {

struct CycleMultiplier {
  ComplexExp value;
  ComplexExp log_derivative;  // The logarithmic derivative is taken by c.
};

// Gives the multiplier of the cycle of this period that Newton's method reaches from z = 0.
std::optional<CycleMultiplier> multiplier_near_zero(NearbyOrbits& orbits, ComplexExp offset, std::uint64_t period) {
  constexpr int most_rounds = 48;
  const ComplexExp one = complex_of(1);
  ComplexExp start;
  bool has_converged = false;
  for (int round = 0; round < most_rounds; ++round) {
    NearbyOrbit orbit{offset, start, start};
    ComplexExp by_z = one;
    ComplexExp by_c;
    ComplexExp log_by_z;
    ComplexExp log_by_c;
    for (std::uint64_t steps = 0; steps < period; ++steps) {
      if (orbit.z.exponent > 8) return std::nullopt;
      if (has_converged) {
        log_by_z = log_by_z + by_z / orbit.z;
        log_by_c = log_by_c + by_c / orbit.z;
      }
      const ComplexExp derivative = derivative_at(orbit.z, orbits.power());
      by_z = by_z * derivative;
      by_c = by_c * derivative + one;
      orbits.step(orbit);
    }
    if (has_converged) {
      return CycleMultiplier{by_z, complex_of(orbits.power() - 1) * (log_by_c + log_by_z * by_c / (one - by_z))};
    }
    const ComplexExp miss = (orbit.z - start) / (by_z - one);
    start = start - miss;
    has_converged = miss.exponent < start.exponent - 30;
  }
  return std::nullopt;
}

// A bulb of k times its parent's period is attached where the parent's multiplier is a primitive k-th root of 1. That
// point is half a size from the bulb's nucleus at power 2, and 5 sizes at power 64. A minibrot is 20 or more away.
bool is_attached_to(const CycleMultiplier& parent, std::uint64_t k, ComplexExp size) {
  constexpr double most_sizes = 10;
  const double sector = 2 * std::numbers::pi / static_cast<double>(k);
  const double angle = std::atan2(parent.value.im, parent.value.re);
  if (std::gcd(std::llround(angle / sector), k) != 1 || parent.value.exponent == zero_exponent) return false;
  const ComplexExp gap = complex_of(log2_length(parent.value) * std::numbers::ln2, std::remainder(angle, sector));
  return to_double(length_of(gap / (parent.log_derivative * size))) < most_sizes;
}

}  // namespace

void ComponentShape::add(ComplexExp z) {
  const ComplexExp by_z = derivative_at(z, power_);
  drift_ = drift_ + by_c_ / z;
  gain_ = gain_ * by_z;
  by_c_ = by_c_ * by_z + complex_of(1);
}

// The size is 1 / (D · A^(1 / (p − 1))).
ComplexExp ComponentShape::size() const {
  const double roots = power_ - 1;
  const double log2_size = -log2_length(by_c_) - log2_length(gain_) / roots;
  const double angle = std::remainder(-std::atan2(by_c_.im, by_c_.re) - std::atan2(gain_.im, gain_.re) / roots,
                                      2 * std::numbers::pi / roots);
  const double whole = std::floor(log2_size);
  const std::complex<double> rest = std::polar(std::exp2(log2_size - whole), angle);
  return complex_of(rest.real(), rest.imag(), static_cast<std::int64_t>(whole));
}

bool is_bulb(NearbyOrbits& orbits, ComplexExp offset, std::uint64_t period, const ComponentShape& shape) {
  // It takes a distortion of about a half to round off a cusp.
  if (shape.distortion() < 0.25) return false;
  for (std::uint64_t parent = 1; parent <= period / 2; ++parent) {
    if (period % parent != 0) continue;
    const std::optional<CycleMultiplier> multiplier = multiplier_near_zero(orbits, offset, parent);
    if (multiplier && is_attached_to(*multiplier, period / parent, shape.size())) return true;
  }
  return false;
}

}  // namespace escapade
