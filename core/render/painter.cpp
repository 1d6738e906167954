#include "render/painter.hpp"

#include <algorithm>
#include <cmath>

#include "color/palette.hpp"
#include "device/launch.hpp"
#include "render/program.hpp"

namespace escapade {
namespace {

constexpr std::uint32_t ring_size = 2048;

std::array<float, 3> floats_of(Light light) {
  return {static_cast<float>(light.red), static_cast<float>(light.green), static_cast<float>(light.blue)};
}

cl::Buffer upload_ring(Device& device, const Palette& palette) {
  std::vector<std::array<float, 4>> ring;
  for (const Light& light : sample_ring(palette, ring_size)) {
    const auto [red, green, blue] = floats_of(light);
    ring.push_back({red, green, blue, 0});
  }
  ring.push_back(ring.front());
  return upload(device.context(), ring);
}

// Where counts have a long tail, the usual pace takes the tail well into the palette. Many deep views have none, and
// need a quicker pace to show more than the first hue.
float turns_a_doubling(const std::vector<float>& rises, float spread) {
  constexpr float usual = 0.195F;
  const float median = rises[rises.size() / 2];
  const float high = rises[(rises.size() - 1) * 63 / 64];
  const float wanted = 0.72F * median / (median + 8);
  return std::max(usual, wanted / std::max(1.0F, std::log2(1 + high / spread)));
}

}  // namespace

Painter::Painter(Device& device, const Problem& problem, const Plan& plan, Timeline& timeline)
    : device_(device), plan_(plan), timeline_(timeline), palette_(upload_ring(device, problem.scene.look.palette)) {
  const Stopwatch compiling;
  color_ = cl::Kernel(device.program(coloring_program()), "color");
  timeline.add(Stage::Compile, compiling.elapsed());

  // When no probe escaped, any pixel that does is likely to do so late.
  std::vector<double> quantiles = problem.scene.survey.value().quantiles;
  if (quantiles.size() < 2) quantiles = {0, static_cast<double>(problem.limit())};
  const double least = quantiles.front();
  std::vector<float> rises(quantiles.size());
  std::ranges::transform(quantiles, rises.begin(), [least](double count) { return static_cast<float>(count - least); });
  quantiles_ = upload(device.context(), rises);

  const float spread = std::max(rises[rises.size() / 2], 4.0F);
  const Look& look = problem.scene.look;
  parameters_ = {.limit = static_cast<std::int64_t>(problem.limit()),
                 .least_count = static_cast<std::int64_t>(std::floor(least)),
                 .least_fraction = static_cast<float>(least - std::floor(least)),
                 .per_step = 1 / spread,
                 .turns = turns_a_doubling(rises, spread),
                 .scale = static_cast<float>(look.palette_scale),
                 .offset = static_cast<float>(look.palette_offset - std::floor(look.palette_offset)),
                 .relief = static_cast<float>(look.relief),
                 .picture_height = static_cast<float>(problem.view.size.height),
                 .interior = floats_of(light_from_srgb(look.interior)),
                 .coloring = look.coloring,
                 .palette_size = ring_size,
                 .quantile_count = static_cast<std::uint32_t>(rises.size()),
                 .samples = look.samples,
                 .depth = look.depth,
                 .dither = look.dither,
                 .width = problem.view.size.width};
  if (look.samples > 1) sums_ = device.allocate(plan.band_pixels * sizeof(cl_float4));
}

void Painter::color(const Escapes& escapes, Band band, std::uint32_t sample, const cl::Buffer& colors) {
  timeline_.record(Stage::Color,
                   launch(device_.queue(), color_, {escapes.count, plan_.stage_group}, parameters_, palette_,
                          quantiles_, band.top, escapes.count, sample, escapes.counts, escapes.details, sums_, colors));
}

}  // namespace escapade
