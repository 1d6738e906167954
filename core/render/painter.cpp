#include "render/painter.hpp"

#include <algorithm>
#include <cmath>

#include "color/palette.hpp"
#include "device/launch.hpp"
#include "render/program.hpp"

namespace escapade {
namespace {

constexpr std::uint32_t ring_size = 1024;

cl::Buffer upload_ring(Device& device, const Palette& palette) {
  std::vector<std::array<float, 4>> ring;
  for (const Light& light : sample_ring(palette, ring_size)) {
    ring.push_back({static_cast<float>(light.red), static_cast<float>(light.green), static_cast<float>(light.blue), 0});
  }
  ring.push_back(ring.front());
  return {device.context(), CL_MEM_READ_ONLY | CL_MEM_COPY_HOST_PTR, ring.size() * sizeof ring[0], ring.data()};
}

}  // namespace

Painter::Painter(Device& device, const Problem& problem, const Survey& survey, const Plan& plan, Timeline& timeline)
    : device_(device), plan_(plan), timeline_(timeline), palette_(upload_ring(device, default_palette())) {
  const Stopwatch compiling;
  color_ = cl::Kernel(device.program(coloring_program()), "color");
  timeline.add(Stage::Compile, compiling.elapsed());

  const std::vector<double>& quantiles = survey.quantiles;
  const double least = quantiles.empty() ? 0 : quantiles.front();
  const double spread = quantiles.empty() ? 0 : quantiles[quantiles.size() / 2] - least;
  look_ = {static_cast<std::int64_t>(problem.limit()),
           static_cast<std::int64_t>(std::floor(least)),
           static_cast<float>(least - std::floor(least)),
           static_cast<float>(1 / std::max(spread, 4.0)),
           0.17F,
           ring_size};
}

void Painter::color(const Escapes& escapes, const cl::Buffer& colors) {
  timeline_.record(Stage::Color, launch(device_.queue(), color_, {escapes.count, plan_.stage_group}, look_, palette_,
                                        escapes.count, escapes.counts, escapes.details, colors));
}

}  // namespace escapade
