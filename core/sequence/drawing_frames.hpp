// The two ways to make a sequence's frames: each by itself, or from strips.
#pragma once

#include <deque>

#include "sequence/dispatch.hpp"
#include "sequence/stations.hpp"

namespace escapade {

struct Shoot {
  const Sequence& sequence;
  std::span<const std::uint32_t> frames;
  std::deque<Studio>& studios;  // One for each device.
  Stations& stations;
  Dispatch& dispatch;
  std::optional<std::uint64_t> band_pixels;  // If the execution sets them.
};

// Both return when every frame has been written, or with their failure left in the dispatch.
void iterate_frames(const Shoot& shoot);
// All devices make strips, and the first makes the frames. `folder` may be null.
void resample_frames(const Shoot& shoot, const StripFolder* folder);

}  // namespace escapade
