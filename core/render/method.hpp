// Chooses between direct iteration and perturbation, from the scene alone.
#pragma once

#include <optional>
#include <string>

#include "render/job.hpp"

namespace escapade {

// Each function takes the job's own view, or another of the same center.

// Returns the method that the size of the pixels calls for. Throws InputError when no method can draw the view.
Method method_by_depth(const Job& job, const View& view);

// Tells whether the view's orbits call for perturbation, though its pixels are large enough for direct iteration. It is
// false where the scene or the formula leaves no such choice.
bool orbits_need_perturbation(const Job& job, const View& view);

// Warns that rounding shows in a view that can only be iterated directly.
std::optional<std::string> rounding_warning(const Job& job, const View& view);

}  // namespace escapade
