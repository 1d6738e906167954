// The two ways to make a sequence's frames: each by itself, or from strips.
#pragma once

#include "sequence/shoot.hpp"

namespace escapade {

// Both return when every frame has been written, or with their failure left in the dispatch.
void iterate_frames(const Shoot& shoot);
// All devices make strips, and the first makes the frames. `folder` may be null.
void resample_frames(const Shoot& shoot, const StripCache* folder);

}  // namespace escapade
