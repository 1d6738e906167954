// Tells a bulb, which grows on another component, from the body of a minibrot.
#pragma once

#include "orbit/component_shape.hpp"
#include "orbit/nearby_orbits.hpp"

namespace escapade {

// For the component of this period and shape, whose nucleus lies at this offset.
bool is_bulb(NearbyOrbits& orbits, WideComplex offset, std::uint64_t period, const ComponentShape& shape);

}  // namespace escapade
