// Encloses the orbits of all c in a disc, as a linear function of c and a bound on the rest.
#pragma once

#include "minibrot/nearby_orbits.hpp"

namespace escapade {

class OrbitBall {
 public:
  enum class Verdict {
    Clear,    // z is not 0 anywhere in the disc.
    OneRoot,  // z is nearly linear, and is 0 at one c in or just outside the disc.
    Blurred,  // The disc is too large to tell.
    Barren,   // Every orbit has escaped, or the disc lies within one component: no later step shows a new nucleus.
  };

  OrbitBall(ComplexExp offset, FloatExp radius, unsigned power);

  Verdict step(NearbyOrbits& orbits);

  [[nodiscard]] std::uint64_t steps() const { return steps_; }
  // After OneRoot: about where it is; and whether a root at this offset must be that one.
  [[nodiscard]] ComplexExp root() const { return orbit_.offset - orbit_.z / now_.slope; }
  [[nodiscard]] bool covers(ComplexExp offset) const { return is_less(length_of(offset - orbit_.offset), radius_); }

 private:
  // At a distance d from the disc's middle, the orbit is within `error` of z + slope · d.
  struct Enclosure {
    ComplexExp z;
    ComplexExp slope;
    FloatExp error;
  };

  bool is_trapped();

  unsigned power_;
  FloatExp radius_;  // With a margin.
  NearbyOrbit orbit_;
  std::uint64_t steps_ = 0;
  Enclosure now_;
  FloatExp length_;  // |z|.
  FloatExp spread_;  // |slope| · radius.
  Enclosure saved_;
  std::uint64_t saved_at_ = 0;
};

}  // namespace escapade
