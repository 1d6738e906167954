// Follows orbits of z^p + c: that of 0 at high precision, those nearby by perturbation, and those of a whole disc.
#pragma once

#include <deque>

#include "reference/steppers/stepper.hpp"

namespace escapade {

// The critical orbit is z_0 = 0, z_1 = c, and so on.
class CriticalOrbit {
 public:
  CriticalOrbit(const BigComplex& c, unsigned power, mpfr_prec_t bits, const Processors& processors);

  // Takes a step, unless the orbit has escaped, and gives z.
  ComplexExp next();
  // The bound is well past radius 2, so that all orbits close to this one have escaped too.
  [[nodiscard]] bool has_escaped() const { return rounded_.exponent >= 2; }
  [[nodiscard]] BigComplex position() { return squares_ ? squares_->position() : z_; }

 private:
  BigComplex c_;
  unsigned power_;
  SpinPool pool_;
  std::unique_ptr<Stepper> squares_;  // At power 2 this faster stepper takes the place of z_.
  BigComplex z_;
  ComplexExp rounded_;
};

// To start elsewhere than at 0, set both z and delta.
struct NearbyOrbit {
  ComplexExp offset;  // The offset is c minus the center.
  ComplexExp z;
  ComplexExp delta;  // The delta is z minus the center's orbit at `entry`.
  std::size_t entry = 0;
};

// The center's orbit is computed only as far as it is needed.
class NearbyOrbits {
 public:
  NearbyOrbits(const BigComplex& center, unsigned power, mpfr_prec_t bits, const Processors& processors = {})
      : power_(power), center_(center, power, bits, processors) {}

  [[nodiscard]] unsigned power() const { return power_; }

  void step(NearbyOrbit& orbit) {
    const bool is_last = orbit.entry + 1 == entries_.size();
    if (is_last && !center_.has_escaped()) entries_.push_back(center_.next());
    // Rebasing to z_0 = 0 keeps the delta smaller than z, and lets the orbit go on after the center's has escaped.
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

// Encloses the orbits of all c in a disc by ball arithmetic, as a linear function of c and a bound on the remainder.
class OrbitBall {
 public:
  enum class Verdict {
    NoRoot,     // z is not 0 anywhere in the disc.
    OneRoot,    // z is nearly linear, and is 0 at one c in or just outside the disc.
    Undecided,  // The disc is too large to tell.
    Finished,   // Every orbit has escaped, or the disc lies within one component: no later step shows a new nucleus.
  };

  OrbitBall(ComplexExp offset, FloatExp radius, unsigned power);

  Verdict step(NearbyOrbits& orbits);

  [[nodiscard]] std::uint64_t steps() const { return steps_; }
  // After OneRoot, `root` estimates the root's offset, and `covers` tells whether a known root must be that one.
  [[nodiscard]] ComplexExp root() const { return orbit_.offset - orbit_.z / now_.derivative; }
  [[nodiscard]] bool covers(ComplexExp offset) const { return is_less(length_of(offset - orbit_.offset), radius_); }

 private:
  // At a distance d from the disc's middle, the orbit is within `error` of z + derivative · d.
  struct Enclosure {
    ComplexExp z;
    ComplexExp derivative;
    FloatExp error;
  };

  bool is_trapped();

  unsigned power_;
  FloatExp radius_;  // The radius includes a margin.
  NearbyOrbit orbit_;
  std::uint64_t steps_ = 0;
  Enclosure now_;
  FloatExp length_;  // The length is |z|.
  FloatExp spread_;  // The spread is |derivative| · radius.
  Enclosure checkpoint_;
  std::uint64_t checkpoint_step_ = 0;
};

}  // namespace escapade
