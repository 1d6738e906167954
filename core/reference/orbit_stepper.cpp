#include "reference/orbit_stepper.hpp"

namespace escapade {
namespace {

// Under falling precision the errors of all steps count alike, and these bits make up for their number.
constexpr mpfr_prec_t falling_guard_bits = 16;
constexpr mpfr_prec_t least_falling_bits = 96;
// A change of precision costs as much as several steps, so it falls only once in so many.
constexpr std::uint64_t steps_between_falls = 512;

}  // namespace

OrbitStepper::OrbitStepper(const ReferenceRequest& request, const Dynamics& dynamics, const Processors& processors)
    : perturbation_(request.perturbation),
      dynamics_(dynamics),
      processors_(processors),
      traits_(traits_of(request.formula)),
      is_quadratic_(is_plain_square(request)),
      has_fixed_point_(is_quadratic_ ? fits_fixed_point(dynamics.c) : traits_.polynomial && !traits_.uses_previous),
      pool_(processors.threads),
      entry_(perturbation_.columns()) {}

// The start of any other formula's orbit is left to MPFR, since it may lie exactly on a critical point.
void OrbitStepper::move_to(const BigComplex& z, std::size_t phase) {
  phase_ = phase;
  steps_at_choice_ = 0;
  choose(choice_for(dynamics_.bits, is_quadratic_ && fits_fixed_point(z)));
  stepper_->move_to(z, phase);
  read_entry();
}

void OrbitStepper::step(MatrixExp& derivative) {
  const std::int64_t growth_before = growth_of(derivative);
  differentiate(derivative);
  const mpfr_prec_t spared = std::min(growth_before, growth_of(derivative)) - falling_guard_bits;
  const mpfr_prec_t needed = std::min(dynamics_.bits, std::max(dynamics_.bits - spared, least_falling_bits));
  if (++steps_at_choice_ == steps_between_falls || needed > choice_.bits)
    change_to(choice_for(needed, fits_fixed_point(entry_[0], entry_[1])));
  stepper_->step();
  phase_ = phase_ + 1 == dynamics_.critical_points.size() ? 0 : phase_ + 1;
  read_entry();
}

void OrbitStepper::archive(Archive& archive) {
  archive(choice_, has_fixed_point_, phase_, steps_at_choice_);
  choose(choice_);
  stepper_->archive(archive, phase_);
  read_entry();
}

// Gives a lower bound on log2 of the least singular value. Rounding hides that of a matrix that is too skewed.
std::int64_t OrbitStepper::growth_of(const MatrixExp& derivative) const {
  // With zprev, most errors lie in directions in which no shift of the pixel moves the orbit.
  if (traits_.uses_previous) return 0;
  if (traits_.conformal) return derivative.exponent;
  const int skew = exponent_of(derivative.mantissa.determinant());
  return skew < -44 ? 0 : derivative.exponent + skew - 3;
}

[[gnu::always_inline]] inline void OrbitStepper::differentiate(MatrixExp& derivative) {
  if (!is_quadratic_) return static_cast<FormulaStepper*>(stepper_)->differentiate(derivative);
  const bool is_tiny = std::max(entry_[0].exponent, entry_[1].exponent) < -900;
  const ComplexExp z = is_tiny ? complex_of(entry_[0], entry_[1]) : ComplexExp{rounded_.real(), rounded_.imag(), 0};
  const double x = derivative.mantissa.xx;
  const double y = derivative.mantissa.yx;
  ComplexExp next{z.re * x - z.im * y, z.re * y + z.im * x, z.exponent + derivative.exponent + 1};
  if (dynamics_.c_moves && next.exponent < -900) next = {0, 0, 0};
  next = complex_of(dynamics_.c_moves ? next.re + power_of_two(-next.exponent) : next.re, next.im, next.exponent);
  derivative = {{next.re, -next.im, next.im, next.re}, next.exponent};
}

inline void OrbitStepper::read_entry() {
  if (!stepper_->write_entry(entry_.data())) change_to({choice_.bits, false});
  rounded_ = {to_double(entry_[0]), to_double(entry_[1])};
}

OrbitStepper::Choice OrbitStepper::choice_for(mpfr_prec_t bits, bool may_be_fixed_point) const {
  const bool is_fixed_point = may_be_fixed_point && has_fixed_point_;
  const bool is_in_limbs = is_fixed_point && is_quadratic_ && bits <= most_limb_bits;
  return {is_in_limbs ? limb_capacity(bits) : precision_class(bits), is_fixed_point};
}

void OrbitStepper::choose(Choice choice) {
  std::unique_ptr<Stepper>& stepper = steppers_[choice];
  if (!stepper && !choice.is_fixed_point) {
    stepper = graph_stepper(perturbation_, dynamics_, choice.bits, traits_.conformal);
  } else if (!stepper && is_quadratic_) {
    stepper = quadratic_stepper(dynamics_.c, choice.bits, processors_, pool_);
  } else if (!stepper) {
    stepper = tree_stepper(perturbation_, dynamics_, choice.bits, traits_.conformal, pool_);
  }
  if (!stepper) {
    has_fixed_point_ = false;
    return choose({choice.bits, false});
  }
  choice_ = choice;
  stepper_ = stepper.get();
}

[[gnu::noinline]] void OrbitStepper::change_to(Choice choice) {
  steps_at_choice_ = 0;
  if (choice == choice_) return;
  const BigComplex z = position();
  choose(choice);
  stepper_->move_to(z, phase_);
  read_entry();
}

}  // namespace escapade
