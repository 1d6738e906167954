#include "minibrot/newton.hpp"

namespace escapade {
namespace {

// Solves [by_x by_y] · result = z.
BigComplex solved(const BigComplex& by_x, const BigComplex& by_y, const BigComplex& z) {
  const auto area = [](const BigComplex& a, const BigComplex& b) { return a.re * b.im - a.im * b.re; };
  const BigFloat determinant = area(by_x, by_y);
  return {area(z, by_y) / determinant, area(by_x, z) / determinant};
}

// Steps that end on alternate sides of a fold gain little, so a root on an axis is placed exactly there.
void snap_to_axes(BigComplex& c, const BigComplex& last_step) {
  for (BigFloat* const part : {&c.re, &c.im}) {
    if (floatexp_of(*part).exponent < complex_of(last_step).exponent - 32) *part = BigFloat(part->bits());
  }
}

}  // namespace

std::optional<RoughRoot> rough_root(NearbyOrbits& orbits, OrbitType type, ComplexExp offset, FloatExp close,
                                    int rounds) {
  for (int round = 1;; ++round) {
    NearbyOrbit orbit = orbits.start(offset);
    OrbitDerivatives derivatives(type.preperiod, orbits.point_derivative(orbit));
    ComplexExp first;
    for (std::uint64_t steps = 1; steps <= type.steps(); ++steps) {
      if (orbit.z.exponent > 64) return std::nullopt;
      derivatives.add(orbits.step(orbit));
      if (steps <= type.preperiod) first = orbit.z;
      const std::uint64_t period = steps - type.preperiod;
      if (steps <= type.preperiod || type.period % period != 0 || period % orbits.family().phases() != 0) continue;
      const ComplexExp miss = inverse_of(derivatives.of_residual()) * (orbit.z - first);
      // Newton's step is short beside a pole too.
      const bool is_close = is_less(length_of(miss), close) && (orbit.z - first).exponent < 0;
      if (is_close || (period == type.period && round == rounds))
        return RoughRoot{{type.preperiod, period}, offset - miss, orbits.point_of(orbit), derivatives, is_close};
      if (period == type.period) offset = offset - miss;
    }
    if (offset.exponent > 64) return std::nullopt;
  }
}

CriticalOrbit Refinement::orbit_at(const BigComplex& c) const {
  return {family_, family_.dynamics_at(c, rough_.point), processors_for_};
}

NewtonPass Refinement::pass_at(const BigComplex& c) {
  const OrbitType type = rough_.type;
  const std::string stage = fmt::format("period {}, pass {}", type.period, ++passes_);
  progress_.report(stage, 0);
  CriticalOrbit orbit = orbit_at(c);
  BigComplex first = orbit.position();
  OrbitDerivatives derivatives(type.preperiod, family_.point().derivative_at(rounded_point(c), rough_.point));
  // Each step bends the last z by about the share of its clearance that a move of c takes up.
  FloatExp bend = floatexp_of(1);
  FloatExp worst_bend = bend;
  double squared_reach = 0;
  for (std::uint64_t steps = 0; steps < type.steps() && !orbit.has_escaped(); ++steps) {
    const FloatExp own_bend = steps > 0 ? scale_of(derivatives.by_c()) / length_of(orbit.clearance()) : FloatExp();
    bend = bend + own_bend;
    if (is_less(worst_bend, own_bend)) worst_bend = own_bend;
    derivatives.add(orbit.jacobian());
    orbit.step();
    squared_reach = std::max(squared_reach, std::norm(in_units(orbit.z(), 0) + rough_.point));
    if (steps + 1 == type.preperiod) first = orbit.position();
    if (steps % 1024 == 1023) progress_.report(stage, static_cast<double>(steps) / static_cast<double>(type.steps()));
  }
  return {c,
          orbit.position() - first,
          derivatives,
          -log2_length(bend, {}),
          -log2_length(worst_bend, {}),
          std::sqrt(squared_reach)};
}

// A Jacobian in doubles gains some 45 bits a pass. A difference quotient is as precise as its points are close, so with
// it the gain grows each time, and still no derivative is carried in long numbers. A conformal map needs only the
// secant through the last two passes. Any other takes two more passes, which pay while the goal is far.
BigComplex Refinement::newton_step(const NewtonPass& pass, const std::optional<NewtonPass>& before, bool is_far) {
  const ComplexExp rough = inverse_of(pass.derivatives.of_residual()) * complex_of(pass.residual);
  if (!before || rough.exponent == zero_exponent || (!family_.is_conformal() && !is_far)) return big_of(rough);
  const auto quotient_along = [&](double x, double y) {
    return (pass_at(pass.c + big_of(complex_of(x, y, rough.exponent))).residual - pass.residual) /
           big_of(complex_of(1, 0, rough.exponent));
  };
  const BigComplex precise = family_.is_conformal()
                                 ? pass.residual / ((pass.residual - before->residual) / (pass.c - before->c))
                                 : solved(quotient_along(1, 0), quotient_along(0, 1), pass.residual);
  return log2_length(complex_of(precise) - rough) < log2_length(rough) - 20 ? precise : big_of(rough);
}

NewtonPass Refinement::solve(const View& view, const std::function<double(const NewtonPass&)>& log2_size) {
  constexpr int most_rounds = 64;
  constexpr double finer_than_size = 80;
  constexpr double guard_bits = 64;
  const double depth = std::max(0.0, -view.log2_radius());
  BigComplex c = rounded_to(view.center, static_cast<mpfr_prec_t>(depth) + 256) + big_of(rough_.offset);
  std::optional<NewtonPass> before;
  bool is_far = false;
  for (int round = 1; round <= most_rounds; ++round) {
    NewtonPass pass = pass_at(c);
    const BigComplex miss = newton_step(pass, before, is_far);
    const double wanted = std::max(depth, -log2_size(pass)) + finer_than_size;
    const double reached = -log2_length(complex_of(miss));
    if (reached < depth - 8 || !std::isfinite(wanted)) break;
    c = c - miss;
    if (!family_.is_conformal()) snap_to_axes(c, miss);
    if (reached >= wanted && static_cast<double>(c.re.bits()) >= wanted + guard_bits / 2) {
      pass.c = std::move(c);
      return pass;
    }
    // The next pass may have twice the bits that this one has gained on the view, and its secant needs twice those.
    const double bits = std::min(wanted, depth + 4 * std::max(reached - depth, 0.0)) + guard_bits;
    c = rounded_to(c, std::max(c.re.bits(), static_cast<mpfr_prec_t>(bits)));
    is_far = wanted - reached > 256;
    before = std::move(pass);
  }
  throw RunError("Newton's method does not settle on the point of period {}; zoom in, and try again",
                 rough_.type.period);
}

}  // namespace escapade
