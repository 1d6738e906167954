// Turns Fractint's two ways of giving a view into a framing. Fractint's screen is always 4:3, with +Im up.
#include <algorithm>
#include <cmath>
#include <numbers>

#include "interop/fractint/entry.hpp"
#include "scene/view.hpp"

namespace escapade {
namespace {

constexpr double screen_aspect = 4.0 / 3;

// The view is `height` high before `shape` is applied to it. The table of settings keeps all within its limits.
void set_fractint_frame(Scene& scene, const ExactComplex& center, const BigFloat& height, const Mat2& shape) {
  const double scale = std::sqrt(std::abs(shape.determinant()));
  if (!(scale > 1e-7 * shape.greatest_singular_value()) || mpfr_zero_p(height.get()) != 0)
    throw InputError("the view has no area, or is too thin to draw; check the numbers");
  scene.framing.extent.reset();
  set_shape(scene.framing, shape * (1 / scale));
  set_as_flag(scene, "center", center.text());
  set_as_flag(scene, "zoom", to_decimal(big_of(4 / scale) / height, 15).text());
}

}  // namespace

void import_fractint_corners(std::string_view text, Scene& scene) {
  std::vector<Decimal> numbers = fractint_numbers(text, 4, 6);
  if (numbers.size() == 5) throw InputError("give 4 numbers, or 6 with the third corner");
  if (numbers.size() == 4) numbers.insert(numbers.end(), {Decimal(numbers[0]), Decimal(numbers[2])});
  const std::int64_t places = std::max<std::int64_t>(0, -std::ranges::min(numbers, {}, &Decimal::exponent).exponent());
  const auto corner = [&](std::size_t x, std::size_t y) {
    return big_of(ExactComplex{numbers[x], numbers[y]}, 4 * places + 160);
  };
  const BigComplex top_left = corner(0, 3);
  const BigComplex bottom_right = corner(1, 2);
  const BigComplex bottom_left = corner(4, 5);
  const BigComplex right = rounded_to(bottom_right - bottom_left, 128);
  const BigComplex up = rounded_to(top_left - bottom_left, 128);
  const BigFloat height = applied(mpfr_hypot, up.re, up.im.get());
  const auto part = [&](const BigFloat& length) { return (length / height).to_double(); };
  const BigComplex sum = top_left + bottom_right;
  set_fractint_frame(scene, {to_places(sum.re / 2, places + 1), to_places(sum.im / 2, places + 1)}, height,
                     {part(right.re) / screen_aspect, part(up.re), part(right.im) / screen_aspect, part(up.im)});
}

void import_fractint_center(std::string_view text, Scene& scene) {
  std::vector<Decimal> numbers = fractint_numbers(text, 3, 6);
  numbers.resize(6);
  if (numbers[2].sign() == 0) throw InputError("the magnification, which comes third, must not be 0");
  const auto radians = [](const Decimal& degrees) {
    return parse_real(degrees.text(), -1e9, 1e9) * std::numbers::pi / 180;
  };
  const double narrowing = numbers[3].sign() == 0 ? 1 : numbers[3].to_double();
  const double cos = std::cos(radians(numbers[4]));
  const double sin = std::sin(radians(numbers[4]));
  const Mat2 shape = Mat2{cos, sin, -sin, cos} * Mat2{1 / narrowing, std::tan(radians(numbers[5])), 0, 1};
  set_fractint_frame(scene, {numbers[0], numbers[1]}, applied(mpfr_abs, big_of(2.0) / BigFloat(numbers[2], 128)),
                     shape * numbers[2].sign());
}

}  // namespace escapade
