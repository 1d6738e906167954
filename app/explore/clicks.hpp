// Goes from a click in the page to a minibrot, a doubled pattern, a Julia set or an unskewed view.
#pragma once

#include "explore/viewer.hpp"

namespace escapade {

// Gives the place of the request's `kind` that lies nearest to its `x` and `y`. Throws InputError where there is none.
Scene scene_near(Viewer& viewer, const nlohmann::json& request, const Progress& progress, const Warn& warn);

}  // namespace escapade
