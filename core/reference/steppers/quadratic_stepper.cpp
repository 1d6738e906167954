// Steps the reference orbit of z² + c, in fixed-point digits or in MPFR.
#include <array>

#include "reference/steppers/digits.hpp"
#include "reference/steppers/spin_pool.hpp"
#include "reference/steppers/stepper.hpp"

namespace escapade {
namespace {

// Above this precision GMP is faster than the digits, as the cost of its products grows less than quadratically.
constexpr mpfr_prec_t most_bits_in_digits = 15000;

ComplexDigits digits_of(DigitFormat format, const BigComplex& z) { return {{format, z.re}, {format, z.im}}; }

// Writes Z to the entry, and returns 2Z, the derivative of a step.
MatrixExp write_quadratic_entry(FloatExp* entry, FloatExp x, FloatExp y) {
  entry[0] = x;
  entry[1] = y;
  MatrixExp by_z = matrix_of(x, y);
  if (by_z.exponent != zero_exponent) ++by_z.exponent;
  return by_z;
}

class DigitStepper final : public Stepper {
 public:
  explicit DigitStepper(const Dynamics& dynamics)
      : c_(digits_of(format_for(dynamics.bits), dynamics.c)),
        z_(c_),
        spare_(c_),
        by_c_(dynamics.c_moves ? identity_matrix : MatrixExp{}) {}

  void move_to(const BigComplex& z, std::size_t /*phase*/) override { z_ = digits_of(c_.re.format(), z); }

  void write_entry(FloatExp* entry) override { by_z_ = write_quadratic_entry(entry, z_.re.rounded(), z_.im.rounded()); }

  void step(MatrixExp& derivative) override {
    derivative = multiply_add(by_z_, derivative, by_c_);
    square_and_add(z_, c_, spare_);
  }

  [[nodiscard]] BigComplex position() const override { return {z_.re.exact(), z_.im.exact()}; }

 private:
  ComplexDigits c_, z_, spare_;
  MatrixExp by_z_, by_c_;
};

// Steps in MPFR with x², y² and (x + y)². Three squares cost less than two products, and can run in parallel.
class SquaresStepper final : public Stepper {
 public:
  SquaresStepper(const Dynamics& dynamics, unsigned threads)
      : c_(dynamics.c),
        terms_{Term(dynamics.bits), Term(dynamics.bits), Term(dynamics.bits)},
        by_c_(dynamics.c_moves ? identity_matrix : MatrixExp{}),
        pool_(terms_.size(), mpfr_buildopt_tls_p() ? threads : 1, [this](std::size_t index) {
          mpfr_sqr(terms_[index].square.get(), terms_[index].value.get(), MPFR_RNDN);
        }) {}

  void move_to(const BigComplex& z, std::size_t /*phase*/) override {
    mpfr_set(terms_[0].value.get(), z.re.get(), MPFR_RNDN);
    mpfr_set(terms_[1].value.get(), z.im.get(), MPFR_RNDN);
  }

  void write_entry(FloatExp* entry) override {
    by_z_ = write_quadratic_entry(entry, floatexp_of(terms_[0].value), floatexp_of(terms_[1].value));
  }

  void step(MatrixExp& derivative) override {
    derivative = multiply_add(by_z_, derivative, by_c_);
    auto& [x, y, sum] = terms_;
    mpfr_add(sum.value.get(), x.value.get(), y.value.get(), MPFR_RNDN);
    pool_.run();
    mpfr_sub(x.value.get(), x.square.get(), y.square.get(), MPFR_RNDN);
    mpfr_add(x.value.get(), x.value.get(), c_.re.get(), MPFR_RNDN);
    mpfr_sub(y.value.get(), sum.square.get(), x.square.get(), MPFR_RNDN);
    mpfr_sub(y.value.get(), y.value.get(), y.square.get(), MPFR_RNDN);
    mpfr_add(y.value.get(), y.value.get(), c_.im.get(), MPFR_RNDN);
  }

  [[nodiscard]] BigComplex position() const override { return {terms_[0].value, terms_[1].value}; }

 private:
  struct alignas(128) Term {
    // The 16 extra bits cover the integer part and the roundings of a step.
    explicit Term(mpfr_prec_t bits) : value(bits + 16), square(bits + 16) {}
    BigFloat value;
    BigFloat square;
  };

  BigComplex c_;
  std::array<Term, 3> terms_;  // The terms are x, y and x + y.
  MatrixExp by_z_, by_c_;
  SpinPool pool_;
};

}  // namespace

std::unique_ptr<Stepper> quadratic_stepper(const Dynamics& dynamics, double largest, unsigned threads) {
  if (dynamics.bits > most_bits_in_digits) return std::make_unique<SquaresStepper>(dynamics, threads);
  const double size_of_c = std::hypot(dynamics.c.re.to_double(), dynamics.c.im.to_double());
  if (std::max(largest, size_of_c) > largest_to_square) return std::make_unique<SquaresStepper>(dynamics, 1);
  return std::make_unique<DigitStepper>(dynamics);
}

}  // namespace escapade
