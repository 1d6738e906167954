// Steps an orbit with no more bits than each step needs, a method due to Guillaume Collombet.
//
// An error e in Z acts like a shift of the pixel by e / |D|, where D is the derivative of Z by the pixel's offset. So
// the precision may fall by log2 |D|. It rises again at once where the orbit passes a critical point, and D shrinks.
#pragma once

#include <map>

#include "reference/dynamics.hpp"

namespace escapade {

class OrbitStepper {
 public:
  OrbitStepper(const ReferenceRequest& request, const Dynamics& dynamics, const Processors& processors);

  void move_to(const BigComplex& z, std::size_t phase);
  // Takes a step, and carries the derivative through it.
  void step(MatrixExp& derivative);
  // The entry is that of the current Z, which `position` gives without rounding.
  [[nodiscard]] const FloatExp* entry() const { return entry_.data(); }
  [[nodiscard]] std::complex<double> rounded() const { return rounded_; }
  [[nodiscard]] std::size_t phase() const { return phase_; }
  [[nodiscard]] BigComplex position() { return stepper_->position(); }
  [[nodiscard]] BigComplex previous() { return stepper_->previous(); }
  void archive(Archive& archive);

 private:
  struct Choice {
    mpfr_prec_t bits = 0;
    bool is_fixed_point = false;

    friend auto operator<=>(const Choice&, const Choice&) = default;
  };

  [[nodiscard]] std::int64_t growth_of(const MatrixExp& derivative) const;
  void differentiate(MatrixExp& derivative);
  void read_entry();
  [[nodiscard]] Choice choice_for(mpfr_prec_t bits, bool may_be_fixed_point) const;
  void choose(Choice choice);
  void change_to(Choice choice);

  const Perturbation& perturbation_;
  const Dynamics& dynamics_;
  Processors processors_;
  FormulaTraits traits_;
  bool is_quadratic_, has_fixed_point_;
  SpinPool pool_;
  std::map<Choice, std::unique_ptr<Stepper>> steppers_;
  Choice choice_;
  Stepper* stepper_ = nullptr;
  std::vector<FloatExp> entry_;
  std::complex<double> rounded_;
  std::size_t phase_ = 0;
  std::uint64_t steps_at_choice_ = 0;
};

}  // namespace escapade
