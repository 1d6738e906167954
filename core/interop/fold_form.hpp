// A formula's step in the parts that other programs build theirs from. Their files are read into it and written from
// it.
#pragma once

#include <complex>
#include <span>
#include <string>
#include <vector>

#include "scene/scene.hpp"

namespace escapade {

constexpr unsigned highest_form_degree = 256;

// Takes absolute values of the parts first, and then negates them.
struct Folding {
  bool abs_x = false, abs_y = false;
  bool neg_x = false, neg_y = false;

  friend bool operator==(const Folding&, const Folding&) = default;
};

// What z becomes before c is added.
struct StepForm {
  enum class Kind { Z, Fold, Power, Scale, Sum, Difference, Product };

  Kind kind = Kind::Z;
  std::vector<StepForm> parts;  // One for a fold, a power or a scale; two for the last three kinds.
  Folding fold;
  unsigned power = 1;
  std::complex<double> factor = 1;

  friend bool operator==(const StepForm&, const StepForm&) = default;
};

// These leave out what does nothing, and merge nothing. They throw InputError when the step outgrows a formula.
StepForm folded(StepForm form, Folding fold);
StepForm raised(StepForm form, unsigned power);
StepForm scaled(StepForm form, std::complex<double> factor);
StepForm joined(StepForm::Kind kind, StepForm first, StepForm second);

unsigned degree_of(const StepForm& form);
// Every digit of the double, since a deep place is lost if a constant moves by its last bit.
std::string exact_text(double number);

// Other programs spend the first step of a cycle on z = 0, where escapade starts at c. These two turn the cycle to
// suit. The first uses names where it can, and throws InputError for a cycle that is too long.
FormulaChoice formula_of_cycle(std::vector<StepForm> from_zero);
std::vector<StepForm> starting_at_zero(std::span<const StepForm> from_c);

}  // namespace escapade
