#include "minibrot/component.hpp"

#include <numbers>
#include <numeric>

#include "minibrot/skew.hpp"
#include "minibrot/surroundings.hpp"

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
      const ComplexExp derivative = derivative_at(orbit.z, orbits.family().power());
      by_z = by_z * derivative;
      by_c = by_c * derivative + one;
      orbits.step(orbit);
    }
    if (has_converged) {
      return CycleMultiplier{by_z,
                             complex_of(orbits.family().power() - 1) * (log_by_c + log_by_z * by_c / (one - by_z))};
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

bool is_bulb(NearbyOrbits& orbits, const RoughRoot& root, ComplexExp size) {
  const std::uint64_t period = root.type.period;
  for (std::uint64_t parent = 1; parent <= period / 2; ++parent) {
    if (period % parent != 0) continue;
    const std::optional<CycleMultiplier> multiplier = multiplier_near_zero(orbits, root.offset, parent);
    if (multiplier && is_attached_to(*multiplier, period / parent, size)) return true;
  }
  return false;
}

// Gives the share by which the gain changes over one size, which is 0 for a perfect copy.
double distortion_of(NearbyOrbits& orbits, const RoughRoot& root, const MatrixExp& size) {
  constexpr double step = 1.0 / 64;
  const auto log2_gain_at = [&](double x, double y) {
    const auto moved = rough_root(orbits, root.type, root.offset + size * complex_of(x, y), {}, 1);
    return moved ? log2_scale(moved->derivatives.gain()) : INFINITY;
  };
  const double middle = log2_scale(root.derivatives.gain());
  return std::hypot(log2_gain_at(step, 0) - middle, log2_gain_at(0, step) - middle) * std::numbers::ln2 / step;
}

// The return map is G(w) = gain · term(w). A ray that G keeps has a fixed point, which the whole set has at 1.
class ReturnMap {
 public:
  ReturnMap(const MatrixExp& gain, const LeadingTerm& term) : gain_(gain), term_(term) {}

  [[nodiscard]] ComplexExp at(double angle) const { return gain_ * term_(std::polar(1.0, angle)); }

  // Gives the angles of the rays that are kept, or else that of the one that is turned the least.
  [[nodiscard]] std::vector<double> kept_rays(unsigned power) const {
    const unsigned count = 256 * power;
    const double sector = 2 * std::numbers::pi / count;
    const auto turn = [&](double angle) { return std::remainder(angle_of(at(angle)) - angle, 2 * std::numbers::pi); };
    std::vector<double> rays;
    double least = 0;
    for (unsigned k = 0; k < count; ++k) {
      double from = k * sector;
      double to = from + sector;
      // A ray may lie on a fold, where the turn touches 0 and keeps its sign.
      if (std::abs(turn(from)) < 1e-9) rays.push_back(from);
      if (std::abs(turn(from)) < std::abs(turn(least))) least = from;
      if (turn(from) * turn(to) >= 0 || std::abs(turn(from) - turn(to)) > std::numbers::pi) continue;
      for (int round = 0; round < 40; ++round) (turn(from) * turn((from + to) / 2) > 0 ? from : to) = (from + to) / 2;
      rays.push_back(from);
    }
    return rays.empty() ? std::vector{least} : rays;
  }

  // Seen from a ray, G differs from the step's own term by the mismatch, and its values lie so far to the left.
  struct Likeness {
    double mismatch = 0;
    double lean = 0;
  };

  [[nodiscard]] Likeness likeness(double ray) const {
    constexpr int count = 120;
    std::array<double, 2> mismatches{};
    double lean = 0;
    for (int k = 0; k < count; ++k) {
      const double angle = 2 * std::numbers::pi * (k + 0.5) / count;
      const std::complex<double> own = in_units(term_(std::polar(1.0, angle)) / term_(1), 0);
      const std::complex<double> seen = in_units(at(ray + angle) / at(ray), 0);
      mismatches[0] += std::norm(seen - own);
      mismatches[1] += std::norm(std::conj(in_units(at(ray - angle) / at(ray), 0)) - own);
      lean += seen.imag();
    }
    return {std::min(mismatches[0], mismatches[1]) / count, lean / count};
  }

 private:
  MatrixExp gain_;
  const LeadingTerm& term_;
};

// The size is D⁻¹ · A^(−1 / (p − 1)).
MatrixExp size_along(const OrbitDerivatives& derivatives, ComplexExp gain, unsigned power, double ray) {
  return inverse_of(derivatives.of_residual()) * matrix_of(from_polar(-log2_length(gain) / (power - 1), ray));
}

}  // namespace

// Under a conformal map, p − 1 rays fit, and the one that rotates the picture the least is taken.
MatrixExp rough_size(const OrbitDerivatives& derivatives, ComplexExp term, unsigned power) {
  const ComplexExp gain = derivatives.gain() * term;
  const double turn = angle_of(derivatives.of_residual() * complex_of(1));
  const double angle = std::remainder(-turn - angle_of(gain) / (power - 1), 2 * std::numbers::pi / (power - 1));
  return size_along(derivatives, gain, power, angle + turn);
}

ComponentFrame frame_of(const OrbitDerivatives& derivatives, const LeadingTerm& term, const Family& family) {
  if (family.is_conformal()) return {rough_size(derivatives, term(1), family.power())};
  const ReturnMap map(derivatives.gain(), term);
  const MatrixExp flip{{1, 0, 0, -1}, 0};
  std::vector<std::pair<std::pair<double, double>, ComponentFrame>> ranked;
  for (const double ray : map.kept_rays(family.power())) {
    const auto [mismatch, lean] = map.likeness(ray);
    ComponentFrame frame{size_along(derivatives, map.at(ray), family.power(), ray), std::abs(lean) < 1e-3};
    // The bulk of the set lies on the side away from the values of G.
    if (frame.is_symmetric ? frame.size.mantissa.determinant() < 0 : lean > 0) frame.size = frame.size * flip;
    ranked.push_back({{std::round(mismatch * 1e4), std::abs(angle_of(frame.size * complex_of(1)))}, frame});
  }
  return std::ranges::min(ranked, {}, [](const auto& item) { return item.first; }).second;
}

ComponentKind kind_of(NearbyOrbits& orbits, const RoughRoot& root, const Progress& progress) {
  const Family& family = orbits.family();
  const ComplexExp term = orbits.leading_term(orbits.start(root.offset));
  const MatrixExp size = rough_size(root.derivatives, term, family.power());
  // It takes a distortion of about a half to round off a cusp.
  const double distortion = distortion_of(orbits, root, size);
  const bool may_be_bulb = !(distortion < 0.25);
  if (family.is_multibrot())
    return may_be_bulb && is_bulb(orbits, root, size * complex_of(1)) ? ComponentKind::Other : ComponentKind::Minibrot;

  // The size changes p − 1 times more slowly than the gain does.
  if (!(distortion < 0.25 * (family.power() - 1)) || stretch_of(size.mantissa).factor >= most_stretch)
    return ComponentKind::Other;
  if (converges_within(orbits, root.offset, root.type.period, progress)) return ComponentKind::Other;
  // A circle that clears a bulb passes through its parent.
  const MatrixExp circle = size * matrix_of(complex_of(2.75 + family.power() / 8.0));
  const Surroundings round = surroundings_of(orbits, {root.offset, circle, 50 * root.type.period + 500}, progress);
  if (round.endless > (may_be_bulb ? 0 : 0.5)) return ComponentKind::Other;
  return round.dust > 0.5 ? ComponentKind::MinibrotInDust : ComponentKind::Minibrot;
}

}  // namespace escapade
