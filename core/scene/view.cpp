#include "scene/view.hpp"

#include <algorithm>
#include <cmath>
#include <complex>
#include <numbers>

#include "base/error.hpp"

namespace escapade {
namespace {

constexpr Size default_size{1920, 1080};

// This precision places the center far more finely than a pixel.
mpfr_prec_t bits_for(std::int64_t exponent) { return std::max<mpfr_prec_t>(0, -exponent) + 160; }

Size size_near(double width, double height) {
  if (std::max(width, height) > longest_side + 0.5) {
    throw InputError("--side gives a picture of {:.0f}x{:.0f}; keep each side within {} pixels", width, height,
                     longest_side);
  }
  const auto whole = [](double side) { return static_cast<std::uint32_t>(std::max(1.0, std::round(side))); };
  return {whole(width), whole(height)};
}

Size size_from_side(std::uint32_t side, double aspect) {
  return size_near(side * std::sqrt(aspect), side / std::sqrt(aspect));
}

// MPFR rounds correctly, so the matrix is the same with every C library, and exact at right angles.
Mat2 rotation(double degrees, double scale = 1) {
  const double turned = std::fmod(degrees, 360);
  const double quarters = std::round(turned / 90);
  const BigFloat angle = big_of((turned - 90 * quarters) * (std::numbers::pi / 180));
  double s = scale * applied(mpfr_sin, angle).to_double();
  double c = scale * applied(mpfr_cos, angle).to_double();
  for (int quarter = 0; quarter < (static_cast<int>(quarters) + 4) % 4; ++quarter) c = -std::exchange(s, c);
  return {c, -s, s, c};
}

Mat2 scaled_shape(const Framing& framing, double scale) {
  Mat2 shape = rotation(framing.rotate, scale);
  if (framing.mirror) shape = {shape.xx, -shape.xy, shape.yx, -shape.yy};
  if (framing.stretch == 1) return shape;
  const Mat2 along_re{framing.stretch, 0, 0, 1 / framing.stretch};
  return rotation(framing.stretch_angle) * along_re * rotation(-framing.stretch_angle) * shape;
}

double to_13_digits(double value) { return Decimal(fmt::format("{:.13g}", value)).to_double(); }
double in_degrees(double radians) { return std::round(radians * (180 / std::numbers::pi) * 1e11) / 1e11 + 0.0; }

// A view is 4/zoom high, so this gives the height for a zoom, and the zoom for a height.
BigFloat four_over(const BigFloat& number) { return BigFloat(Decimal("4"), number.bits()) / number; }

View view_of_center(const Framing& framing) {
  View view;
  view.size = framing.size.value_or(default_size);
  if (framing.side) view.size = size_from_side(*framing.side, static_cast<double>(view.size.width) / view.size.height);

  const BigFloat spacing = four_over(BigFloat(framing.zoom.value_or(Decimal("1.5")), 128) * view.size.height);
  view.matrix = scaled_shape(framing, mpfr_get_d_2exp(&view.exponent, spacing.get(), MPFR_RNDN));
  view.center = big_of(framing.center.value_or(ExactComplex{Decimal("-0.65"), Decimal()}), bits_for(view.exponent));
  return view;
}

struct Span {
  BigFloat middle;
  BigFloat length;
};

Span span_between(const Decimal& from, const Decimal& to) {
  const mpfr_prec_t bits = bits_for(4 * std::min(from.exponent(), to.exponent()));
  const BigFloat start(from, bits);
  const BigFloat end(to, bits);
  return {(end + start) / 2, difference(end, start, 128)};
}

// The mean of two decimals has at most one more place than they have, so rounding to that place makes it exact.
Decimal exact_middle(const Decimal& from, const Decimal& to) {
  return to_places(span_between(from, to).middle, 1 - std::min(from.exponent(), to.exponent()));
}

View view_of_extent(const Framing& framing) {
  const Extent& edges = *framing.extent;
  const Span across = span_between(edges[0], edges[1]);
  const Span up = span_between(edges[2], edges[3]);
  BigFloat ratio;
  mpfr_div(ratio.get(), across.length.get(), up.length.get(), MPFR_RNDN);
  const double aspect = std::abs(ratio.to_double());
  if (aspect <= 1e-12 || aspect >= 1e12) {
    throw InputError("--extent is too thin to draw; keep its width and height within 1e12 of each other");
  }

  View view;
  const double fitting_height = std::min<double>(default_size.height, default_size.width / aspect);
  view.size = framing.side ? size_from_side(*framing.side, aspect)
                           : framing.size.value_or(size_near(fitting_height * aspect, fitting_height));
  view.matrix.yy = mpfr_get_d_2exp(&view.exponent, (up.length / view.size.height).get(), MPFR_RNDN);
  view.matrix.xx = applied(mpfr_mul_2si, across.length / view.size.width, -view.exponent).to_double();
  view.center = {across.middle, up.middle};
  return view;
}

// Gives a grid of another size about the same center, whose columns and rows are farther apart by these factors.
View regridded(const View& view, Size size, double across, double up) {
  const Mat2& m = view.matrix;
  return {size, view.center, view.exponent, {m.xx * across, m.xy * up, m.yx * across, m.yy * up}};
}

// A home zoom suits a picture that is wider than high.
Decimal fitted_home_zoom(const Home& home, std::optional<Size> size) {
  const double narrowing = size ? size->width / (1.1 * size->height) : 1;
  return narrowing >= 1 ? home.zoom : Decimal(fmt::format("{:.3g}", home.zoom.to_double() * narrowing));
}

}  // namespace

double View::log2_spacing() const {
  const double least = std::min(std::hypot(matrix.xx, matrix.yx), std::hypot(matrix.xy, matrix.yy));
  // Under a slanted stretch, rows lie closer together than any two neighbors.
  const double thinnest = std::abs(matrix.determinant()) / stretch();
  return static_cast<double>(exponent) + std::log2(thinnest < 0.99 * least ? thinnest : least);
}

double View::log2_radius() const {
  const std::complex<double> corner(size.width / 2.0, size.height / 2.0);
  const double radius = std::max(std::abs(matrix * corner), std::abs(matrix * std::conj(corner)));
  return static_cast<double>(exponent) + std::log2(radius);
}

View View::in_units_of(std::int64_t other) const {
  return {size, center, other, matrix * std::ldexp(1, static_cast<int>(exponent - other))};
}

View View::resampled(Size other) const {
  return regridded(*this, other, 1.0 * size.width / other.width, 1.0 * size.height / other.height);
}

View View::thinned(std::uint64_t most) const {
  // An odd stride over a side of the same parity stays on the pixels, and keeps the middle row or column.
  const auto side = [](std::uint32_t pixels, std::uint32_t stride) {
    const std::uint32_t kept = (pixels - 1) / stride + 1;
    return kept % 2 == pixels % 2 ? kept : std::max(kept - 1, 2U);
  };
  std::uint32_t stride = 1;
  while (Size{side(size.width, stride), side(size.height, stride)}.area() > std::max<std::uint64_t>(most, 4))
    stride += 2;
  const double across = std::min(stride, size.width - 1 + size.width % 2);
  const double up = std::min(stride, size.height - 1 + size.height % 2);
  return regridded(*this, {side(size.width, stride), side(size.height, stride)}, across, up);
}

View view_of(const Framing& framing) { return framing.extent ? view_of_extent(framing) : view_of_center(framing); }

Framing framing_with_home(const Scene& scene) {
  Framing framing = scene.framing;
  if (framing.extent || (framing.center && framing.zoom)) return framing;
  const Home home = home_of(formula_of(scene));
  framing.center = framing.center.value_or(home.center);
  framing.zoom = framing.zoom.value_or(fitted_home_zoom(home, framing.size));
  return framing;
}

void set_shape(Framing& framing, const Mat2& shape) {
  framing.mirror = shape.determinant() < 0;
  const Mat2 upright = framing.mirror ? shape * Mat2{1, 0, 0, -1} : shape;
  framing.rotate = in_degrees(std::arg(upright.conformal()));
  framing.stretch = to_13_digits(upright.greatest_singular_value());
  const double angle = std::arg(upright.conformal() * upright.anticonformal()) / 2;
  framing.stretch_angle = framing.stretch == 1 ? 0 : in_degrees(angle);
}

Framing restated(const Framing& framing) {
  Framing centered = without_extent(framing);
  if (!framing.extent) return centered;
  const Mat2 pixel = view_of(framing).matrix;
  const double widening = std::sqrt(std::abs(pixel.xx / pixel.yy));
  set_shape(centered, {std::copysign(widening, pixel.xx), 0, 0, std::copysign(1 / widening, pixel.yy)});
  if (centered.stretch != 1) centered.zoom = to_decimal(BigFloat(*centered.zoom, 128) / widening, 16);
  return centered;
}

Framing without_extent(const Framing& framing) {
  if (!framing.extent) return framing;
  const Extent& edges = *framing.extent;
  const View view = view_of(framing);
  return {.center = ExactComplex{exact_middle(edges[0], edges[1]), exact_middle(edges[2], edges[3])},
          .zoom = to_decimal(four_over(applied(mpfr_abs, span_between(edges[2], edges[3]).length)), 20),
          .rotate = view.matrix.xx < 0 && view.matrix.yy < 0 ? 180.0 : 0.0,
          .size = view.size};
}

}  // namespace escapade
