#include "minibrot/orbits.hpp"

namespace escapade {

CriticalOrbit::CriticalOrbit(const BigComplex& c, unsigned power, mpfr_prec_t bits)
    : c_(rounded_to(c, bits)), power_(power), z_{BigFloat(bits), BigFloat(bits)} {
  if (power != 2) return;
  squares_ = quadratic_stepper({c_, true, bits, {}}, 8);
  squares_->move_to(z_, 0);
}

ComplexExp CriticalOrbit::next() {
  if (has_escaped()) return rounded_;
  if (!squares_) {
    z_ = raised(z_, power_) + c_;
    return rounded_ = complex_of(z_);
  }
  MatrixExp unused;
  squares_->step(unused);
  std::array<FloatExp, 2> entry;
  squares_->write_entry(entry.data());
  return rounded_ = complex_of(entry[0], entry[1]);
}

}  // namespace escapade
