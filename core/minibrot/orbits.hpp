// Follows a family's critical orbits: that of one c at high precision, and those nearby by perturbation.
#pragma once

#include <deque>

#include "minibrot/family.hpp"

namespace escapade {

// Gives the processors for the steps of z² + c at a precision.
using ProcessorsFor = std::function<Processors(mpfr_prec_t)>;

// A critical orbit starts with z_0 at a critical point. Every z here is measured from the family's marked point.
class CriticalOrbit {
 public:
  // The orbit starts from this item of this phase's list. The family must outlive it.
  CriticalOrbit(Family& family, Dynamics dynamics, const ProcessorsFor& processors_for, std::size_t phase = 0,
                std::size_t point = 0);

  // Takes a step, unless the orbit has escaped.
  void step();
  [[nodiscard]] ComplexExp z() const { return rounded_; }
  [[nodiscard]] BigComplex position();
  // The bound is well past the escape radius, so that all orbits close to this one have escaped too.
  [[nodiscard]] bool has_escaped() const { return rounded_.exponent >= escaped_exponent_; }

  // These describe the step that comes next. The clearance is the distance to its nearest critical point.
  [[nodiscard]] std::span<const FloatExp> entry() const { return entry_; }
  [[nodiscard]] ComplexExp clearance() const;
  StepJacobian jacobian();
  // Gives the term of the lowest degree by which the image moves when z moves from a critical point in a direction.
  ComplexExp leading_term(std::complex<double> direction);

 private:
  void read_entry();

  Family& family_;
  Dynamics dynamics_;
  Processors processors_;
  SpinPool pool_;
  std::unique_ptr<Stepper> stepper_;  // Without a stepper, z^p + c is iterated in z_.
  BigComplex z_;
  std::size_t phase_;
  std::int64_t escaped_exponent_;
  std::vector<FloatExp> entry_;
  ComplexExp rounded_;
};

// To start z^p + c elsewhere than at 0, set both z and delta.
struct NearbyOrbit {
  ComplexExp offset;  // The offset is c minus the center.
  ComplexExp z;
  ComplexExp delta;  // The delta is z minus the reference's at `entry`.
  std::size_t entry = 0;
  std::uint32_t reference = 0;
  std::uint32_t phase = 0;
  ComplexExp shift;  // The marked point of this c lies so far from that of the references.
};

// There is a reference from each critical point. Each is computed only as far as it is needed.
class NearbyOrbits {
 public:
  // The references are those of the c that lies `aside` from the center, which under z^p + c must be 0.
  NearbyOrbits(Family& family, const BigComplex& center, ComplexExp aside, mpfr_prec_t bits,
               const ProcessorsFor& processors_for);

  [[nodiscard]] Family& family() const { return family_; }
  // The work counts the steps that were taken, each by its cost in steps of z^p + c.
  [[nodiscard]] std::uint64_t work() const { return work_; }

  NearbyOrbit start(ComplexExp offset);
  [[nodiscard]] ComplexExp c_of(const NearbyOrbit& orbit) const { return center_ + orbit.offset; }
  // These give an orbit's marked point, and the derivative of that by c.
  [[nodiscard]] std::complex<double> point_of(const NearbyOrbit& orbit) const {
    return point_ + in_units(orbit.shift, 0);
  }
  MatrixExp point_derivative(const NearbyOrbit& orbit);
  ComplexExp leading_term(const NearbyOrbit& orbit);

  StepJacobian step(NearbyOrbit& orbit) {
    if (!family_.is_multibrot()) return step_by_graph(orbit);
    const StepJacobian jacobian{matrix_of(derivative_at(orbit.z, family_.power()))};
    step_multibrot(orbit);
    return jacobian;
  }

  // Tells whether the step from `before` has ended the orbit, by escape or by convergence.
  [[nodiscard]] bool has_ended(const NearbyOrbit& orbit, ComplexExp before) const {
    if (orbit.z.exponent > exponent_of(family_.escape_radius())) return true;
    return family_.tolerance() > 0 && to_double(length_of(orbit.z - before)) < family_.tolerance();
  }

 private:
  struct Trace {
    std::unique_ptr<CriticalOrbit> orbit;
    std::vector<FloatExp> entries;
  };

  void step_multibrot(NearbyOrbit& orbit) {
    ++work_;
    CriticalOrbit& center = *references_[0].orbit;
    if (orbit.entry + 1 == multibrot_entries_.size() && !center.has_escaped()) {
      center.step();
      multibrot_entries_.push_back(center.z());
    }
    // Rebasing to z_0 = 0 keeps the delta smaller than z, and lets the orbit go on after the center's has escaped.
    if (orbit.entry + 1 == multibrot_entries_.size() || orbit.z.exponent < orbit.delta.exponent) {
      orbit.delta = orbit.z;
      orbit.entry = 0;
    }
    // z^p − Z^p = (z − Z) · (z^(p−1) + z^(p−2)·Z + … + Z^(p−1)).
    const ComplexExp base = multibrot_entries_[orbit.entry];
    ComplexExp term = base;
    ComplexExp sum = orbit.z + base;
    for (unsigned k = 2; k < family_.power(); ++k) {
      term = term * base;
      sum = sum * orbit.z + term;
    }
    orbit.delta = orbit.delta * sum + orbit.offset;
    orbit.z = multibrot_entries_[++orbit.entry] + orbit.delta;
  }

  StepJacobian step_by_graph(NearbyOrbit& orbit);
  // Gives an orbit's entry, and computes the next one if there is any.
  std::span<const FloatExp> entries_from(const NearbyOrbit& orbit);

  Family& family_;
  Dynamics dynamics_;
  ComplexExp center_, aside_;
  std::complex<double> point_;
  MatrixExp point_derivative_;
  std::vector<Trace> references_;  // Item phase · K + k starts from critical point k of that phase.
  std::deque<ComplexExp> multibrot_entries_{ComplexExp()};
  std::uint64_t work_ = 0;
};

}  // namespace escapade
