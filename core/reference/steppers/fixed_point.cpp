#include "reference/steppers/fixed_point.hpp"

#include <gmpxx.h>

namespace escapade {

// GMP's "nails" are the high bits of a word that its import and export pass over.
std::vector<std::int64_t> balanced_digits(const BigFloat& value, std::size_t count, int digit_bits, int exponent) {
  const mp_bitcnt_t fraction_bits = (count - 1) * digit_bits;
  mpz_class whole;
  mpfr_get_z(whole.get_mpz_t(), applied(mpfr_mul_2si, value, static_cast<long>(fraction_bits) - exponent).get(),
             MPFR_RNDN);
  const mpz_class first = whole >> fraction_bits;
  const mpz_class fraction = whole - (first << fraction_bits);
  std::vector<std::int64_t> digits(count);
  mpz_export(digits.data(), nullptr, -1, sizeof digits[0], 0, 64 - digit_bits, fraction.get_mpz_t());
  digits.back() = first.get_si();
  for (std::size_t i = 0; i + 1 < count; ++i) {
    const std::int64_t carry = digits[i] >= std::int64_t{1} << (digit_bits - 1) ? 1 : 0;
    digits[i] -= carry << digit_bits;
    digits[i + 1] += carry;
  }
  return {digits.rbegin(), digits.rend()};
}

BigFloat value_of_digits(std::span<const std::int64_t> digits, int digit_bits, int exponent) {
  std::vector<std::int64_t> carried(digits.begin(), digits.end());
  for (std::size_t i = carried.size() - 1; i > 0; --i) carried[i - 1] += carried[i] >> digit_bits;
  mpz_class whole;
  mpz_import(whole.get_mpz_t(), carried.size() - 1, 1, sizeof carried[0], 0, 64 - digit_bits, carried.data() + 1);
  const auto fraction_bits = static_cast<mpfr_prec_t>(digits.size() - 1) * digit_bits;
  whole += mpz_class(carried[0]) << fraction_bits;
  BigFloat value(fraction_bits + 64);
  mpfr_set_z_2exp(value.get(), whole.get_mpz_t(), exponent - fraction_bits, MPFR_RNDN);
  return value;
}

}  // namespace escapade
