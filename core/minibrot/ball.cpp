#include "minibrot/ball.hpp"

namespace escapade {
namespace {

// The enclosure holds on a larger disc than the one asked for. With an error of at most `linear_error` of the spread,
// Rouché's theorem then leaves exactly one root in the larger disc whenever the smaller may have one.
constexpr double disc_margin = 1.25;
constexpr double linear_error = 1.0 / 16;

}  // namespace

OrbitBall::OrbitBall(NearbyOrbits& orbits, ComplexExp offset, const MatrixExp& shape)
    : shape_(shape * matrix_of(complex_of(disc_margin))),
      radius_(norm_of(shape_)),
      orbit_(orbits.start(offset)),
      point_derivative_(orbits.point_derivative(orbit_) * shape_),
      now_{.derivative = point_derivative_},
      spread_(norm_of(point_derivative_)) {}

[[gnu::flatten]] OrbitBall::Verdict OrbitBall::step(NearbyOrbits& orbits) {
  const Family& family = orbits.family();
  const FloatExp remainder = next_remainder(orbits);
  const StepJacobian jacobian = orbits.step(orbit_);
  ++steps_;
  const bool is_square = family.is_multibrot() && family.power() == 2;
  now_.error = now_.error * (is_square ? length_ + length_ : norm_of(jacobian.by_z)) + remainder;
  now_.derivative =
      multiply_add(jacobian.by_z, now_.derivative, family.is_multibrot() ? shape_ : jacobian.by_c * shape_);
  now_.z = orbit_.z;
  length_ = length_of(now_.z);
  spread_ = norm_of(now_.derivative);

  const bool ends_period = orbit_.phase == 0;
  if (ends_period && may_hold_root(family)) {
    const bool is_linear = is_less(now_.error, norm_of(net_derivative()) * floatexp_of(linear_error));
    return is_linear ? Verdict::OneRoot : Verdict::Undecided;
  }
  if (length_.exponent >= 1) {
    // Orbits near c = -2 stay within rounding of radius 2.
    const FloatExp inner_extent = spread_ * floatexp_of(1 / disc_margin) + now_.error;
    if (is_less(inner_extent + floatexp_of(family.escape_radius() + 0.001), length_)) return Verdict::Finished;
    if (length_.exponent > 64) return Verdict::Undecided;
  }
  return ends_period && is_trapped() ? Verdict::Finished : Verdict::NoRoot;
}

// Bounds how far the next step is from linear.
FloatExp OrbitBall::next_remainder(NearbyOrbits& orbits) const {
  Family& family = orbits.family();
  const FloatExp extent = spread_ + now_.error;
  if (family.is_multibrot()) {
    // Taylor's remainder of z^p is at most p(p − 1)/2 · extent² · (|z| + extent)^(p − 2).
    const unsigned power = family.power();
    if (power == 2) return extent * extent;
    return extent * extent * floatexp_of(power * (power - 1) / 2.0) * raised(length_ + extent, power - 2);
  }
  std::optional<RemainderBound>& bound = family.remainder_bound(orbit_.phase);
  if (!bound) return estimated_remainder(orbits);
  return bound->at(orbit_.z + complex_of(orbits.point_of(orbit_)), orbits.c_of(orbit_), extent, radius_);
}

// A bound on a quotient's remainder is far too wide, since the moves of z and c may cancel in the divisor. The change
// of the Jacobian from the ball's middle to its edge gives twice the term of the second degree.
[[gnu::noinline]] FloatExp OrbitBall::estimated_remainder(NearbyOrbits& orbits) const {
  const ComplexExp linear = now_.derivative * complex_of(1);
  const ComplexExp z_move = linear + complex_of(now_.error, {}) * complex_of(linear.re, linear.im);
  const ComplexExp c_move = shape_ * complex_of(1);
  NearbyOrbit middle = orbit_;
  NearbyOrbit edge = orbit_;
  edge.delta = edge.delta + z_move;
  edge.offset = edge.offset + c_move;
  const StepJacobian at_middle = orbits.step(middle);
  const StepJacobian at_edge = orbits.step(edge);
  return length_of((at_edge.by_z - at_middle.by_z) * z_move + (at_edge.by_c - at_middle.by_c) * c_move);
}

bool OrbitBall::may_hold_root(const Family& family) const {
  const FloatExp inner = floatexp_of(1 / disc_margin);
  const bool point_moves = point_derivative_.exponent != zero_exponent;
  if (is_less((point_moves ? norm_of(net_derivative()) : spread_) * inner + now_.error, length_)) return false;
  if (family.is_conformal()) return true;
  // A skewed image is thinner than the disc about it.
  const MatrixExp inverse = inverse_of(net_derivative());
  return !is_less(inner + norm_of(inverse) * now_.error, length_of(inverse * now_.z));
}

// An enclosure that lies within an earlier one repeats for ever.
bool OrbitBall::is_trapped() {
  const bool rounding_hides_it = spread_.exponent < length_.exponent - 24;
  if (rounding_hides_it) return false;
  if (steps_ > 2 * checkpoint_step_) {
    // An error bound that converges rises to its limit, so the checkpoint's bound is widened.
    now_.error = now_.error + spread_ * floatexp_of(0x1p-10);
    checkpoint_ = now_;
    checkpoint_step_ = steps_;
    return false;
  }
  if (!is_less(now_.error, checkpoint_.error)) return false;
  const FloatExp reach = length_of(now_.z - checkpoint_.z) + now_.error;
  return is_less(reach, checkpoint_.error) &&
         is_less(reach + norm_of(now_.derivative - checkpoint_.derivative), checkpoint_.error);
}

}  // namespace escapade
