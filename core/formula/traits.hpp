// A formula's traits are what can be shown about it without running it.
#pragma once

#include <vector>

#include "formula/formula.hpp"

namespace escapade {

// |step(z)| approaches 2^log2_lead · |z|^degree for large z. The degree is 0 when no one number serves all directions.
struct Growth {
  double degree = 0;
  double log2_lead = 0;
  bool lead_varies = false;  // The leading coefficient depends on c or on the direction of z, and log2_lead is 0.

  friend bool operator==(const Growth&, const Growth&) = default;
};

struct FormulaTraits {
  bool is_quadratic = false;    // The formula is the one step z^2 + c.
  bool adds_to_square = false;  // It is the one step z^2 + k, where k depends only on c and the parameters.
  bool conformal = false;       // It is holomorphic in z and c, away from poles and branch cuts.
  bool polynomial = false;      // Its graphs need only Add, Sub, Neg, Mul and Abs, apart from constants.
  bool adds_point = false;  // Each step adds the pixel's own point, so no step can bring two pixels' orbits together.
  bool uses_previous = false;
  bool has_parameters = false;
  bool growth_varies = false;  // The growth may depend on the parameters or the Julia constant.
  std::vector<Growth> growth;  // Each step has one.

  // Tells whether a large z grows ever faster, as far as that is known. Newton's method brings it back instead.
  [[nodiscard]] bool infinity_attracts() const {
    return std::ranges::any_of(growth, [](const Growth& step) { return step.degree > 1; });
  }
  friend bool operator==(const FormulaTraits&, const FormulaTraits&) = default;
};

FormulaTraits traits_of(const Formula& formula);

// This is true only when, in exact arithmetic, no step brings a z of an orbit that is past the bailout nearer to 0.
bool escape_is_final(const Formula& formula, double bailout);

// An annulus holds the c with least <= |c| <= most. The default one is empty.
struct Annulus {
  double least = 1, most = 0;
};

// Gives an annulus of c within which escape is final, though it need not be for all pixels.
Annulus where_escape_is_final(const Formula& formula, double bailout);

}  // namespace escapade
