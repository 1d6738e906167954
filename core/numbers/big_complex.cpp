#include "numbers/big_complex.hpp"

#include <fmt/format.h>

namespace escapade {
namespace {

Decimal to_places(const BigFloat& number, std::int64_t places) {
  BigFloat whole(number.bits() + 64);
  mpfr_set_si(whole.get(), places, MPFR_RNDN);
  mpfr_exp10(whole.get(), whole.get(), MPFR_RNDN);
  mpfr_mul(whole.get(), whole.get(), number.get(), MPFR_RNDN);
  mpfr_round(whole.get(), whole.get());
  std::string digits(mpfr_snprintf(nullptr, 0, "%.0Rf", whole.get()), '\0');
  mpfr_snprintf(digits.data(), digits.size() + 1, "%.0Rf", whole.get());
  return Decimal(fmt::format("{}e{}", digits, -places));
}

}  // namespace

BigComplex rounded_to(const BigComplex& z, mpfr_prec_t bits) { return BigComplex{BigFloat(bits), BigFloat(bits)} + z; }

BigComplex big_of(ComplexExp z) {
  BigComplex big{BigFloat(), BigFloat()};
  mpfr_set_d(big.re.get(), z.re, MPFR_RNDN);
  mpfr_set_d(big.im.get(), z.im, MPFR_RNDN);
  for (BigFloat* part : {&big.re, &big.im}) mpfr_mul_2si(part->get(), part->get(), z.exponent, MPFR_RNDN);
  return big;
}

BigComplex operator+(BigComplex a, const BigComplex& b) {
  mpfr_add(a.re.get(), a.re.get(), b.re.get(), MPFR_RNDN);
  mpfr_add(a.im.get(), a.im.get(), b.im.get(), MPFR_RNDN);
  return a;
}

BigComplex operator-(BigComplex a, const BigComplex& b) {
  mpfr_sub(a.re.get(), a.re.get(), b.re.get(), MPFR_RNDN);
  mpfr_sub(a.im.get(), a.im.get(), b.im.get(), MPFR_RNDN);
  return a;
}

BigComplex operator*(BigComplex a, const BigComplex& b) {
  BigFloat re(a.re.bits());
  mpfr_fmms(re.get(), a.re.get(), b.re.get(), a.im.get(), b.im.get(), MPFR_RNDN);
  mpfr_fmma(a.im.get(), a.re.get(), b.im.get(), a.im.get(), b.re.get(), MPFR_RNDN);
  a.re = std::move(re);
  return a;
}

BigComplex operator/(BigComplex a, const BigComplex& b) {
  BigFloat norm(a.re.bits());
  mpfr_fmma(norm.get(), b.re.get(), b.re.get(), b.im.get(), b.im.get(), MPFR_RNDN);
  BigComplex conjugate = b;
  mpfr_neg(conjugate.im.get(), b.im.get(), MPFR_RNDN);
  a = std::move(a) * conjugate;
  for (BigFloat* part : {&a.re, &a.im}) mpfr_div(part->get(), part->get(), norm.get(), MPFR_RNDN);
  return a;
}

ExactComplex decimal_of(const BigComplex& z, std::int64_t places) {
  return {to_places(z.re, places), to_places(z.im, places)};
}

}  // namespace escapade
