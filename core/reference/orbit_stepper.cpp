#include "reference/orbit_stepper.hpp"

namespace escapade {
namespace {

// The errors of all steps now count alike, and these bits make up for their number.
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
      pool_(processors.threads),
      entry_(perturbation_.columns()) {
  c_fits_fixed_point_ = fits_fixed_point(floatexp_of(dynamics.c.re), floatexp_of(dynamics.c.im));
}

void OrbitStepper::move_to(const BigComplex& z, std::size_t phase) {
  phase_ = phase;
  steps_at_choice_ = 0;
  choose(choice_for(dynamics_.bits, fits_fixed_point(floatexp_of(z.re), floatexp_of(z.im))));
  stepper_->move_to(z, phase);
  read_entry();
}

void OrbitStepper::step(MatrixExp& derivative) {
  const std::int64_t growth_before = growth_of(derivative);
  differentiate(derivative);
  const bool is_fixed_point = fits_fixed_point(entry_[0], entry_[1]);
  const mpfr_prec_t spared = std::min(growth_before, growth_of(derivative)) - falling_guard_bits;
  const mpfr_prec_t needed = std::min(dynamics_.bits, std::max(dynamics_.bits - spared, least_falling_bits));
  if (++steps_at_choice_ % steps_between_falls == 0 || needed > choice_.bits || is_fixed_point != choice_.is_fixed_point)
    change_to(choice_for(needed, is_fixed_point));
  stepper_->step();
  phase_ = phase_ + 1 == dynamics_.critical_points.size() ? 0 : phase_ + 1;
  read_entry();
}

void OrbitStepper::archive(Archive& archive) {
  archive(choice_, phase_, steps_at_choice_);
  choose(choice_);
  stepper_->archive(archive, phase_);
  read_entry();
}

bool OrbitStepper::fits_fixed_point(FloatExp x, FloatExp y) const {
  return is_quadratic_ && c_fits_fixed_point_ && std::max(x.exponent, y.exponent) <= largest_fixed_exponent;
}

// Gives a lower bound on log2 of the least singular value. Rounding hides that of a matrix that is too skewed.
std::int64_t OrbitStepper::growth_of(const MatrixExp& derivative) const {
  if (traits_.conformal) return derivative.exponent;
  const int skew = exponent_of(derivative.mantissa.determinant());
  return skew < -44 ? 0 : derivative.exponent + skew - 3;
}

[[gnu::always_inline]] inline void OrbitStepper::differentiate(MatrixExp& derivative) {
  if (!is_quadratic_) return static_cast<GraphStepper*>(stepper_)->differentiate(derivative);
  const bool is_tiny = std::max(entry_[0].exponent, entry_[1].exponent) < -900;
  const ComplexExp z = is_tiny ? complex_of(entry_[0], entry_[1]) : ComplexExp{rounded_.real(), rounded_.imag(), 0};
  const double x = derivative.mantissa.xx, y = derivative.mantissa.yx;
  ComplexExp next{z.re * x - z.im * y, z.re * y + z.im * x, z.exponent + derivative.exponent + 1};
  if (dynamics_.c_moves && next.exponent < -900) next = {0, 0, 0};
  next = complex_of(dynamics_.c_moves ? next.re + power_of_two(-next.exponent) : next.re, next.im, next.exponent);
  derivative = {{next.re, -next.im, next.im, next.re}, next.exponent};
}

inline void OrbitStepper::read_entry() {
  stepper_->write_entry(entry_.data());
  rounded_ = {to_double(entry_[0]), to_double(entry_[1])};
}

OrbitStepper::Choice OrbitStepper::choice_for(mpfr_prec_t bits, bool is_fixed_point) {
  return {is_fixed_point && bits <= most_limb_bits ? limb_capacity(bits) : precision_class(bits), is_fixed_point};
}

void OrbitStepper::choose(Choice choice) {
  std::unique_ptr<Stepper>& stepper = steppers_[choice];
  if (!stepper && choice.is_fixed_point) stepper = quadratic_stepper(dynamics_.c, choice.bits, processors_, pool_);
  if (!stepper) stepper = graph_stepper(perturbation_, dynamics_, choice.bits, traits_.conformal, pool_);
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
