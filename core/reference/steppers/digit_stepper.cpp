#include "reference/steppers/digit_stepper.hpp"

namespace escapade {

void Squarer::square_and_add(ComplexDigits& result, const ComplexDigits& z, const ComplexDigits& c) {
  // The orbit of a center such as i has few digits at any precision.
  if (z.format().is_transformed() && 2 * z.length() > most_summed_columns) {
    if (!fft_) fft_.emplace(z.format(), pool_);
    fft_->sum_columns(columns_, z, c);
  } else {
    sum_columns(columns_, z, c);
  }
  carry_columns(result, columns_);
}

bool DigitStepper::write_rounded(FloatExp* entry, const LeadingDigits& leading) const {
  entry[0] = rounded_digits(leading.re, leading.first, z_.format().digit_bits);
  entry[1] = rounded_digits(leading.im, leading.first, z_.format().digit_bits);
  return fits_fixed_point(entry[0], entry[1]);
}

std::unique_ptr<Stepper> quadratic_stepper(const BigComplex& c, mpfr_prec_t bits, const Processors& processors,
                                           SpinPool& pool) {
  if (bits <= most_limb_bits) return limb_stepper(c, bits, pool);
  const DigitFormat format = format_for(bits);
  if (processors.device != nullptr && bits >= processors.least_device_bits && format.is_transformed()) {
    try {
      if (std::unique_ptr<Stepper> stepper = device_stepper(*processors.device, c, format, pool)) return stepper;
    } catch (const std::exception&) {
      if (!processors.device_is_optional()) throw;
    }
  }
  return std::make_unique<DigitStepper>(c, format, pool);
}

}  // namespace escapade
