// Estimates the size, angle and distortion of a hyperbolic component, and tells a bulb from a minibrot.
#pragma once

#include "minibrot/orbits.hpp"

namespace escapade {

// A period of steps takes a small z to about A·z^p + D·(c − nucleus). Rescaled, that is z^p + c again.
class ComponentShape {
 public:
  explicit ComponentShape(unsigned power) : power_(power) {}

  // Takes z_1 to z_(period − 1), in order.
  void add(ComplexExp z);

  // Gives D, the derivative by c of the z after the last one added.
  [[nodiscard]] ComplexExp derivative() const { return by_c_; }
  // The copy is about nucleus + size · (the whole set). Of the p − 1 values that fit, this one rotates the least.
  [[nodiscard]] ComplexExp size() const;
  // Gives the share by which A changes over one size. It is 0 for a perfect copy.
  [[nodiscard]] double distortion() const { return to_double(length_of(drift_ * size())) * (power_ - 1); }

 private:
  unsigned power_;
  ComplexExp by_c_ = complex_of(1);
  ComplexExp gain_ = complex_of(1);  // The gain is A.
  ComplexExp drift_;                 // The drift is the derivative of log A by c, divided by p − 1.
};

// A bulb is attached to another component. `offset` is that of the nucleus from the center of the orbits.
bool is_bulb(NearbyOrbits& orbits, ComplexExp offset, std::uint64_t period, const ComponentShape& shape);

}  // namespace escapade
