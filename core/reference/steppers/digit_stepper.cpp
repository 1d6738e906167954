#include "reference/steppers/digit_stepper.hpp"

namespace escapade {

void DigitStepper::step() {
  if (z_.format().is_transformed()) {
    if (!fft_) fft_.emplace(z_.format(), pool_);
    fft_->sum_columns(columns_, z_, c_);
  } else {
    sum_columns(columns_, z_, c_);
  }
  carry_columns(z_, columns_);
}

// Several lists of digits have the same value, and their squares are cut off differently.
void DigitStepper::archive(Archive& archive, std::size_t /*phase*/) {
  z_.re.archive(archive);
  z_.im.archive(archive);
}

std::unique_ptr<Stepper> quadratic_stepper(const BigComplex& c, mpfr_prec_t bits, const Processors& processors,
                                           SpinPool& pool) {
  if (bits <= most_limb_bits) return limb_stepper(c, bits);
  const DigitFormat format = format_for(bits);
  if (processors.device != nullptr && bits >= processors.least_device_bits && format.is_transformed()) {
    if (std::unique_ptr<Stepper> stepper = device_stepper(*processors.device, c, format, pool)) return stepper;
  }
  return std::make_unique<DigitStepper>(c, format, pool);
}

}  // namespace escapade
