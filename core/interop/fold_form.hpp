// Expresses a formula's step as folds, powers and factors, which is how other programs' files state it.
#pragma once

#include <complex>
#include <span>
#include <vector>

#include "scene/scene.hpp"

namespace escapade {

constexpr unsigned highest_form_degree = 256;

// A fold takes absolute values of the parts first, and then negates them.
struct Folding {
  bool abs_x = false, abs_y = false;
  bool neg_x = false, neg_y = false;

  friend bool operator==(const Folding&, const Folding&) = default;
};

// A form says what z becomes before c is added.
struct StepForm {
  enum class Kind { Z, Fold, Power, Scale, Sum, Difference, Product };

  Kind kind = Kind::Z;
  std::vector<StepForm> parts;  // A fold, a power or a scale has one part, and the last three kinds have two.
  Folding fold;
  unsigned power = 1;
  std::complex<double> factor = 1;

  friend bool operator==(const StepForm&, const StepForm&) = default;
};

// These builders skip an identity, and merge no parts. They throw InputError for a step too large to be a formula.
StepForm folded(const StepForm& form, Folding fold);
StepForm raised(const StepForm& form, unsigned power);
StepForm scaled(const StepForm& form, std::complex<double> factor);
StepForm joined(StepForm::Kind kind, const StepForm& first, const StepForm& second);

unsigned degree_of(const StepForm& form);
// Gives the steps of the scene's formula. Throws InputError, which names what other programs lack.
std::vector<StepForm> step_forms_of(const Scene& scene);

// Other programs spend the first step of a cycle on z = 0, where escapade starts at c, so both functions rotate the
// cycle. `formula_of_cycle` uses names where it can, and throws InputError for a cycle that is too long.
FormulaChoice formula_of_cycle(std::vector<StepForm> from_zero);
std::vector<StepForm> starting_at_zero(std::span<const StepForm> from_c);

}  // namespace escapade
