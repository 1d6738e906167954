#include "minibrot/reframe.hpp"

#include <fmt/format.h>

#include <numbers>

#include "numbers/big_complex.hpp"

namespace escapade {
namespace {

constexpr double digits_a_bit = std::numbers::ln2 / std::numbers::ln10;

std::int64_t places_past(double log2_length, int digits) {
  return static_cast<std::int64_t>(std::ceil(std::max(0.0, -log2_length) * digits_a_bit)) + digits;
}

double log2_of_decimal(const Decimal& number) { return log2_length(floatexp_of(BigFloat(number, 64)), {}); }

Decimal decimal_product(const Decimal& a, const Decimal& b) {
  const auto bits = static_cast<mpfr_prec_t>(4 * (a.digits().size() + b.digits().size()) + 64);
  const auto whole = [&](const Decimal& number) {
    return BigComplex{BigFloat(Decimal(number.digits()), bits), BigFloat(bits)};
  };
  const Decimal product = decimal_of(whole(a) * whole(b), 0).re;
  return Decimal(fmt::format("{}e{}", product.digits(), product.exponent() + a.exponent() + b.exponent()));
}

}  // namespace

ExactComplex nucleus_of(const Minibrot& minibrot) {
  return decimal_of(minibrot.nucleus, places_past(log2_length(minibrot.size), 20));
}

double degrees_of(const Minibrot& minibrot) {
  const double degrees = std::round(std::atan2(minibrot.size.im, minibrot.size.re) * (180e4 / std::numbers::pi)) / 1e4;
  return degrees == -180 ? 180 : degrees + 0.0;
}

Decimal decimal_from_log2(double log2_value, int digits) {
  const double exponent = std::floor(log2_value * digits_a_bit);
  return Decimal(
      fmt::format("{:.{}f}e{:.0f}", std::pow(10, log2_value * digits_a_bit - exponent), digits - 1, exponent));
}

// The nucleus, rather than the middle of the body, is the center: patterns are symmetric about it, and its orbit closes
// after one period, which makes it the cheapest reference.
Framing framing_of(const Minibrot& minibrot, const Framing& from, double part) {
  const Framing start = restated(from);
  const Size size = view_of(from).size;
  // How far the picture reaches from the nucleus, in sizes. At power 2 the antenna ends at -2.
  const double up = minibrot.power == 2 ? 4 / 3.0 : 5 / 3.0;
  const double across = minibrot.power == 2 ? 2.2 : up;
  const double half_height = std::max(up, across * size.height / size.width);
  const double log2_zoom = std::log2(2 / half_height) - log2_length(minibrot.size);

  Framing framing;
  framing.center = nucleus_of(minibrot);
  framing.zoom = decimal_from_log2(std::lerp(log2_of_decimal(*start.zoom), log2_zoom, part), 6);
  framing.rotate = degrees_of(minibrot);
  framing.mirror = start.mirror;
  framing.size = size;
  return framing;
}

std::uint64_t step_limit_for(const Minibrot& minibrot) { return 1000 * minibrot.period; }

Framing centered_on_pixel(const Framing& from, double column, double row, const Decimal& magnification) {
  Framing framing = restated(from);
  const View view = view_of(from);
  const double u = column + 0.5 - view.size.width / 2.0;
  const double v = view.size.height / 2.0 - row - 0.5;
  const Mat2& m = view.matrix;
  const ComplexExp offset = complex_of(m.xx * u + m.xy * v, m.yx * u + m.yy * v, view.exponent);

  // No digit of the old center is lost.
  const ExactComplex old = *framing.center;
  const double log2_spacing = view.log2_spacing() - std::max(0.0, log2_of_decimal(magnification));
  const std::int64_t places = std::max({places_past(log2_spacing, 10), -old.re.exponent(), -old.im.exponent()});
  const mpfr_prec_t bits = 4 * places + 128;
  framing.center = decimal_of(BigComplex{BigFloat(old.re, bits), BigFloat(old.im, bits)} + big_of(offset), places);
  framing.zoom = decimal_product(*framing.zoom, magnification);
  return framing;
}

}  // namespace escapade
