// Estimates the size, angle and skew of a hyperbolic component, and tells a minibrot from other components.
//
// A period of steps takes the critical point plus a small w to that point plus A·term(w) + D·(c − nucleus), where the
// gain A and the derivative D are 2×2 matrices. Rescaled, that is term(z) + c: under a conformal formula, z^p + c.
#pragma once

#include "minibrot/newton.hpp"

namespace escapade {

// The leading term is the part of the lowest degree of the step at its critical point, for a w of length 1.
using LeadingTerm = std::function<ComplexExp(std::complex<double>)>;

// The component is about nucleus + size · (the set of the rescaled map), whose antenna points left. Unless that set is
// its own mirror image, its bulk lies above the antenna.
struct ComponentFrame {
  MatrixExp size;
  bool is_symmetric = true;
};

ComponentFrame frame_of(const OrbitDerivatives& derivatives, const LeadingTerm& term, const Family& family);
// Gives the size from the term at w = 1 alone. Unless the formula is conformal, it is right only up to a rotation.
MatrixExp rough_size(const OrbitDerivatives& derivatives, ComplexExp term, unsigned power);

enum class ComponentKind { Minibrot, MinibrotInDust, Other };

// Under z^p + c every component is a minibrot but a bulb, which is attached to another. Under other formulas a minibrot
// must be little distorted, and must stand out from the pixels round it.
ComponentKind kind_of(NearbyOrbits& orbits, const RoughRoot& root, const Progress& progress);

}  // namespace escapade
