// Finds the critical points whose orbits a picture shows. A minibrot lies where such a point is periodic.
#pragma once

#include "formula/perturbation.hpp"
#include "minibrot/jacobian.hpp"
#include "minibrot/rough_graph.hpp"

namespace escapade {

// A critical point is a function of c: a polynomial, or else one of the roots of a step's derivative. Its callers
// tell the roots apart by a value that is `near`.
class CriticalPoint {
 public:
  // `near` is the point's value at `c`.
  CriticalPoint(const Formula& formula, std::size_t phase, const std::optional<Tree>& expression, const BigComplex& c,
                std::complex<double> near = {});

  // Gives the steps from the point's own phase on, with no start and no tolerance.
  [[nodiscard]] const Formula& cycle() const { return cycle_; }
  // The first step takes the point plus a small w to its own image plus a term of this degree in w.
  [[nodiscard]] unsigned power() const { return power_; }
  [[nodiscard]] bool moves() const { return moves_; }
  [[nodiscard]] bool is_zero() const { return !moves_ && near_ == 0.0; }
  [[nodiscard]] std::complex<double> near() const { return near_; }

  // The result has the precision of c.
  [[nodiscard]] BigComplex at(const BigComplex& c, std::complex<double> near) const;
  std::complex<double> roughly_at(std::complex<double> c, std::complex<double> near);
  MatrixExp derivative_at(std::complex<double> c, std::complex<double> near);
  // Tells whether the orbit of the pixel c soon joins that of the point.
  [[nodiscard]] bool is_followed_at(const BigComplex& c, std::complex<double> near) const;

 private:
  Formula formula_, cycle_;
  std::size_t phase_;
  std::optional<StepGraph> expression_;
  std::optional<RoughGraph> rough_;  // This is the polynomial, or the derivative by z of which the point is a root.
  bool is_root_ = true;
  std::complex<double> near_;
  bool moves_ = false;
  unsigned power_ = 1;
};

// Gives at least one point, as it is near this c. Throws InputError for a formula whose picture has no minibrots, or
// that cannot be perturbed.
std::vector<CriticalPoint> followed_critical_points(const Formula& formula, const BigComplex& c);

}  // namespace escapade
