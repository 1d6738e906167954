#include "minibrot/component_shape.hpp"

#include <numbers>

namespace escapade {

void ComponentShape::add(ComplexExp z) {
  const ComplexExp by_z = derivative_at(z, power_);
  drift_ = drift_ + by_c_ / z;
  gain_ = gain_ * by_z;
  by_c_ = by_c_ * by_z + complex_of(1);
}

// 1 / (D · A^(1 / (p − 1))).
ComplexExp ComponentShape::size() const {
  const double roots = power_ - 1;
  const double log2_size = -log2_length(by_c_) - log2_length(gain_) / roots;
  const double angle = std::remainder(-std::atan2(by_c_.im, by_c_.re) - std::atan2(gain_.im, gain_.re) / roots,
                                      2 * std::numbers::pi / roots);
  const double whole = std::floor(log2_size);
  const std::complex<double> rest = std::polar(std::exp2(log2_size - whole), angle);
  return complex_of(rest.real(), rest.imag(), static_cast<std::int64_t>(whole));
}

}  // namespace escapade
