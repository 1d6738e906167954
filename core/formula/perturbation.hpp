// A formula rewritten for the difference between a pixel's orbit and a reference orbit.
#pragma once

#include <string>
#include <vector>

#include "formula/formula.hpp"
#include "formula/perturbed_step.hpp"
#include "numbers/big_float.hpp"

namespace escapade {

constexpr unsigned most_critical_points = 8;

// An entry of a reference is its Z before a step, as these columns: X and Y; unless critical_at_zero, the two parts of
// Z - q for each critical point q of that phase; then the phase's own columns.
struct Perturbation {
  std::vector<PerturbedStep> steps;  // One a phase.
  unsigned critical_points = 1;      // The most of any phase.
  bool critical_at_zero = true;      // Every phase's only critical point is 0, whatever c is.
  unsigned degree = 2;               // The highest total degree in z of any phase, as written. At least 2.

  [[nodiscard]] unsigned first_own_column() const { return critical_at_zero ? 2 : 2 + 2 * critical_points; }
  [[nodiscard]] unsigned columns() const;
};

// Empty when the formula can be perturbed. Otherwise the reason, as a clause such as "it uses exp".
std::string obstacle_to_perturbation(const Formula& formula);

// Throws InputError when there is an obstacle.
Perturbation perturbation_of(const Formula& formula);

// Exactly `count` points, correct to `bits`: the distinct ones for this c, with the last repeated to fill. They are
// those of the one polynomial in z or conj(z) through which the step sees z. A step without one, or with a linear one,
// has 0.
std::vector<BigComplex> critical_points(const Formula& formula, std::size_t phase, const BigComplex& c,
                                        mpfr_prec_t bits, unsigned count);

}  // namespace escapade
