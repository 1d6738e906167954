#include "scene/view.hpp"

#include <algorithm>
#include <cmath>
#include <complex>
#include <numbers>

#include "base/error.hpp"

namespace escapade {
namespace {

constexpr Size default_size{1920, 1080};

// Enough to place the center far more finely than a pixel.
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
Mat2 rotation(double degrees, double scale) {
  const double turned = std::fmod(degrees, 360);
  const double quarters = std::round(turned / 90);
  BigFloat angle;
  BigFloat sine;
  BigFloat cosine;
  mpfr_set_d(angle.get(), (turned - 90 * quarters) * (std::numbers::pi / 180), MPFR_RNDN);
  mpfr_sin_cos(sine.get(), cosine.get(), angle.get(), MPFR_RNDN);
  double s = scale * sine.to_double();
  double c = scale * cosine.to_double();
  for (int quarter = 0; quarter < (static_cast<int>(quarters) + 4) % 4; ++quarter) c = -std::exchange(s, c);
  return {c, -s, s, c};
}

Mat2 scaled_shape(const Framing& framing, double scale) {
  Mat2 shape = rotation(framing.rotate, scale);
  if (framing.mirror) shape = {shape.xx, -shape.xy, shape.yx, -shape.yy};
  return framing.stretch == 1 ? shape : stretch_by(framing.stretch, framing.stretch_angle) * shape;
}

double to_13_digits(double value) { return Decimal(fmt::format("{:.13g}", value)).to_double(); }
double in_degrees(double radians) { return std::round(radians * (180 / std::numbers::pi) * 1e11) / 1e11 + 0.0; }

View view_of_center(const Framing& framing) {
  View view;
  view.size = framing.size.value_or(default_size);
  if (framing.side) view.size = size_from_side(*framing.side, static_cast<double>(view.size.width) / view.size.height);

  BigFloat spacing(framing.zoom.value_or(Decimal("1.5")), 128);
  mpfr_mul_ui(spacing.get(), spacing.get(), view.size.height, MPFR_RNDN);
  mpfr_ui_div(spacing.get(), 4, spacing.get(), MPFR_RNDN);
  view.matrix = scaled_shape(framing, mpfr_get_d_2exp(&view.exponent, spacing.get(), MPFR_RNDN));
  const mpfr_prec_t bits = bits_for(view.exponent);
  const ExactComplex center = framing.center.value_or(ExactComplex{Decimal("-0.65"), Decimal()});
  view.center = {BigFloat(center.re, bits), BigFloat(center.im, bits)};
  return view;
}

struct Span {
  BigFloat middle;
  BigFloat length;
};

Span span_between(const Decimal& from, const Decimal& to) {
  const mpfr_prec_t bits = bits_for(4 * std::min(from.exponent(), to.exponent()));
  const BigFloat start(from, bits);
  Span span{BigFloat(to, bits), BigFloat(128)};
  mpfr_sub(span.length.get(), span.middle.get(), start.get(), MPFR_RNDN);
  mpfr_add(span.middle.get(), span.middle.get(), start.get(), MPFR_RNDN);
  mpfr_div_2ui(span.middle.get(), span.middle.get(), 1, MPFR_RNDN);
  return span;
}

View view_of_extent(const Framing& framing) {
  const Extent& edges = *framing.extent;
  Span across = span_between(edges[0], edges[1]);
  Span up = span_between(edges[2], edges[3]);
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
  mpfr_div_ui(across.length.get(), across.length.get(), view.size.width, MPFR_RNDN);
  mpfr_div_ui(up.length.get(), up.length.get(), view.size.height, MPFR_RNDN);
  view.matrix.yy = mpfr_get_d_2exp(&view.exponent, up.length.get(), MPFR_RNDN);
  mpfr_mul_2si(across.length.get(), across.length.get(), -view.exponent, MPFR_RNDN);
  view.matrix.xx = across.length.to_double();
  view.center = {std::move(across.middle), std::move(up.middle)};
  return view;
}

// number · 10^shift, rounded to `digits` digits.
Decimal decimal_near(const BigFloat& number, std::int64_t digits, std::int64_t shift = 0) {
  std::string text(digits + 8, '\0');
  mpfr_exp_t point = 0;
  mpfr_get_str(text.data(), &point, 10, digits, number.get(), MPFR_RNDN);
  return Decimal(fmt::format("{}e{}", text.c_str(), point - digits + shift));
}

// In units of a tenth of the last digit, both numbers and their mean are whole, so nothing is rounded.
Decimal exact_middle(const Decimal& from, const Decimal& to) {
  const std::int64_t unit = std::min(from.exponent(), to.exponent()) - 1;
  const std::int64_t digits =
      std::max(from.exponent() + std::ssize(from.digits()), to.exponent() + std::ssize(to.digits())) - unit + 1;
  BigFloat sum(4 * digits);
  for (const Decimal* edge : {&from, &to}) {
    BigFloat whole(4 * digits);
    const std::string text =
        fmt::format("{}0{}e{}", edge->sign() < 0 ? "-" : "", edge->digits(), edge->exponent() - unit);
    mpfr_set_str(whole.get(), text.c_str(), 10, MPFR_RNDN);
    mpfr_add(sum.get(), sum.get(), whole.get(), MPFR_RNDN);
  }
  mpfr_div_2ui(sum.get(), sum.get(), 1, MPFR_RNDN);
  return decimal_near(sum, digits, unit);
}

}  // namespace

Mat2 rotation_by(double degrees) { return rotation(degrees, 1); }

Mat2 stretch_by(double factor, double degrees) {
  return rotation_by(degrees) * Mat2{factor, 0, 0, 1 / factor} * rotation_by(-degrees);
}

// Any matrix is the sum of one that turns and one that reflects, and the second is all of the stretch.
void set_shape(Framing& framing, const Mat2& shape) {
  framing.mirror = shape.xx * shape.yy < shape.xy * shape.yx;
  const Mat2 upright = framing.mirror ? shape * upside_down : shape;
  const std::complex<double> turning(upright.xx + upright.yy, upright.yx - upright.xy);
  const std::complex<double> reflecting(upright.xx - upright.yy, upright.yx + upright.xy);
  framing.rotate = in_degrees(std::arg(turning));
  framing.stretch = to_13_digits((std::abs(turning) + std::abs(reflecting)) / 2);
  framing.stretch_angle = framing.stretch == 1 ? 0 : in_degrees(std::arg(turning * reflecting) / 2);
}

double View::log2_spacing() const {
  const double least = std::min(std::hypot(matrix.xx, matrix.yx), std::hypot(matrix.xy, matrix.yy));
  // Under a slanted stretch, rows lie closer together than any two neighbors.
  const double thinnest = std::abs(matrix.xx * matrix.yy - matrix.xy * matrix.yx) / stretch();
  return static_cast<double>(exponent) + std::log2(thinnest < 0.99 * least ? thinnest : least);
}

double View::log2_radius() const {
  const double u = size.width / 2.0;
  const double v = size.height / 2.0;
  const auto reach = [&](double sign) {
    return std::hypot(matrix.xx * u + sign * matrix.xy * v, matrix.yx * u + sign * matrix.yy * v);
  };
  return static_cast<double>(exponent) + std::log2(std::max(reach(1), reach(-1)));
}

double View::stretch() const {
  const auto length = [](double x, double y) { return std::sqrt(x * x + y * y); };
  return (length(matrix.xx + matrix.yy, matrix.yx - matrix.xy) + length(matrix.xx - matrix.yy, matrix.yx + matrix.xy)) /
         2;
}

View View::in_units_of(std::int64_t other) const {
  const double unit = std::ldexp(1, static_cast<int>(exponent - other));
  return {size, center, other, {matrix.xx * unit, matrix.xy * unit, matrix.yx * unit, matrix.yy * unit}};
}

View View::resampled(Size other) const {
  const double across = static_cast<double>(size.width) / other.width;
  const double up = static_cast<double>(size.height) / other.height;
  return {other, center, exponent, {matrix.xx * across, matrix.xy * up, matrix.yx * across, matrix.yy * up}};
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
  return {{side(size.width, stride), side(size.height, stride)},
          center,
          exponent,
          {matrix.xx * across, matrix.xy * up, matrix.yx * across, matrix.yy * up}};
}

View view_of(const Framing& framing) { return framing.extent ? view_of_extent(framing) : view_of_center(framing); }

Framing restated(const Framing& framing) {
  Framing centered = without_extent(framing);
  if (!framing.extent) return centered;
  const Mat2 pixel = view_of(framing).matrix;
  const double widening = std::sqrt(std::abs(pixel.xx / pixel.yy));
  set_shape(centered, {std::copysign(widening, pixel.xx), 0, 0, std::copysign(1 / widening, pixel.yy)});
  if (centered.stretch == 1) return centered;
  BigFloat zoom(*centered.zoom, 128);
  mpfr_div_d(zoom.get(), zoom.get(), widening, MPFR_RNDN);
  centered.zoom = decimal_near(zoom, 16);
  return centered;
}

Framing without_extent(const Framing& framing) {
  if (!framing.extent) return framing;
  const Extent& edges = *framing.extent;
  const View view = view_of(framing);
  BigFloat zoom = span_between(edges[2], edges[3]).length;
  mpfr_abs(zoom.get(), zoom.get(), MPFR_RNDN);
  mpfr_ui_div(zoom.get(), 4, zoom.get(), MPFR_RNDN);
  return {.center = ExactComplex{exact_middle(edges[0], edges[1]), exact_middle(edges[2], edges[3])},
          .zoom = decimal_near(zoom, 20),
          .rotate = view.matrix.xx < 0 && view.matrix.yy < 0 ? 180.0 : 0.0,
          .size = view.size};
}

}  // namespace escapade
