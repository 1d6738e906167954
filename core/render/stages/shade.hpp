// The color stage: turns escape records into sRGB pixels on the device.
#pragma once

#include <span>
#include <tuple>

#include "render/plan.hpp"
#include "render/records.hpp"
#include "render/stage_timer.hpp"

namespace escapade {

// The part of a look that may change from frame to frame.
struct Tint {
  Survey survey;
  std::uint64_t limit = 0;
  double palette_offset = 0;
};

// A look on the device, with a tint for each frame of a batch.
class DeviceLook {
 public:
  DeviceLook(Device& device, const Job& job);

  void tint(std::span<const Tint> frames);
  [[nodiscard]] std::uint32_t frames() const { return frames_; }
  [[nodiscard]] unsigned samples() const { return look_.samples; }
  [[nodiscard]] auto arguments() const { return std::tuple(looks_, palette_, quantiles_); }

 private:
  Device& device_;
  Look look_;
  Size picture_;
  double smooth_shift_;
  std::uint32_t frames_ = 0;
  cl::Buffer looks_;
  cl::Buffer palette_;
  cl::Buffer quantiles_;
};

// Where a band goes on the device. A buffer that is not wanted is null.
struct Canvas {
  cl::Buffer colors;
  cl::Buffer counts;
  cl::Buffer details;
  cl::Buffer lights;
  std::uint64_t first_pixel = 0;
};

class Painter {
 public:
  Painter(Device& device, const DeviceLook& look, const Plan& plan, StageTimer& timer);

  [[nodiscard]] unsigned samples() const { return look_.samples(); }
  // Takes a band's samples in their order, and writes the pixels with the last.
  void color(const Escapes& escapes, Band band, std::uint32_t sample, const Canvas& canvas);

 private:
  Device& device_;
  const DeviceLook& look_;
  StageTimer& timer_;
  cl::Kernel color_;
  cl::Buffer sums_;
};

}  // namespace escapade
