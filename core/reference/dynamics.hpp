// Sets up the arithmetic for the orbits of a reference.
#pragma once

#include "reference/reference.hpp"
#include "reference/steppers/stepper.hpp"

namespace escapade {

// No entry of a reference is longer than this, whose square still fits a float.
constexpr double largest_z = 1e18;

Dynamics dynamics_of(const ReferenceRequest& request, mpfr_prec_t bits);

// Past this radius, no pixel that has not escaped is nearer to the reference than to a critical point.
double escape_radius(const Dynamics& dynamics, double bailout);

std::unique_ptr<Stepper> stepper_for(const ReferenceRequest& request, const Dynamics& dynamics);

// Gives the two columns of an entry that hold Z minus one of its phase's critical points.
inline const FloatExp* offset_from(const Perturbation& perturbation, const FloatExp* entry, std::size_t point) {
  return perturbation.critical_at_zero ? entry : entry + 2 + 2 * point;
}

}  // namespace escapade
