// Finds a critical point of a step, as a function of c, from which orbits can start.
#pragma once

#include <cstdint>
#include <optional>

#include "formula/tree.hpp"

namespace escapade {

// Gives a point q, correct to `bits`, at which the step's derivative vanishes, and that the step moves. Some small
// power of q must be of the form a + b·c. If the step has parameters, a and b are two more, from this number on.
std::optional<Tree> critical_start(const Tree& step, unsigned first_parameter, std::int64_t bits);

}  // namespace escapade
