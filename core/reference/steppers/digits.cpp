#include "reference/steppers/digits.hpp"

#include "base/size.hpp"
#include "reference/steppers/fixed_point.hpp"

namespace escapade {

DigitFormat format_for(mpfr_prec_t bits) {
  // The rounding of an FFT would be too coarse for the products of longer digits.
  constexpr int most_transformed_bits = 21;
  for (int digit_bits = 24;; --digit_bits) {
    // A column has two products for each digit, of a quarter of the base squared each. So the first column that is left
    // out weighs up to count / 2 units of the last digit but one.
    const std::size_t lost_bits = 52 - 2 * digit_bits + 2;
    const DigitFormat format{digit_bits, round_up(divide_up(bits + lost_bits, digit_bits) + 2, digits_in_block)};
    if (format.is_transformed() && digit_bits > most_transformed_bits) continue;
    // The margin is for c, and for digits that a carry has taken a little past half the base.
    if (static_cast<double>(format.count) * 1.05 * power_of_two(2 * digit_bits - 1) <= 0x1p53) return format;
  }
}

Digits::Digits(DigitFormat format, const BigFloat& value) : Digits(format) {
  std::ranges::copy(balanced_digits(value, format.count, format.digit_bits, 0), data());
}

std::size_t Digits::leading_zeros() const {
  return std::find_if(data(), data() + format_.count, [](double digit) { return digit != 0; }) - data();
}

FloatExp Digits::rounded() const {
  const std::size_t first = leading_zeros();
  return rounded_digits(data() + first, first, format_.digit_bits);
}

BigFloat Digits::exact() const {
  return value_of_digits(std::vector<std::int64_t>(data(), data() + format_.count), format_.digit_bits, 0);
}

LeadingDigits ComplexDigits::leading() const {
  LeadingDigits leading{};
  while (leading.first < format().count && re.data()[leading.first] == 0 && im.data()[leading.first] == 0)
    ++leading.first;
  std::copy_n(re.data() + leading.first, LEADING_DIGITS, leading.re);
  std::copy_n(im.data() + leading.first, LEADING_DIGITS, leading.im);
  return leading;
}

std::size_t ComplexDigits::length() const {
  std::size_t length = format().count;
  while (length > 0 && re.data()[length - 1] == 0 && im.data()[length - 1] == 0) --length;
  return length;
}

FloatExp rounded_digits(const double* digit, std::size_t first, int digit_bits) {
  const double unit = power_of_two(-digit_bits);
  const double rest = (digit[2] + digit[3] * unit) + digit[4] * (unit * unit);
  return floatexp_of((digit[0] + digit[1] * unit) + rest * (unit * unit),
                     -static_cast<std::int64_t>(first) * digit_bits);
}

}  // namespace escapade
