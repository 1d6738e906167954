// A family is a formula's maps for all c, with one critical point marked. It takes perturbed steps with their
// Jacobians.
#pragma once

#include "minibrot/critical_point.hpp"
#include "minibrot/remainder_bound.hpp"
#include "reference/steppers/stepper.hpp"

namespace escapade {

// Gives the p of a step that equals z^p + c, however it is written.
std::optional<unsigned> multibrot_power(const Tree& step);

// The phases are numbered from that of the marked point. The steps of z^p + c have closed forms, and use no graph.
class Family {
 public:
  Family(CriticalPoint point, const Formula& formula);

  [[nodiscard]] CriticalPoint& point() { return point_; }
  [[nodiscard]] unsigned power() const { return point_.power(); }
  [[nodiscard]] std::size_t phases() const { return point_.cycle().steps.size(); }
  [[nodiscard]] bool is_multibrot() const { return steps_.empty(); }
  [[nodiscard]] bool is_conformal() const { return is_conformal_; }
  // An orbit has ended once it is farther than the radius from the marked point, or moves by less than the tolerance.
  [[nodiscard]] double escape_radius() const { return escape_radius_; }
  [[nodiscard]] double tolerance() const { return tolerance_; }
  // A pixel lies in dust if a pattern's width about it has grown 2^log2_growth times by the end of its orbit.
  [[nodiscard]] bool is_dust(std::int64_t log2_growth) const { return !is_conformal_ && log2_growth > 14; }

  // The entries of a reference have the layout of this perturbation, in which each phase lists the marked point first.
  [[nodiscard]] const Perturbation& perturbation() const { return perturbation_; }
  [[nodiscard]] Dynamics dynamics_at(const BigComplex& c, std::complex<double> near) const;
  // Gives the first in that list that is a critical point of this phase.
  [[nodiscard]] unsigned first_point(std::size_t phase) const { return phase > 0 && lists_marked_point_ ? 1 : 0; }

  // Gives about how many steps of z² + c take as long as one of this phase.
  [[nodiscard]] std::size_t cost(std::size_t phase) const { return 2 + steps_[phase].perturbed.operations() / 8; }
  // Takes a delta through the step from an entry, for a c that is `offset` from the reference's.
  StepJacobian step(std::size_t phase, const FloatExp* entry, ComplexExp& delta, ComplexExp offset);
  // Only a polynomial step has a bound, and z^p + c needs none.
  std::optional<RemainderBound>& remainder_bound(std::size_t phase) { return steps_[phase].remainder_bound; }

 private:
  struct StepGraphs {
    RoughGraph perturbed;  // Its outputs are the next delta, and the columns of the Jacobians.
    std::size_t own_columns = 0;
    std::optional<RemainderBound> remainder_bound;
  };

  CriticalPoint point_;
  bool is_conformal_ = true;
  double escape_radius_ = 2;
  double tolerance_ = 0;
  Perturbation perturbation_;
  bool lists_marked_point_ = false;
  std::vector<StepGraphs> steps_;
  std::vector<FloatExp> inputs_;
};

// Gives a family for each critical point that the pixels near c follow. Throws as followed_critical_points does.
std::vector<Family> families_of(const Formula& formula, const BigComplex& c);

}  // namespace escapade
