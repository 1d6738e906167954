#include "reference/dynamics.hpp"

namespace escapade {

Dynamics dynamics_of(const ReferenceRequest& request, mpfr_prec_t bits) {
  const std::optional<ExactComplex>& julia = request.formula.julia;
  const Perturbation& perturbation = request.perturbation;
  Dynamics dynamics{julia ? big_of(*julia, bits) : request.view.center, !julia, bits};
  for (std::size_t phase = 0; phase < perturbation.steps.size(); ++phase) {
    std::vector<BigComplex> points(1);
    if (!perturbation.critical_at_zero) {
      points = critical_points(request.formula, phase, dynamics.c, bits, perturbation.critical_points);
    }
    // An orbit must be able to start exactly on each.
    for (BigComplex& point : points) point = rounded_to(point, bits);
    dynamics.critical_points.push_back(std::move(points));
  }
  return dynamics;
}

double escape_radius(const Dynamics& dynamics, double bailout) {
  double farthest = 0;
  for (const std::vector<BigComplex>& points : dynamics.critical_points) {
    for (const BigComplex& point : points) farthest = std::max(farthest, length_of(point));
  }
  return std::min(2 * bailout + 2 + 2 * farthest, largest_z);
}

mpfr_prec_t precision_class(mpfr_prec_t bits) {
  const auto wanted = static_cast<std::uint64_t>(bits);
  // The cost of long multiplication grows with the square of the precision, and that of an FFT in coarse steps anyway.
  const std::uint64_t classes = wanted < 4096 ? 32 : 8;
  return static_cast<mpfr_prec_t>(round_up(wanted, std::max<std::uint64_t>(16, std::bit_floor(wanted) / classes)));
}

}  // namespace escapade
