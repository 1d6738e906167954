// Sets up the arithmetic for the orbits of a reference.
#pragma once

#include "formula/traits.hpp"
#include "reference/reference.hpp"

namespace escapade {

// No entry of a reference is longer than this, whose square still fits a float.
constexpr double largest_z = 1e18;

Dynamics dynamics_of(const ReferenceRequest& request, mpfr_prec_t bits);

// Past this radius, no pixel that has not escaped is nearer to the reference than to a critical point.
double escape_radius(const Dynamics& dynamics, double bailout);

// Rounds up to one of a few precisions in each octave, so that similar requests share their orbits and their steppers.
mpfr_prec_t precision_class(mpfr_prec_t bits);

// Gives the two columns of an entry that hold Z minus one of its phase's critical points.
inline const FloatExp* offset_from(const Perturbation& perturbation, const FloatExp* entry, std::size_t point) {
  return perturbation.critical_at_zero ? entry : entry + 2 + 2 * point;
}

}  // namespace escapade
