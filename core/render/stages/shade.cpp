// The shade stage turns records into colors on the device.
#include <algorithm>
#include <array>
#include <cmath>

#include "color/palette.hpp"
#include "render/stages/smoothing.hpp"
#include "render/stages/stages.hpp"

namespace escapade {
namespace {

// Hard edges and long lists of keys need the finer ring.
std::uint32_t ring_size(const Palette& palette) {
  return palette.blend == Blend::Oklab && palette.keys.size() <= 512 ? 2048 : 8192;
}

std::array<float, 3> floats_of(LinearRgb color) {
  return {static_cast<float>(color.red), static_cast<float>(color.green), static_cast<float>(color.blue)};
}

cl::Buffer upload_ring(Device& device, const Palette& palette) {
  std::vector<std::array<float, 4>> ring;
  for (const LinearRgb& color : sample_ring(palette, ring_size(palette))) {
    const auto [red, green, blue] = floats_of(color);
    ring.push_back({red, green, blue, 0});
  }
  ring.push_back(ring.front());
  return upload(device, ring);
}

// Returns the palette's turns for each doubling of a count. Many deep views have no long tail of counts, and need more
// turns to show more than the first hue.
float turns_a_doubling(const std::vector<float>& rises, float spread) {
  constexpr float usual = 0.195F;
  const float median = rises[rises.size() / 2];
  const float high = rises[(rises.size() - 1) * 63 / 64];
  const float wanted = 0.72F * median / (median + 8);
  return std::max(usual, wanted / std::max(1.0F, std::log2(1 + high / spread)));
}

// Adds the frame's quantiles, counted from the first, and the attractors to `all_rises`.
ShadeParams parameters_of(const Job& job, double shift, const FrameParams& frame, std::vector<float>& all_rises) {
  const Look& look = job.scene.look;
  // When no probe escaped, any pixel that does is likely to do so late.
  std::vector<double> quantiles = frame.survey.value().quantiles;
  if (quantiles.size() < 2) quantiles = {0, static_cast<double>(frame.limit)};
  const double least = quantiles.front();
  std::vector<float> rises(quantiles.size());
  std::ranges::transform(quantiles, rises.begin(), [least](double count) { return static_cast<float>(count - least); });
  const auto first_quantile = static_cast<std::uint32_t>(all_rises.size());
  all_rises.insert(all_rises.end(), rises.begin(), rises.end());
  for (const std::complex<double> point : job.attractors.points)
    all_rises.insert(all_rises.end(), {static_cast<float>(point.real()), static_cast<float>(point.imag())});

  const float spread = std::max(rises[rises.size() / 2], 4.0F);
  const bool by_count = look.coloring == Coloring::Count;
  const bool is_linear = by_count && look.count_curve == CountCurve::Linear;
  const double offset = frame.palette_offset + (is_linear ? std::floor(least) * look.palette_scale / 1024 : 0);
  const std::array<float, 3> interior = floats_of(linear_from_hex(look.interior));
  return {.limit = static_cast<std::int64_t>(frame.limit),
          .least_count = static_cast<std::int64_t>(std::floor(least)),
          .least_fraction = by_count ? 0 : static_cast<float>(least - std::floor(least)),
          .inverse_spread = 1 / spread,
          .turns = turns_a_doubling(rises, spread),
          .scale = static_cast<float>(look.palette_scale),
          .offset = static_cast<float>(offset - std::floor(offset)),
          .relief = static_cast<float>(look.relief),
          .picture_height = static_cast<float>(frame.view.size.height),
          .interior = {interior[0], interior[1], interior[2]},
          .coloring = look.coloring.value_or(Coloring::Smooth),
          .curve = look.count_curve,
          .flat = look.flat,
          .smooth_shift = static_cast<float>(shift),
          .palette_size = ring_size(look.palette),
          .first_quantile = first_quantile,
          .quantile_count = static_cast<std::uint32_t>(rises.size()),
          .attractor_count = static_cast<std::uint32_t>(job.attractors.points.size()),
          .attractor_radius = static_cast<float>(job.attractors.radius),
          .infinity_attracts = job.traits.infinity_attracts() || job.formula.converge == 0,
          .samples = look.samples,
          .depth = look.depth,
          .dither = look.dither,
          .width = frame.view.size.width};
}

}  // namespace

void upload_looks(Workspace& work, std::span<const FrameParams> frames) {
  const Scene& scene = work.job->scene;
  // Other programs count from a seed, which is one step before the point.
  const double shift =
      smooth_shift(work.job->traits.growth, scene.iteration.bailout) - (work.job->formula.start ? 1 : 0);
  std::vector<ShadeParams> looks;
  std::vector<float> rises;
  for (const FrameParams& frame : frames) looks.push_back(parameters_of(*work.job, shift, frame, rises));
  RunBuffers& buffers = work.run_buffers;
  if (buffers.palette() == nullptr) buffers.palette = upload_ring(work.device, scene.look.palette);
  // The buffers are kept, since releasing one waits for the kernels of all queues.
  write_buffer(work.device, buffers.looks, looks);
  if (rises.empty()) rises.push_back(0);
  write_buffer(work.device, buffers.quantiles, rises);
}

Items shading_items(const DeviceInfo& device, Size rows, std::uint32_t frames) {
  return {divide_up(rows.width, device.tuning.shade_lanes) * rows.height, device.tuning.shade_group, frames};
}

void shade(Workspace& work, const Records& records, const Band& band, std::uint32_t sample, Film& film) {
  film.steps.resize(band.frames.size());
  for (std::size_t i = 0; i < film.steps.size(); ++i)
    film.steps[i] += {sample == 0 ? records.steps[i].iterations : 0, records.steps[i].taken};
  for (const Channel channel : all_channels) {
    if (sample > 0 || film.layout[channel] == 0 || records.layout[channel] == 0) continue;
    work.device.queue().enqueueCopyBuffer(records.buffers[channel], film.buffers[channel], 0, 0,
                                          film.pixels * film.layout[channel]);
  }
  if (!work.plan.workload.channels.needs_shading()) return;

  if (sample == 0) upload_looks(work, band.frames);
  const bool has_samples = work.job->scene.look.samples > 1;
  const cl::Buffer sums = has_samples ? work.reserve(work.band.sample_sums, sizeof(cl_float4)) : cl::Buffer();
  work.run(Stage::Color, work.shading_kernel("shade/color.cl", "color"),
           shading_items(work.device.info(), band.size, band.frames.size()), work.run_buffers.style(), band.top,
           band.size.height, sample, records.buffers[Channel::Count], records.buffers[Channel::Detail], sums,
           film.buffers[Channel::Color], film.buffers[Channel::LinearRgb]);
}

}  // namespace escapade
