#include "sequence/timeline/flight.hpp"

#include <algorithm>
#include <numbers>

#include "sequence/timeline/spline.hpp"

namespace escapade {
namespace {

// A level takes up to 22 bits before the point, and 20 digits of a zoom take 67 after it.
constexpr mpfr_prec_t level_bits = 120;
constexpr int zoom_digits = 20;

// This is van Wijk and Nuij's ρ². At the top of a long flight the view is then as high as its ends are apart.
constexpr double pan_weight = 2;

// Far below the top, the shift is a small part of the view. It fades out between these lengths, so that the frames
// further down have the very center of the flight's end.
constexpr double fade_start = 1.5;
constexpr double fade_end = 4;

BigFloat height_at(const BigFloat& level) { return applied(mpfr_exp2, -level) * 4; }

BigFloat difference_of(const Decimal& from, const Decimal& to) {
  const mpfr_prec_t bits = 4 * (40 - std::min<std::int64_t>({from.exponent(), to.exponent(), 0}));
  return difference(BigFloat(to, bits), BigFloat(from, bits), level_bits);
}

}  // namespace

BigFloat level_of_zoom(const Decimal& zoom) { return applied(mpfr_log2, BigFloat(zoom, level_bits)); }

Decimal zoom_of_level(const BigFloat& level) { return to_decimal(applied(mpfr_exp2, level), zoom_digits); }

void Camera::move(const Heading& way) {
  const BigFloat unit = height_at(level) * (std::numbers::ln2 / pan_weight);
  shift = BigComplex{unit * way[0], unit * way[1]} + shift;
  level = level + big_of(way[2]);
}

Flight::Flight(const Place& start, const Place& end) : levels_{level_of_zoom(start.zoom), level_of_zoom(end.zoom)} {
  if (start.center == end.center) return;
  way_ = {difference_of(start.center.re, end.center.re), difference_of(start.center.im, end.center.im)};
  distance_ = applied(mpfr_sqrt, squared_length(way_, level_bits)) * pan_weight;
  const BigFloat first = height_at(levels_[0]);
  const BigFloat last = height_at(levels_[1]);
  const BigFloat descent = (first - last) * (first + last) / distance_;
  arcs_ = {applied(mpfr_asinh, (descent - distance_) / (first * 2)),
           applied(mpfr_asinh, (descent + distance_) / (last * 2))};
}

double Flight::length() const {
  return pans() ? (arcs_[1] - arcs_[0]).to_double() / std::numbers::ln2
                : std::abs((levels_[1] - levels_[0]).to_double());
}

double Flight::share_of_pan(const BigFloat& arc) const {
  const double top = std::clamp(0.0, arcs_[0].to_double(), std::max(arcs_[0].to_double(), arcs_[1].to_double()));
  const double left = std::clamp((fade_end - std::abs(arc.to_double() - top)) / (fade_end - fade_start), 0.0, 1.0);
  return smoothstep(left);
}

Heading Flight::heading(bool at_end) const {
  if (!pans()) return {0, 0, static_cast<double>(mpfr_sgn((levels_[1] - levels_[0]).get()))};
  const BigFloat& arc = arcs_.at(at_end ? 1 : 0);
  const BigFloat across = applied(mpfr_sech, arc) * (pan_weight * share_of_pan(arc)) / distance_;
  const double inward = share_of_pan(arc) > 0 ? applied(mpfr_tanh, arc).to_double() : mpfr_sgn(arc.get());
  return {(across * way_.re).to_double(), (across * way_.im).to_double(), inward};
}

Camera Flight::at(double part, double whole) const {
  if (!pans()) return {(levels_[1] - levels_[0]) * part / whole + levels_[0], heading(false)[2] > 0};
  const BigFloat arc = (arcs_[1] - arcs_[0]) * part / whole + arcs_[0];
  const bool is_near_end = mpfr_sgn(arc.get()) > 0;
  const std::size_t end = is_near_end ? 1 : 0;
  const BigFloat cosh = applied(mpfr_cosh, arc);
  const BigFloat share =
      height_at(levels_.at(end)) * applied(mpfr_sinh, arc - arcs_.at(end)) / cosh / distance_ * share_of_pan(arc);
  return {levels_.at(end) + applied(mpfr_log2, cosh / applied(mpfr_cosh, arcs_.at(end))),
          is_near_end,
          {share * way_.re, share * way_.im}};
}

}  // namespace escapade
