// Encloses the orbits of all c in an ellipse by ball arithmetic, as a linear function of c and a bound on the
// remainder.
#pragma once

#include "minibrot/orbits.hpp"

namespace escapade {

// A ball ignores folds. One that crosses it lays the smaller part onto the larger, so a root beyond the fold has a twin
// on the near side.
class OrbitBall {
 public:
  enum class Verdict {
    NoRoot,     // z is not 0 anywhere in the ellipse, or this step ends no period.
    OneRoot,    // z is nearly linear, and is 0 at one c in or just outside the ellipse.
    Undecided,  // The ellipse is too large to tell.
    Finished,   // Every orbit has escaped, or the ellipse lies within one component: no later step shows a new nucleus.
  };

  // The ellipse is the image of the unit disc under `shape`, about `offset`.
  OrbitBall(NearbyOrbits& orbits, ComplexExp offset, const MatrixExp& shape);

  Verdict step(NearbyOrbits& orbits);

  [[nodiscard]] std::uint64_t steps() const { return steps_; }
  // Gives the derivative of z by c.
  [[nodiscard]] MatrixExp derivative() const { return now_.derivative * inverse_of(shape_); }
  // After OneRoot, `root` estimates the root's offset, and `covers` tells whether a known root must be that one.
  [[nodiscard]] ComplexExp root() const { return orbit_.offset - shape_ * (inverse_of(net_derivative()) * orbit_.z); }
  [[nodiscard]] bool covers(ComplexExp offset) const {
    const ComplexExp way = offset - orbit_.offset;
    return way.exponent <= radius_.exponent && length_of(inverse_of(shape_) * way).exponent < 0;
  }

 private:
  // At the point u of the unit disc, the orbit is within `error` of z + derivative · u.
  struct Enclosure {
    ComplexExp z;
    MatrixExp derivative;
    FloatExp error;
  };

  // The marked point may move with c too.
  [[nodiscard]] MatrixExp net_derivative() const { return now_.derivative - point_derivative_; }
  FloatExp next_remainder(NearbyOrbits& orbits) const;
  FloatExp estimated_remainder(NearbyOrbits& orbits) const;
  [[nodiscard]] bool may_hold_root(const Family& family) const;
  bool is_trapped();

  MatrixExp shape_;  // The shape includes a margin.
  FloatExp radius_;
  NearbyOrbit orbit_;
  MatrixExp point_derivative_;
  std::uint64_t steps_ = 0;
  Enclosure now_;
  FloatExp length_;  // The length is |z|.
  FloatExp spread_;  // The spread is the norm of the derivative.
  Enclosure checkpoint_;
  std::uint64_t checkpoint_step_ = 0;
};

}  // namespace escapade
