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

Decimal magnified(const Decimal& zoom, const Decimal& magnification) {
  Decimal product = decimal_product(zoom, magnification);
  if (product.to_double() < least_zoom) throw InputError("the zoom would fall below 1e-9; use a larger factor");
  return product;
}

// A bailout that cuts off the center's orbit would hide what was found.
Scene with_bailout_past(Scene scene, double reach) {
  if (reach > scene.iteration.bailout * (1 + 1e-9)) scene.iteration.bailout = std::ceil(2 * reach);
  return scene;
}

// Gives half the height of a picture that shows the minibrot whole.
double log2_half_height(const Minibrot& minibrot, Size size) {
  // `up` and `across` are in minibrot sizes. At power 2 the antenna ends at -2, and a fold may put a part as far up.
  const double across = (minibrot.power == 2 ? 2.2 : 5 / 3.0) * (minibrot.lies_on_fold ? 4 / 3.0 : 1);
  const double up = minibrot.power == 2 && minibrot.is_conformal ? 4 / 3.0 : across;
  return std::log2(std::max(up, across * size.height / size.width)) + log2_length(minibrot.size);
}

// The nucleus, rather than the middle of the body, is the center: patterns are symmetric about it, and its orbit closes
// after one period, which makes it the cheapest reference.
Scene at_nucleus(const Scene& scene, const Minibrot& minibrot, double log2_zoom) {
  const Framing start = restated(framing_with_home(scene));
  const Framing framing{.center = nucleus_of(minibrot),
                        .zoom = decimal_from_log2(log2_zoom),
                        .rotate = degrees_of(minibrot),
                        .mirror = minibrot.mirror.value_or(start.mirror),
                        .stretch = minibrot.stretch.factor,
                        .stretch_angle = minibrot.stretch.degrees,
                        .size = view_of(start).size};
  Scene moved = with_bailout_past(with_framing(scene, framing), minibrot.reach);
  // This limit draws the minibrot as finely as 1,000 steps draw the whole set.
  moved.iteration.max_iter = 1000 * minibrot.period;
  return moved;
}

}  // namespace

ExactComplex nucleus_of(const Minibrot& minibrot) {
  return decimal_of(minibrot.nucleus, places_past(log2_length(minibrot.size) - std::log2(minibrot.stretch.factor), 20));
}

Decimal size_of(const Minibrot& minibrot) { return decimal_from_log2(log2_length(minibrot.size)); }

double degrees_of(const Minibrot& minibrot) {
  const double degrees = std::round(std::atan2(minibrot.size.im, minibrot.size.re) * (180e4 / std::numbers::pi)) / 1e4;
  return degrees == -180 ? 180 : degrees + 0.0;
}

Scene moved_to_minibrot(const Scene& scene, const Minibrot& minibrot, double part) {
  const Framing start = restated(framing_with_home(scene));
  const double log2_zoom = 1 - log2_half_height(minibrot, view_of(start).size);
  const Scene moved = at_nucleus(scene, minibrot, std::lerp(log2_of_decimal(*start.zoom), log2_zoom, part));
  // Further out, the skew may not yet be the minibrot's.
  return part < 1 && !minibrot.is_conformal ? unskewed(moved) : moved;
}

// In units of the minibrot's size, each period raises a pixel's distance from the nucleus to the power p. The orbits
// stay together while that distance is within the linear radius, so each period that starts there multiplies the order
// of the symmetry by p. Stage k is the view that k periods take to the pattern: the old view, or one that holds the
// nearest nucleus of a lower period if that is wider.
std::vector<DoublingStage> doubling_stages(const Scene& from, const Minibrot& minibrot) {
  const Framing start = restated(framing_with_home(from));
  const double log2_size = log2_length(minibrot.size);
  const double log2_from = 1 - log2_of_decimal(*start.zoom) - log2_size;
  const double log2_linear = minibrot.log2_linear_radius - log2_size;
  const Size size = view_of(start).size;
  const double log2_whole = log2_half_height(minibrot, size) - log2_size;
  const double log2_corner = std::log2(std::hypot(size.width, size.height) / size.height);
  const double log2_pattern = std::max(log2_from, minibrot.log2_neighbor_distance - log2_size + 3);

  constexpr double log2_margin = 0.6;
  std::vector<DoublingStage> stages;
  std::uint64_t periods = 1;
  for (std::uint64_t order = minibrot.power;; order *= minibrot.power, ++periods) {
    const auto root = [&](double log2_length) { return log2_length / static_cast<double>(order); };
    // The last of the periods must start well within the linear radius, even from the picture's corners.
    const double log2_widest = root((log2_linear - 2) * minibrot.power) - log2_corner;
    const double log2_radius = std::min(root(log2_pattern) + log2_margin, log2_widest);
    if (log2_radius < std::max(log2_whole + 1 + log2_margin, root(log2_linear))) break;
    if (log2_radius > log2_from - 1) continue;
    Scene scene = at_nucleus(from, minibrot, 1 - log2_radius - log2_size);
    // A pixel takes one period more than the stage's number, and then about as long as in the pattern itself.
    scene.iteration.max_iter = std::max<std::uint64_t>(10'000, (100 + 10 * periods) * minibrot.period);
    stages.push_back({order, std::move(scene)});
  }
  return stages;
}

double log2_magnification_of(const Decimal& magnification) {
  if (magnification.sign() <= 0) throw InputError("use a factor above 0; 10 zooms in, and 0.1 out");
  return log2_of_decimal(magnification);
}

Scene moved_to_point(const Scene& scene, const MisiurewiczPoint& point, const Decimal& magnification,
                     const Progress& progress) {
  Framing framing = restated(framing_with_home(scene));
  const double log2_radius = view_of(framing).log2_radius() - std::max(0.0, log2_magnification_of(magnification));
  framing.center = decimal_of(point.c, places_past(log2_radius, 20));
  framing.zoom = magnified(*framing.zoom, magnification);
  Scene moved = with_bailout_past(with_framing(scene, framing), point.reach);
  moved.iteration.max_iter.reset();
  return unskewed(moved, progress);
}

PixelPlace place_in(const View& view, const BigComplex& point) {
  const std::complex<double> step =
      in_units(inverse_of(matrix_of(view.matrix, view.exponent)) * complex_of(point - view.center), 0);
  return {step.real() + view.size.width / 2.0 - 0.5, view.size.height / 2.0 - 0.5 - step.imag()};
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
  const double log2_magnification = log2_magnification_of(magnification);
  const Framing from = framing_with_home(scene);
  Framing framing = restated(from);
  const View view = view_of(from);
  const auto step =
      view.matrix * std::complex(place.column + 0.5 - view.size.width / 2.0, view.size.height / 2.0 - place.row - 0.5);
  const ComplexExp offset = complex_of(step.real(), step.imag(), view.exponent);

  // No digit of the old center is lost.
  const ExactComplex old = *framing.center;
  const double log2_spacing = view.log2_spacing() - std::max(0.0, log2_magnification);
  const std::int64_t places = std::max({places_past(log2_spacing, 10), -old.re.exponent(), -old.im.exponent()});
  framing.center = decimal_of(big_of(old, 4 * places + 128) + big_of(offset), places);
  framing.zoom = magnified(*framing.zoom, magnification);
  return with_framing(scene, framing);
}

}  // namespace escapade
