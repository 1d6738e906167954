// A job is a scene that is checked and worked out, as far as that goes without a device.
#pragma once

#include <complex>

#include "formula/traits.hpp"
#include "reference/reference.hpp"
#include "render/shader.hpp"

namespace escapade {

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
  Shader shader;
  StatisticSet statistics;  // The records have these, among which are those of the shader.
  std::vector<std::string> warnings;
  Attractors attractors;  // They are found only for a shader that needs them.
  // Given points take the place of the view's, row by row. They are iterated directly, and read from memory.
  std::span<const std::complex<double>> points;

  [[nodiscard]] Precision precision() const { return scene.iteration.precision.value_or(Precision::Double); }
  [[nodiscard]] Method method() const { return reference ? Method::Perturb : Method::Direct; }
  // Tells whether an orbit carries the z before its last step.
  [[nodiscard]] bool keeps_previous() const { return traits.uses_previous || formula.converge > 0; }
  // Tells whether the cycles of interior orbits are measured. With zprev they have no one multiplier.
  [[nodiscard]] bool measures_cycles() const { return statistics.describes_cycles() && !traits.uses_previous; }
};

// Kernels are made for points within the bounds of a scene's center. A NaN lies within none.
inline bool is_iterable(std::complex<double> point) {
  return std::abs(point.real()) <= farthest_coordinate && std::abs(point.imag()) <= farthest_coordinate;
}

// Throws InputError for a scene that cannot be drawn.
Job job_of(const Scene& scene);
Job with_look(Job job, const Look& look);

ReferenceRequest reference_for(const Job& job);

}  // namespace escapade
