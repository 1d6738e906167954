// Declares the steppers of z² + c in digits, on the CPU and on a device. They give the very same digits.
#pragma once

#include <optional>

#include "reference/steppers/fft_square.hpp"
#include "reference/steppers/stepper.hpp"

namespace escapade {

// Squares numbers of one format in the fastest way.
class Squarer {
 public:
  Squarer(DigitFormat format, SpinPool& pool) : columns_(format), pool_(pool) {}

  // The result may be z itself.
  void square_and_add(ComplexDigits& result, const ComplexDigits& z, const ComplexDigits& c);

 private:
  ComplexDigits columns_;
  SpinPool& pool_;
  std::optional<FftSquare> fft_;  // It is made for the first square that needs it.
};

class DigitStepper : public Stepper {
 public:
  DigitStepper(const BigComplex& c, DigitFormat format, SpinPool& pool)
      : c_(format, c), z_(format), squarer_(format, pool) {}

  void move_to(const BigComplex& z, std::size_t /*phase*/) override { z_ = ComplexDigits(z_.format(), z); }
  bool write_entry(FloatExp* entry) override { return write_rounded(entry, z_.leading()); }
  void step() override { squarer_.square_and_add(z_, z_, c_); }
  [[nodiscard]] BigComplex position() override { return z_.exact(); }
  void archive(Archive& archive, std::size_t /*phase*/) override { z_.archive(archive); }

 protected:
  // Both parts are rounded to the precision of the larger, which is all that a conformal step needs.
  bool write_rounded(FloatExp* entry, const LeadingDigits& leading) const;

  ComplexDigits c_, z_;

 private:
  Squarer squarer_;
};

// Gives nothing for a format that the device's local memory cannot transform. At most `resident_groups` take
// a whole batch of steps in one launch, and with none a step is two launches. The default suits the device.
std::unique_ptr<Stepper> device_stepper(Device& device, const BigComplex& c, DigitFormat format, SpinPool& pool,
                                        std::optional<unsigned> resident_groups = {});

}  // namespace escapade
