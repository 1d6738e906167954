// A job is a scene that is checked and worked out, as far as that goes without a device.
#pragma once

#include <complex>

#include "formula/traits.hpp"
#include "reference/reference.hpp"

namespace escapade {

// An orbit statistic is a value that each orbit updates as it goes. It becomes a channel of the records, and the
// channel escapade.NAME of an EXR.
struct OrbitStatistic {
  std::string name;
  // These OpenCL expressions give the first value, and the next one from `value` and the parts `x` and `y` of z. They
  // may use operators and the functions of kernels/common/lanes.cl, since built-in ones take at most 16 lanes.
  std::string first, next;
};

// The roots coloring spaces the points' hues evenly, in this order. They depend on the formula alone.
struct Attractors {
  std::vector<std::complex<double>> points;
  double radius = 0;  // An orbit that ends this near to one of them has converged to it.
};

struct Job {
  Scene scene;  // Its framing is filled in.
  View view;
  Formula formula;
  FormulaTraits traits;
  std::optional<ReferenceRequest> reference;  // The method is perturbation when there is one.
  std::vector<OrbitStatistic> statistics;
  std::vector<std::string> warnings;
  Attractors attractors;  // Only the roots coloring has them.

  [[nodiscard]] Precision precision() const { return scene.iteration.precision.value_or(Precision::Double); }
  [[nodiscard]] Method method() const { return reference ? Method::Perturb : Method::Direct; }
  // Tells whether an orbit carries the z before its last step.
  [[nodiscard]] bool keeps_previous() const { return traits.uses_previous || formula.converge > 0; }
  // Tells whether the look needs the derivative of z.
  [[nodiscard]] bool needs_derivatives() const {
    return scene.look.coloring == Coloring::Distance || scene.look.relief > 0;
  }
};

// Throws InputError for a scene that cannot be drawn.
Job job_of(const Scene& scene);

ReferenceRequest reference_for(const Job& job);

}  // namespace escapade
