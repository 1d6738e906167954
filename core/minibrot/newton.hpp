// Solves z_(preperiod + period) = z_preperiod for c by Newton's method with the 2×2 Jacobian.
#pragma once

#include "base/progress.hpp"
#include "minibrot/orbits.hpp"
#include "scene/view.hpp"

namespace escapade {

// The preperiod of a nucleus is 0.
struct OrbitType {
  std::uint64_t preperiod = 0;
  std::uint64_t period = 0;

  [[nodiscard]] std::uint64_t steps() const { return preperiod + period; }
  friend auto operator<=>(const OrbitType&, const OrbitType&) = default;
};

class OrbitDerivatives {
 public:
  // `of_start` is the derivative of z_0 by c.
  OrbitDerivatives(std::uint64_t preperiod, const MatrixExp& of_start)
      : preperiod_(preperiod), by_c_(of_start), at_preperiod_(of_start) {}

  // Takes the steps in order.
  void add(const StepJacobian& step) {
    by_c_ = multiply_add(step.by_z, by_c_, step.by_c);
    if (steps_ > 0 && steps_ >= preperiod_) gain_ = step.by_z * gain_;
    if (++steps_ == preperiod_) at_preperiod_ = by_c_;
  }

  // These give the derivatives by c of the last z, and of its difference from z_preperiod.
  [[nodiscard]] const MatrixExp& by_c() const { return by_c_; }
  [[nodiscard]] MatrixExp of_residual() const { return by_c_ - at_preperiod_; }
  // The gain is the derivative of the last z by z_preperiod, or for a nucleus by z_1.
  [[nodiscard]] const MatrixExp& gain() const { return gain_; }

 private:
  std::uint64_t preperiod_;
  std::uint64_t steps_ = 0;
  MatrixExp by_c_, at_preperiod_;
  MatrixExp gain_ = identity_matrix;
};

// A rough root is known as an offset from the center of some orbits, in double precision.
struct RoughRoot {
  OrbitType type;
  ComplexExp offset;
  std::complex<double> point;  // The family's marked point has this value there.
  OrbitDerivatives derivatives;
  bool has_converged = false;  // The last step of Newton's method was shorter than was asked for.
};

// Takes up to `rounds` steps of Newton's method, until one is shorter than `close`. The root's period may be a divisor
// of the one that is asked for. Gives nothing where an orbit escapes.
std::optional<RoughRoot> rough_root(NearbyOrbits& orbits, OrbitType type, ComplexExp offset, FloatExp close,
                                    int rounds);

struct NewtonPass {
  BigComplex c;
  BigComplex residual;
  OrbitDerivatives derivatives;
  // Within this distance of c, the last z is nearly linear.
  double log2_linear_radius = 0;
  double log2_neighbor_distance = 0;  // An orbit that meets a critical point sooner lies about so far from c.
  double reach = 0;                   // No z is farther than this from 0.
};

// Newton's method at high precision, for one rough root.
class Refinement {
 public:
  // The arguments must outlive the refinement.
  Refinement(Family& family, const RoughRoot& rough, const Progress& progress, const ProcessorsFor& processors_for)
      : family_(family), rough_(rough), progress_(progress), processors_for_(processors_for) {}

  CriticalOrbit orbit_at(const BigComplex& c) const;
  NewtonPass pass_at(const BigComplex& c);
  // Gives the last pass, with the root in place of its c. That is accurate to 2^-80 of the view in which it was found,
  // and of 2^log2_size(pass). Throws RunError if the method does not converge.
  NewtonPass solve(const View& view, const std::function<double(const NewtonPass&)>& log2_size);

 private:
  BigComplex newton_step(const NewtonPass& pass, const std::optional<NewtonPass>& before, bool is_far);

  Family& family_;
  const RoughRoot& rough_;
  const Progress& progress_;
  const ProcessorsFor& processors_for_;
  int passes_ = 0;
};

}  // namespace escapade
