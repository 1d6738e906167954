// Splits the frames of a sequence evenly by cost. Every shard finds the same split by itself.
#pragma once

#include "sequence/run.hpp"

namespace escapade {

// Gives the selection's missing frames that fall to its shard. `effort` tells the steps that a pixel takes at a whole
// depth, and is asked only when strips are reused.
std::vector<std::uint32_t> frames_of_shard(const Sequence& sequence, const FrameSelection& selection,
                                           const std::function<double(int)>& effort);

}  // namespace escapade
