// The color stage: turns escape records into sRGB pixels on the device.
#pragma once

#include <array>

#include "render/escapes.hpp"
#include "render/plan.hpp"
#include "render/timeline.hpp"

namespace escapade {

class Painter {
 public:
  // The problem has been surveyed.
  Painter(Device& device, const Problem& problem, const Plan& plan, Timeline& timeline);

  // Takes a band's samples in their order, and writes the pixels with the last.
  void color(const Escapes& escapes, Band band, std::uint32_t sample, const cl::Buffer& colors);

 private:
  // `Look` in kernels/color.cl.
  struct Parameters {
    std::int64_t limit;
    std::int64_t least_count;
    float least_fraction;
    float per_step;
    float turns;
    float scale, offset;
    float relief;
    float picture_height;
    std::array<float, 3> interior;
    Coloring coloring;
    std::uint32_t palette_size;
    std::uint32_t quantile_count;
    std::uint32_t samples;
    std::uint32_t depth;
    std::uint32_t dither;
    std::uint32_t width;
  };

  Device& device_;
  const Plan& plan_;
  Timeline& timeline_;
  Parameters parameters_{};
  cl::Kernel color_;
  cl::Buffer palette_;
  cl::Buffer quantiles_;
  cl::Buffer sums_;
};

}  // namespace escapade
