// Declares the steppers of z² + c in digits, on the CPU and on a device. They give the very same digits.
#pragma once

#include <optional>

#include "reference/steppers/fft_square.hpp"
#include "reference/steppers/stepper.hpp"

namespace escapade {

class DigitStepper : public Stepper {
 public:
  DigitStepper(const BigComplex& c, DigitFormat format, SpinPool& pool)
      : c_(format, c), z_(format), columns_(format), pool_(pool) {}

  void move_to(const BigComplex& z, std::size_t /*phase*/) override { z_ = ComplexDigits(z_.format(), z); }
  void write_entry(FloatExp* entry) override { write_rounded(entry, z_.leading(), z_.format().digit_bits); }
  void step() override;
  [[nodiscard]] BigComplex position() override { return {z_.re.exact(), z_.im.exact()}; }
  void archive(Archive& archive, std::size_t phase) override;

 protected:
  ComplexDigits c_, z_;

 private:
  ComplexDigits columns_;
  SpinPool& pool_;
  std::optional<FftSquare> fft_;  // It is made for the first step that needs it.
};

// Gives nothing for a format that the device's local memory cannot transform.
std::unique_ptr<Stepper> device_stepper(Device& device, const BigComplex& c, DigitFormat format, SpinPool& pool);

}  // namespace escapade
