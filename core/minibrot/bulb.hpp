// Tells a bulb, which grows on another component, from the body of a minibrot.
#pragma once

#include "minibrot/component_shape.hpp"
#include "minibrot/nearby_orbits.hpp"

namespace escapade {

// For the component of this period and shape, whose nucleus lies at this offset.
bool is_bulb(NearbyOrbits& orbits, ComplexExp offset, std::uint64_t period, const ComponentShape& shape);

}  // namespace escapade
