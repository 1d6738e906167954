// Declares what the page can ask of the server. docs/explore.md describes the calls.
#pragma once

#include "explore/server.hpp"
#include "explore/viewer.hpp"

namespace escapade {

// The page opens on the first scene, and makes its step limit automatic at the first zoom unless it `keeps_limit`. The
// viewer must outlive the calls.
Calls calls_of(Viewer& viewer, const Scene& first, bool keeps_limit);

}  // namespace escapade
