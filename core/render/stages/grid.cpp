#include "render/stages/grid.hpp"

#include <cmath>

namespace escapade {
namespace {

double rest_after_rounding(const BigFloat& value, Precision precision) {
  const double rounded = precision == Precision::Double ? value.to_double() : static_cast<float>(value.to_double());
  BigFloat rest;
  mpfr_sub_d(rest.get(), value.get(), rounded, MPFR_RNDN);
  return rest.to_double();
}

}  // namespace

Grid Grid::collapsed_to(double column, double row) const {
  const double u = left + column;
  const double v = top - row;
  return {0,
          0,
          {0, 0, 0, 0},
          std::fma(matrix.xx, u, std::fma(matrix.xy, v, rest_x)),
          std::fma(matrix.yx, u, std::fma(matrix.yy, v, rest_y))};
}

// Steps by the plastic ratio and its square cover a pixel evenly, for any number of samples.
Grid Grid::for_sample(std::uint32_t sample) const {
  const double u = std::remainder(sample * 0.7548776662466927, 1);
  const double v = std::remainder(sample * 0.5698402909980532, 1);
  return {left, top, matrix, rest_x + (matrix.xx * u + matrix.xy * v), rest_y + (matrix.yx * u + matrix.yy * v)};
}

Grid Grid::coarsened(Size tile) const {
  const double across = tile.width;
  const double down = tile.height;
  return {(left + (across - 1) / 2) / across,
          (top - (down - 1) / 2) / down,
          {matrix.xx * across, matrix.xy * down, matrix.yx * across, matrix.yy * down},
          rest_x,
          rest_y};
}

Reals Grid::reals(const Plan& plan) const {
  return {plan.precision == Precision::Double, {left, top, matrix.xx, matrix.xy, matrix.yx, matrix.yy, rest_x, rest_y}};
}

Grid grid_of(const View& view, Band band, const Plan& plan) {
  const double left = 0.5 - view.size.width / 2.0;
  const double top = view.size.height / 2.0 - 0.5 - band.top;
  // Perturbation takes offsets from the exact center, in units of 2^exponent.
  if (plan.method == Method::Perturb) return {left, top, view.matrix};
  const auto scaled = [&](double entry) { return std::ldexp(entry, static_cast<int>(view.exponent)); };
  const Mat2& matrix = view.matrix;
  return {left,
          top,
          {scaled(matrix.xx), scaled(matrix.xy), scaled(matrix.yx), scaled(matrix.yy)},
          rest_after_rounding(view.center.re, plan.precision),
          rest_after_rounding(view.center.im, plan.precision)};
}

}  // namespace escapade
