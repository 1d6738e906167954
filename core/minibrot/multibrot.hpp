// The family z^p + c: telling its formulas, and the orbit of 0 at high precision.
#pragma once

#include <memory>
#include <optional>

#include "formula/formula.hpp"
#include "numbers/floatexp.hpp"
#include "reference/steppers/stepper.hpp"

namespace escapade {

// The p of a step that equals z^p + c, however it is written.
std::optional<unsigned> multibrot_power(const Tree& step);

// z_0 = 0, z_1 = c, and so on.
class CriticalOrbit {
 public:
  CriticalOrbit(const BigComplex& c, unsigned power, mpfr_prec_t bits);

  // Takes a step, unless the orbit has escaped, and gives z.
  ComplexExp next();
  // Well clear of radius 2, so that all orbits close to this one have escaped too.
  [[nodiscard]] bool has_escaped() const { return rounded_.exponent >= 2; }
  [[nodiscard]] BigComplex position() const { return squares_ ? squares_->position() : z_; }

 private:
  BigComplex c_;
  unsigned power_;
  std::unique_ptr<Stepper> squares_;  // For power 2, in place of z_.
  BigComplex z_;
  ComplexExp rounded_;
};

}  // namespace escapade
