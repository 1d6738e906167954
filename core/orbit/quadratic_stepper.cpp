#include "orbit/digits.hpp"
#include "orbit/stepper.hpp"

namespace escapade {
namespace {

// Past this, GMP's products, which grow more slowly than the square of the length, are the faster.
constexpr mpfr_prec_t most_bits_in_digits = 20000;

ComplexDigits digits_of(DigitFormat format, const BigComplex& z) { return {{format, z.re}, {format, z.im}}; }

class DigitStepper final : public Stepper {
 public:
  explicit DigitStepper(const Dynamics& dynamics)
      : c_(digits_of(format_for(dynamics.bits), dynamics.c)),
        z_(c_),
        spare_(c_),
        by_c_(dynamics.c_moves ? identity_matrix : WideMatrix{}) {}

  void move_to(const BigComplex& z, std::size_t /*phase*/) override { z_ = digits_of(c_.re.format(), z); }

  void write_entry(WideReal* entry) override {
    const WideReal x = entry[0] = z_.re.rounded();
    const WideReal y = entry[1] = z_.im.rounded();
    by_z_ = matrix_of(x, y);
    if (by_z_.exponent != zero_exponent) ++by_z_.exponent;
  }

  void step(WideMatrix& derivative) override {
    derivative = multiply_add(by_z_, derivative, by_c_);
    square_and_add(z_, c_, spare_);
  }

  [[nodiscard]] BigComplex position() const override { return {z_.re.exact(), z_.im.exact()}; }

 private:
  ComplexDigits c_, z_, spare_;
  WideMatrix by_z_, by_c_;
};

}  // namespace

std::unique_ptr<Stepper> quadratic_stepper(const Dynamics& dynamics, double largest) {
  const double size_of_c = std::hypot(dynamics.c.re.to_double(), dynamics.c.im.to_double());
  if (std::max(largest, size_of_c) > largest_to_square || dynamics.bits > most_bits_in_digits) return nullptr;
  return std::make_unique<DigitStepper>(dynamics);
}

}  // namespace escapade
