#include "minibrot/reframe.hpp"

#include <numbers>

namespace escapade {
namespace {

constexpr double digits_a_bit = std::numbers::ln2 / std::numbers::ln10;

std::int64_t places_past(double log2_length, int digits) {
  return static_cast<std::int64_t>(std::ceil(std::max(0.0, -log2_length) * digits_a_bit)) + digits;
}

double log2_of_decimal(const Decimal& number) { return log2_length(floatexp_of(BigFloat(number, 64)), {}); }

// The exact product has no more digits than its factors have together, so rounding to those recovers it.
Decimal decimal_product(const Decimal& a, const Decimal& b) {
  const std::int64_t digits = std::ssize(a.digits()) + std::ssize(b.digits());
  return to_decimal(BigFloat(a, 4 * digits + 64) * BigFloat(b, 4 * digits + 64), digits);
}

ExactComplex decimal_of(const BigComplex& z, std::int64_t places) {
  return {to_places(z.re, places), to_places(z.im, places)};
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
  return to_decimal(big_of(std::pow(10, log2_value * digits_a_bit - exponent)), digits, std::llround(exponent));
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
  const auto step =
      view.matrix * std::complex(column + 0.5 - view.size.width / 2.0, view.size.height / 2.0 - row - 0.5);
  const ComplexExp offset = complex_of(step.real(), step.imag(), view.exponent);

  // No digit of the old center is lost.
  const ExactComplex old = *framing.center;
  const double log2_spacing = view.log2_spacing() - std::max(0.0, log2_of_decimal(magnification));
  const std::int64_t places = std::max({places_past(log2_spacing, 10), -old.re.exponent(), -old.im.exponent()});
  framing.center = decimal_of(big_of(old, 4 * places + 128) + big_of(offset), places);
  framing.zoom = decimal_product(*framing.zoom, magnification);
  return framing;
}

}  // namespace escapade
