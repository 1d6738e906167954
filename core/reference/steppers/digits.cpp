#include "reference/steppers/digits.hpp"

#include "base/size.hpp"

namespace escapade {

DigitFormat format_for(mpfr_prec_t bits) {
  for (int digit_bits = 24;; --digit_bits) {
    // A column has two products for each digit, of a quarter of the base squared each. So the first column that is left
    // out weighs up to count / 2 units of the last digit but one.
    const std::size_t lost_bits = 52 - 2 * digit_bits + 2;
    const std::size_t count = round_up(divide_up(bits + lost_bits, digit_bits) + 2, digits_in_block);
    // The margin is for c, and for digits that a carry has taken a little past half the base.
    if (static_cast<double>(count) * 1.05 * power_of_two(2 * digit_bits - 1) <= 0x1p53) return {digit_bits, count};
  }
}

Digits::Digits(DigitFormat format, const BigFloat& value) : Digits(format) {
  BigFloat rest = value;
  for (std::size_t i = 0; i < format.count; ++i) {
    const long digit = mpfr_get_si(rest.get(), MPFR_RNDN);
    data()[i] = static_cast<double>(digit);
    mpfr_sub_si(rest.get(), rest.get(), digit, MPFR_RNDN);
    mpfr_mul_2si(rest.get(), rest.get(), format.digit_bits, MPFR_RNDN);
  }
}

BigFloat Digits::exact() const {
  BigFloat value(static_cast<mpfr_prec_t>(format_.count) * format_.digit_bits + 64);
  for (std::size_t i = format_.count; i-- > 0;) {
    mpfr_div_2si(value.get(), value.get(), format_.digit_bits, MPFR_RNDN);
    mpfr_add_si(value.get(), value.get(), static_cast<long>(data()[i]), MPFR_RNDN);
  }
  return value;
}

}  // namespace escapade
