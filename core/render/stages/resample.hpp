// The color stage of frames that are made from strips.
#pragma once

#include <array>

#include "render/stages/shade.hpp"

namespace escapade {

// Strips are numbered by depth: strip k is laid over a view that is 2^k times as wide as that of strip 0.
class Resampler {
 public:
  Resampler(Device& device, const DeviceLook& look, const StripShape& shape, Size frame, StageTimer& timer);

  // Takes the place of a strip that cannot be in view together with this one.
  void hold(int strip, std::span<const std::int64_t> counts, std::span<const RecordDetail> details);
  // Colors that frame of the look's batch, and of `colors`. The strips from ceil(depth) down are held. `turn` is the
  // angle by which its grid is turned against theirs, in radians.
  void resample(std::uint32_t frame, double depth, double turn, const cl::Buffer& colors);

 private:
  Escapes& place_of(int strip);

  Device& device_;
  const DeviceLook& look_;
  const StripShape& shape_;
  Size frame_;
  StageTimer& timer_;
  cl::Kernel light_;
  cl::Kernel resample_;
  cl::Buffer lights_;
  cl::Buffer levels_;
  std::array<Escapes, strips_in_view> strips_;
};

}  // namespace escapade
