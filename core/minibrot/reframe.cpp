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

// Gives 2^log2_value to 6 digits.
Decimal decimal_from_log2(double log2_value) {
  const double exponent = std::floor(log2_value * digits_a_bit);
  return to_decimal(big_of(std::pow(10, log2_value * digits_a_bit - exponent)), 6, std::llround(exponent));
}

// The survey no longer holds, and a method that suits the old depth may not reach the new one.
Scene with_framing(Scene scene, const Framing& framing) {
  scene.framing = framing;
  scene.survey.reset();
  if (scene.iteration.method == Method::Direct) scene.iteration.method.reset();
  return scene;
}

}  // namespace

ExactComplex nucleus_of(const Minibrot& minibrot) {
  return decimal_of(minibrot.nucleus, places_past(log2_length(minibrot.size), 20));
}

Decimal size_of(const Minibrot& minibrot) { return decimal_from_log2(log2_length(minibrot.size)); }

double degrees_of(const Minibrot& minibrot) {
  const double degrees = std::round(std::atan2(minibrot.size.im, minibrot.size.re) * (180e4 / std::numbers::pi)) / 1e4;
  return degrees == -180 ? 180 : degrees + 0.0;
}

// The nucleus, rather than the middle of the body, is the center: patterns are symmetric about it, and its orbit closes
// after one period, which makes it the cheapest reference.
Scene moved_to_minibrot(const Scene& scene, const Minibrot& minibrot, double part) {
  const Framing from = framing_with_home(scene);
  const Framing start = restated(from);
  const Size size = view_of(from).size;
  // `up` and `across` are the picture's half extents, in minibrot sizes. At power 2 the antenna ends at -2.
  const double up = minibrot.power == 2 ? 4 / 3.0 : 5 / 3.0;
  const double across = minibrot.power == 2 ? 2.2 : up;
  const double half_height = std::max(up, across * size.height / size.width);
  const double log2_zoom = std::log2(2 / half_height) - log2_length(minibrot.size);

  Framing framing{.rotate = degrees_of(minibrot), .mirror = start.mirror, .size = size};
  framing.center = nucleus_of(minibrot);
  framing.zoom = decimal_from_log2(std::lerp(log2_of_decimal(*start.zoom), log2_zoom, part));
  Scene moved = with_framing(scene, framing);
  // This limit draws the minibrot as finely as 1,000 steps draw the whole set.
  moved.iteration.max_iter = 1000 * minibrot.period;
  return moved;
}

PixelPlace parse_pixel_place(std::string_view text, Size size) {
  const std::vector<std::string_view> parts = split(text, ',');
  if (parts.size() != 2) throw InputError("give the column and the row from the top left, as 960,540");
  const PixelPlace place{Decimal(parts[0]).to_double(), Decimal(parts[1]).to_double()};
  if (std::min(place.column, place.row) < -0.5 || place.column > size.width || place.row > size.height) {
    throw InputError("that is outside the picture; choose a pixel from 0,0 to {},{}", size.width - 1, size.height - 1);
  }
  return place;
}

Scene moved_to_pixel(const Scene& scene, PixelPlace place, const Decimal& magnification) {
  if (magnification.sign() <= 0) throw InputError("use a factor above 0; 10 zooms in, and 0.1 out");
  const Framing from = framing_with_home(scene);
  Framing framing = restated(from);
  const View view = view_of(from);
  const auto step =
      view.matrix * std::complex(place.column + 0.5 - view.size.width / 2.0, view.size.height / 2.0 - place.row - 0.5);
  const ComplexExp offset = complex_of(step.real(), step.imag(), view.exponent);

  // No digit of the old center is lost.
  const ExactComplex old = *framing.center;
  const double log2_spacing = view.log2_spacing() - std::max(0.0, log2_of_decimal(magnification));
  const std::int64_t places = std::max({places_past(log2_spacing, 10), -old.re.exponent(), -old.im.exponent()});
  framing.center = decimal_of(big_of(old, 4 * places + 128) + big_of(offset), places);
  framing.zoom = decimal_product(*framing.zoom, magnification);
  if (framing.zoom->to_double() < least_zoom) throw InputError("the zoom would fall below 1e-9; use a larger factor");
  return with_framing(scene, framing);
}

}  // namespace escapade
