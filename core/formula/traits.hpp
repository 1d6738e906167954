// What can be shown about a formula without running it.
#pragma once

#include <vector>

#include "formula/formula.hpp"

namespace escapade {

// |step(z)| approaches 2^log2_lead · |z|^degree for large z, in every direction. The degree is 0 when that is unknown.
struct Growth {
  double degree = 0;
  double log2_lead = 0;
};

struct FormulaTraits {
  bool is_quadratic = false;   // One step, z^2 + c.
  bool conformal = false;      // Holomorphic in z and c, away from poles and branch cuts.
  bool polynomial = false;     // Its graphs need only Add, Sub, Neg, Mul and Abs, apart from constants.
  std::vector<Growth> growth;  // One a step.
};

FormulaTraits traits_of(const Formula& formula);

// True only when, in exact arithmetic, no step brings a z of an orbit that is past the bailout nearer to 0.
bool escape_is_final(const Formula& formula, double bailout);

}  // namespace escapade
