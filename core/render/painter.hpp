// The color stage: turns escape records into sRGB pixels on the device.
#pragma once

#include "render/escapes.hpp"
#include "render/plan.hpp"
#include "render/survey.hpp"
#include "render/timeline.hpp"

namespace escapade {

class Painter {
 public:
  Painter(Device& device, const Problem& problem, const Survey& survey, const Plan& plan, Timeline& timeline);

  // Writes three bytes a pixel.
  void color(const Escapes& escapes, const cl::Buffer& colors);

 private:
  // `Look` in kernels/color.cl.
  struct Look {
    std::int64_t limit;
    std::int64_t least_count;
    float least_fraction;
    float per_step;
    float turns;
    std::uint32_t palette_size;
  };

  Device& device_;
  const Plan& plan_;
  Timeline& timeline_;
  Look look_{};
  cl::Kernel color_;
  cl::Buffer palette_;
};

}  // namespace escapade
