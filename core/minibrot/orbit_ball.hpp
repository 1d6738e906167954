// Ball arithmetic that encloses the orbits of all c in a disc, as a linear function of c and a bound on the rest.
#pragma once

#include "minibrot/orbits.hpp"

namespace escapade {

class OrbitBall {
 public:
  enum class Verdict {
    NoRoot,     // z is not 0 anywhere in the disc.
    OneRoot,    // z is nearly linear, and is 0 at one c in or just outside the disc.
    Undecided,  // The disc is too large to tell.
    Finished,   // Every orbit has escaped, or the disc lies within one component: no later step shows a new nucleus.
  };

  OrbitBall(ComplexExp offset, FloatExp radius, unsigned power);

  Verdict step(NearbyOrbits& orbits);

  [[nodiscard]] std::uint64_t steps() const { return steps_; }
  // After OneRoot, these give the root's rough place, and tell whether a root at an offset must be that one.
  [[nodiscard]] ComplexExp root() const { return orbit_.offset - orbit_.z / now_.derivative; }
  [[nodiscard]] bool covers(ComplexExp offset) const { return is_less(length_of(offset - orbit_.offset), radius_); }

 private:
  // At a distance d from the disc's middle, the orbit is within `error` of z + derivative · d.
  struct Enclosure {
    ComplexExp z;
    ComplexExp derivative;
    FloatExp error;
  };

  bool is_trapped();

  unsigned power_;
  FloatExp radius_;  // The radius includes a margin.
  NearbyOrbit orbit_;
  std::uint64_t steps_ = 0;
  Enclosure now_;
  FloatExp length_;  // This is |z|.
  FloatExp spread_;  // This is |derivative| · radius.
  Enclosure saved_;
  std::uint64_t saved_at_ = 0;
};

}  // namespace escapade
