#include "minibrot/orbits.hpp"

namespace escapade {
namespace {

// The enclosure holds on a larger disc than the one asked for. With an error of at most `linear_error` of the spread,
// Rouché's theorem then leaves exactly one root in the larger disc whenever the smaller may have one.
constexpr double disc_margin = 1.25;
constexpr double linear_error = 1.0 / 16;

}  // namespace

CriticalOrbit::CriticalOrbit(const BigComplex& c, unsigned power, mpfr_prec_t bits, const Processors& processors)
    : c_(rounded_to(c, bits)), power_(power), pool_(processors.threads), z_{BigFloat(bits), BigFloat(bits)} {
  if (power != 2 || !fits_fixed_point(c_)) return;
  squares_ = quadratic_stepper(c_, bits, processors, pool_);
  squares_->move_to(z_, 0);
}

ComplexExp CriticalOrbit::next() {
  if (has_escaped()) return rounded_;
  if (!squares_) {
    z_ = raised(z_, power_) + c_;
    return rounded_ = complex_of(z_);
  }
  squares_->step();
  std::array<FloatExp, 2> entry;
  squares_->write_entry(entry.data());
  return rounded_ = complex_of(entry[0], entry[1]);
}

OrbitBall::OrbitBall(ComplexExp offset, FloatExp radius, unsigned power)
    : power_(power), radius_(radius * floatexp_of(disc_margin)) {
  orbit_.offset = offset;
}

OrbitBall::Verdict OrbitBall::step(NearbyOrbits& orbits) {
  // Taylor's remainder of z^p is at most p(p − 1)/2 · extent² · (|z| + extent)^(p − 2).
  const FloatExp extent = spread_ + now_.error;
  FloatExp remainder = extent * extent;
  if (power_ > 2)
    remainder = remainder * floatexp_of(power_ * (power_ - 1) / 2.0) * raised(length_ + extent, power_ - 2);
  now_.error = now_.error * floatexp_of(power_) * raised(length_, power_ - 1) + remainder;
  now_.derivative = now_.derivative * derivative_at(now_.z, power_) + complex_of(1);
  orbits.step(orbit_);
  ++steps_;
  now_.z = orbit_.z;
  length_ = length_of(now_.z);
  spread_ = length_of(now_.derivative) * radius_;

  const FloatExp inner_extent = spread_ * floatexp_of(1 / disc_margin) + now_.error;
  if (!is_less(inner_extent, length_)) {
    return is_less(now_.error, spread_ * floatexp_of(linear_error)) ? Verdict::OneRoot : Verdict::Undecided;
  }
  // Orbits near c = -2 stay within rounding of radius 2.
  const bool has_escaped = length_.exponent >= 1 && is_less(inner_extent + floatexp_of(2.001), length_);
  return has_escaped || is_trapped() ? Verdict::Finished : Verdict::NoRoot;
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
  return is_less(
      length_of(now_.z - checkpoint_.z) + length_of(now_.derivative - checkpoint_.derivative) * radius_ + now_.error,
      checkpoint_.error);
}

}  // namespace escapade
