#include "minibrot/bulb.hpp"

#include <numbers>
#include <numeric>

namespace escapade {
namespace {

struct CycleMultiplier {
  ComplexExp value;
  ComplexExp log_slope;  // The derivative of its logarithm by c.
};

// Of the cycle of this period that Newton's method reaches from z = 0.
std::optional<CycleMultiplier> multiplier_near_zero(NearbyOrbits& orbits, ComplexExp offset, std::uint64_t period) {
  constexpr int most_rounds = 48;
  const ComplexExp one = complex_of(1);
  ComplexExp start;
  bool has_settled = false;
  for (int round = 0; round < most_rounds; ++round) {
    NearbyOrbit orbit{offset, start, start};
    ComplexExp by_z = one;
    ComplexExp by_c;
    ComplexExp log_by_z;
    ComplexExp log_by_c;
    for (std::uint64_t steps = 0; steps < period; ++steps) {
      if (orbit.z.exponent > 8) return std::nullopt;
      if (has_settled) {
        log_by_z = log_by_z + by_z / orbit.z;
        log_by_c = log_by_c + by_c / orbit.z;
      }
      const ComplexExp slope = derivative_at(orbit.z, orbits.power());
      by_z = by_z * slope;
      by_c = by_c * slope + one;
      orbits.step(orbit);
    }
    if (has_settled) {
      return CycleMultiplier{by_z, complex_of(orbits.power() - 1) * (log_by_c + log_by_z * by_c / (one - by_z))};
    }
    const ComplexExp miss = (orbit.z - start) / (by_z - one);
    start = start - miss;
    has_settled = miss.exponent < start.exponent - 30;
  }
  return std::nullopt;
}

// A bulb of k times its parent's period sprouts where the parent's multiplier is a primitive k-th root of 1. From the
// bulb's nucleus that is half a size away at power 2, and 5 at power 64. A minibrot lies twenty or more of its sizes
// off.
bool sprouts_from(const CycleMultiplier& parent, std::uint64_t k, ComplexExp size) {
  constexpr double most_sizes = 10;
  const double sector = 2 * std::numbers::pi / static_cast<double>(k);
  const double angle = std::atan2(parent.value.im, parent.value.re);
  if (std::gcd(std::llround(angle / sector), k) != 1 || parent.value.exponent == zero_exponent) return false;
  const ComplexExp gap = complex_of(log2_length(parent.value) * std::numbers::ln2, std::remainder(angle, sector));
  return to_double(length_of(gap / (parent.log_slope * size))) < most_sizes;
}

}  // namespace

bool is_bulb(NearbyOrbits& orbits, ComplexExp offset, std::uint64_t period, const ComponentShape& shape) {
  // It takes a distortion of about a half to round off a cusp.
  if (shape.distortion() < 0.25) return false;
  for (std::uint64_t parent = 1; parent <= period / 2; ++parent) {
    if (period % parent != 0) continue;
    const std::optional<CycleMultiplier> multiplier = multiplier_near_zero(orbits, offset, parent);
    if (multiplier && sprouts_from(*multiplier, period / parent, shape.size())) return true;
  }
  return false;
}

}  // namespace escapade
