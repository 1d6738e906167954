// Orbits of z^p + c for any c near a center, in low precision, as differences from the center's own.
#pragma once

#include <deque>

#include "minibrot/multibrot.hpp"

namespace escapade {

// To start elsewhere than at 0, set both z and delta.
struct NearbyOrbit {
  ComplexExp offset;  // Of c from the center.
  ComplexExp z;
  ComplexExp delta;  // Of z from the center's orbit at `entry`.
  std::size_t entry = 0;
};

// The center's orbit is computed only as far as it is needed.
class NearbyOrbits {
 public:
  NearbyOrbits(const BigComplex& center, unsigned power, mpfr_prec_t bits)
      : power_(power), center_(center, power, bits) {}

  [[nodiscard]] unsigned power() const { return power_; }

  void step(NearbyOrbit& orbit) {
    const bool is_last = orbit.entry + 1 == entries_.size();
    if (is_last && !center_.has_escaped()) entries_.push_back(center_.next());
    // Starting over from z_0 = 0 keeps the difference the smaller number, and outlives the center's escape.
    if (orbit.entry + 1 == entries_.size() || orbit.z.exponent < orbit.delta.exponent) {
      orbit.delta = orbit.z;
      orbit.entry = 0;
    }
    // z^p − Z^p = (z − Z) · (z^(p−1) + z^(p−2)·Z + … + Z^(p−1)).
    const ComplexExp base = entries_[orbit.entry];
    ComplexExp term = base;
    ComplexExp sum = orbit.z + base;
    for (unsigned k = 2; k < power_; ++k) {
      term = term * base;
      sum = sum * orbit.z + term;
    }
    orbit.delta = orbit.delta * sum + orbit.offset;
    orbit.z = entries_[++orbit.entry] + orbit.delta;
  }

 private:
  unsigned power_;
  CriticalOrbit center_;
  std::deque<ComplexExp> entries_{ComplexExp()};
};

}  // namespace escapade
