// Follows a few orbits on the host, to learn whether they converge, and where.
#pragma once

#include <optional>
#include <string>

#include "render/job.hpp"

namespace escapade {

// There are none where the points to which orbits converge move with c.
Attractors attractors_of(const Formula& formula, double bailout);

// Says which flags to add when the view is drawn as interior because its orbits converge.
std::optional<std::string> convergence_warning(const Job& job);

}  // namespace escapade
