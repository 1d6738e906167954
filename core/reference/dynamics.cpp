#include "reference/dynamics.hpp"

#include "base/parallel.hpp"
#include "formula/traits.hpp"

namespace escapade {
namespace {

double length_of(const BigComplex& z) { return std::hypot(z.re.to_double(), z.im.to_double()); }

}  // namespace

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

std::unique_ptr<Stepper> stepper_for(const ReferenceRequest& request, const Dynamics& dynamics) {
  const FormulaTraits traits = traits_of(request.formula);
  if (traits.is_quadratic && request.perturbation.columns() == 2) {
    const double largest = std::max(escape_radius(dynamics, request.bailout), length_of(request.view.center));
    // Spinning threads would starve the compiler on a small machine.
    const unsigned suitable = core_count() >= 4 ? 3 : 1;
    return quadratic_stepper(dynamics, largest, request.threads > 0 ? request.threads : suitable);
  }
  return graph_stepper(request.perturbation, dynamics, traits.conformal);
}

}  // namespace escapade
