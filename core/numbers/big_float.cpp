#include "numbers/big_float.hpp"

#include <fmt/format.h>

#include <algorithm>

namespace escapade {

BigFloat::BigFloat(const Decimal& number, mpfr_prec_t bits) : BigFloat(bits) {
  // Without a point, the text means the same to MPFR in every locale.
  const std::string text = fmt::format("{}0{}e{}", number.sign() < 0 ? "-" : "", number.digits(), number.exponent());
  mpfr_set_str(value_, text.c_str(), 10, MPFR_RNDN);
}

BigFloat big_of(double value, std::int64_t exponent) {
  BigFloat big;
  mpfr_set_d(big.get(), value, MPFR_RNDN);
  return applied(mpfr_mul_2si, std::move(big), exponent);
}

BigFloat trimmed(BigFloat value) {
  mpfr_prec_round(value.get(), std::max<mpfr_prec_t>(64, mpfr_min_prec(value.get())), MPFR_RNDN);
  return value;
}

BigFloat difference(const BigFloat& a, const BigFloat& b, mpfr_prec_t bits) {
  BigFloat result(bits);
  mpfr_sub(result.get(), a.get(), b.get(), MPFR_RNDN);
  return result;
}

Decimal to_decimal(const BigFloat& number, std::int64_t digits, std::int64_t shift) {
  std::string text(digits + 8, '\0');
  mpfr_exp_t point = 0;
  mpfr_get_str(text.data(), &point, 10, digits, number.get(), MPFR_RNDN);
  return Decimal(fmt::format("{}e{}", text.c_str(), point - digits + shift));
}

Decimal to_places(const BigFloat& number, std::int64_t places) {
  BigFloat whole = applied(mpfr_exp10, BigFloat(Decimal(std::to_string(places)), number.bits() + 64)) * number;
  mpfr_round(whole.get(), whole.get());
  // A digit holds more than three bits, so no digit of the whole number is lost.
  return to_decimal(whole, whole.bits() / 3, -places);
}

BigComplex operator*(BigComplex a, const BigComplex& b) {
  BigFloat re(a.re.bits());
  mpfr_fmms(re.get(), a.re.get(), b.re.get(), a.im.get(), b.im.get(), MPFR_RNDN);
  mpfr_fmma(a.im.get(), a.re.get(), b.im.get(), a.im.get(), b.re.get(), MPFR_RNDN);
  return {std::move(re), std::move(a.im)};
}

BigComplex operator/(const BigComplex& a, const BigComplex& b) {
  const BigFloat norm = squared_length(b, a.re.bits());
  const BigComplex product = a * conjugate_of(b);
  return {product.re / norm, product.im / norm};
}

BigComplex rounded_to(BigComplex z, mpfr_prec_t bits) {
  for (BigFloat* part : {&z.re, &z.im}) mpfr_prec_round(part->get(), bits, MPFR_RNDN);
  return z;
}

BigFloat squared_length(const BigComplex& z, mpfr_prec_t bits) {
  BigFloat norm(bits);
  mpfr_fmma(norm.get(), z.re.get(), z.re.get(), z.im.get(), z.im.get(), MPFR_RNDN);
  return norm;
}

}  // namespace escapade
