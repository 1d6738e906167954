#include "render/stages/shade.hpp"

#include <algorithm>
#include <array>
#include <cmath>

#include "color/palette.hpp"
#include "device/launch.hpp"
#include "render/stages/program.hpp"
#include "render/stages/smoothing.hpp"

namespace escapade {
namespace {

// Hard edges and long lists of keys need the finer ring.
std::uint32_t ring_size(const Palette& palette) {
  return palette.blend == Blend::Oklab && palette.keys.size() <= 512 ? 2048 : 8192;
}

std::array<float, 3> floats_of(LinearRgb light) {
  return {static_cast<float>(light.red), static_cast<float>(light.green), static_cast<float>(light.blue)};
}

cl::Buffer upload_ring(Device& device, const Palette& palette) {
  std::vector<std::array<float, 4>> ring;
  for (const LinearRgb& light : sample_ring(palette, ring_size(palette))) {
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

// Adds the tint's quantiles, counted from the first, to `all_rises`.
ShadeParams parameters_of(const Look& look, Size picture, double shift, const Tint& tint,
                          std::vector<float>& all_rises) {
  // When no probe escaped, any pixel that does is likely to do so late.
  std::vector<double> quantiles = tint.survey.quantiles;
  if (quantiles.size() < 2) quantiles = {0, static_cast<double>(tint.limit)};
  const double least = quantiles.front();
  std::vector<float> rises(quantiles.size());
  std::ranges::transform(quantiles, rises.begin(), [least](double count) { return static_cast<float>(count - least); });
  all_rises.insert(all_rises.end(), rises.begin(), rises.end());

  const float spread = std::max(rises[rises.size() / 2], 4.0F);
  const bool by_count = look.coloring == Coloring::Count;
  const bool is_linear = by_count && look.count_curve == CountCurve::Linear;
  const double offset = tint.palette_offset + (is_linear ? std::floor(least) * look.palette_scale / 1024 : 0);
  const std::array<float, 3> interior = floats_of(linear_from_hex(look.interior));
  return {.limit = static_cast<std::int64_t>(tint.limit),
          .least_count = static_cast<std::int64_t>(std::floor(least)),
          .least_fraction = by_count ? 0 : static_cast<float>(least - std::floor(least)),
          .per_step = 1 / spread,
          .turns = turns_a_doubling(rises, spread),
          .scale = static_cast<float>(look.palette_scale),
          .offset = static_cast<float>(offset - std::floor(offset)),
          .relief = static_cast<float>(look.relief),
          .picture_height = static_cast<float>(picture.height),
          .interior = {interior[0], interior[1], interior[2]},
          .coloring = look.coloring,
          .curve = look.count_curve,
          .flat = look.flat,
          .smooth_shift = static_cast<float>(shift),
          .palette_size = ring_size(look.palette),
          .first_quantile = static_cast<std::uint32_t>(all_rises.size() - rises.size()),
          .quantile_count = static_cast<std::uint32_t>(rises.size()),
          .samples = look.samples,
          .depth = look.depth,
          .dither = look.dither,
          .width = picture.width};
}

}  // namespace

DeviceLook::DeviceLook(Device& device, const Job& job)
    : device_(device),
      look_(job.scene.look),
      picture_(job.view.size),
      smooth_shift_(smooth_shift(job.traits.growth, job.scene.iteration.bailout)),
      palette_(upload_ring(device, look_.palette)) {}

void DeviceLook::tint(std::span<const Tint> frames) {
  std::vector<ShadeParams> looks;
  std::vector<float> rises;
  for (const Tint& tint : frames) looks.push_back(parameters_of(look_, picture_, smooth_shift_, tint, rises));
  looks_ = upload(device_.context(), looks);
  quantiles_ = upload(device_.context(), rises);
  frames_ = frames.size();
}

Painter::Painter(Device& device, const DeviceLook& look, const Plan& plan, StageTimer& timer)
    : device_(device), look_(look), timer_(timer) {
  const Stopwatch compiling;
  color_ = cl::Kernel(device.program(coloring_program(device.info(), false)), "color");
  timer.add(Stage::Compile, compiling.elapsed());
  if (samples() > 1) sums_ = device.allocate(plan.band_pixels * sizeof(cl_float4));
}

void Painter::color(const Escapes& escapes, Band band, std::uint32_t sample, const Canvas& canvas) {
  timer_.record(Stage::Color, launch(device_.queue(), color_, coloring_items(device_.info(), band.size, look_.frames()),
                                     look_.arguments(), band.top, band.size.height, sample, escapes.counts,
                                     escapes.details, sums_, canvas.colors, canvas.lights, canvas.first_pixel));
}

}  // namespace escapade
