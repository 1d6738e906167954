// The shade stage turns records into colors on the device.
#include <algorithm>
#include <array>
#include <cmath>
#include <numbers>
#include <numeric>

#include "base/parallel.hpp"
#include "color/palette.hpp"
#include "render/palette_fit.hpp"
#include "render/stages/smoothing.hpp"
#include "render/stages/stages.hpp"
#include "shared/look.h"

namespace escapade {
namespace {

std::vector<std::array<float, 4>> rings_of(std::span<const Palette> palettes) {
  std::vector<std::vector<LinearRgb>> rings(palettes.size());
  parallel_for(rings.size(), [&](std::size_t i) { rings[i] = sample_ring(palettes[i], ring_size(palettes[i])); });
  std::vector<std::array<float, 4>> colors;
  for (std::vector<LinearRgb>& ring : rings) {
    ring.push_back(ring.front());
    for (const LinearRgb& color : ring) {
      const auto [red, green, blue] = floats_of(color);
      colors.push_back({red, green, blue, 1});
    }
  }
  return colors;
}

std::array<float, 3> direction_of(Light light) {
  const double azimuth = std::remainder(light.azimuth, 360) * std::numbers::pi / 180;
  const double elevation = light.elevation * std::numbers::pi / 180;
  return floats_of(
      {std::cos(azimuth) * std::cos(elevation), std::sin(azimuth) * std::cos(elevation), std::sin(elevation)});
}

// Adds the frame's quantiles, counted from the first, and the attractors to `all_rises`.
ShadeParams parameters_of(const Job& job, const FrameParams& frame, std::vector<float>& all_rises) {
  const Look& look = job.scene.look;
  // When no probe escaped, any pixel that does is likely to do so late.
  std::vector<double> quantiles = frame.survey.value().quantiles;
  if (quantiles.size() < 2) quantiles = {0, static_cast<double>(frame.limit)};
  const auto [least, rises, spread, turns] = fit_palette(quantiles);
  const auto flowing_turns = static_cast<float>(frame.survey->turns);
  const auto first_quantile = static_cast<std::uint32_t>(all_rises.size());
  all_rises.insert(all_rises.end(), rises.begin(), rises.end());
  for (const std::complex<double> point : job.attractors.points)
    all_rises.insert(all_rises.end(), {static_cast<float>(point.real()), static_cast<float>(point.imag())});

  // Other programs count from a seed, which is one step before the point.
  const double shift = smooth_shift(job.traits.growth, job.scene.iteration.bailout) - (job.formula.start ? 1 : 0);
  const double least_turns = std::floor(least) * look.palette_scale / 1024;
  const std::array<float, 3> interior = floats_of(linear_from_hex(look.interior.value_or(0)));
  const std::array<float, 3> light = direction_of(look.light);
  return {.limit = static_cast<std::int64_t>(frame.limit),
          .least_count = static_cast<std::int64_t>(std::floor(least)),
          .least_fraction = static_cast<float>(least - std::floor(least)),
          .inverse_spread = 1 / spread,
          .turns = flowing_turns > 0 ? flowing_turns : turns,
          .flows = flowing_turns > 0,
          .scale = static_cast<float>(look.palette_scale),
          .offset = static_cast<float>(frame.palette_offset - std::floor(frame.palette_offset)),
          .least_turns = static_cast<float>((least_turns - std::floor(least_turns)) / look.palette_scale),
          .smooth_shift = static_cast<float>(shift),
          .flat = look.flat,
          .interior = {interior[0], interior[1], interior[2]},
          .light = {light[0], light[1], light[2]},
          .highlights = static_cast<float>(look.highlights),
          .first_quantile = first_quantile,
          .quantile_count = static_cast<std::uint32_t>(rises.size()),
          .attractor_count = static_cast<std::uint32_t>(job.attractors.points.size()),
          .attractor_radius = static_cast<float>(job.attractors.radius),
          .samples = static_cast<std::uint32_t>(look.samples.value_or(1)),
          .depth = look.depth,
          .dither = look.dither,
          .width = frame.view.size.width,
          .height = frame.view.size.height};
}

// The film takes the first sample's records as they are, and any later ones row by row. `skipped` pixels lie before its
// own.
void keep_records(Workspace& work, const Records& records, const Band& band, std::uint64_t skipped,
                  std::uint32_t sample, Film& film) {
  cl::CommandQueue& queue = work.device.queue();
  for (const Channel channel : all_channels) {
    const std::size_t bytes = records.layout[channel];
    if (sample > 0 || film.layout[channel] == 0 || bytes == 0) continue;
    queue.enqueueCopyBuffer(records.buffers[channel], film.buffers[channel], skipped * bytes, 0, film.pixels * bytes);
  }
  const std::size_t row_bytes = film.layout[Channel::LaterSamples] * band.size.width;
  if (sample == 0 || row_bytes == 0) return;
  std::size_t place = row_bytes / (work.job->scene.look.samples.value() - 1) * (sample - 1);
  for (const Channel channel : shaded_channels) {
    const std::size_t bytes = records.layout[channel] * band.size.width;
    if (bytes == 0) continue;
    queue.enqueueCopyBufferRect(records.buffers[channel], film.buffers[Channel::LaterSamples],
                                {0, skipped / band.size.width, 0}, {place, 0, 0}, {bytes, band.rows(), 1}, bytes, 0,
                                row_bytes, 0);
    place += bytes;
  }
}

// The rows of the margins are other bands' own, and are counted there.
StepSum counts_in_margins(Workspace& work, const Records& records, std::uint64_t skipped, std::uint64_t own) {
  StepSum sum = 0;
  for (const auto& [first, end] : {std::pair(std::uint64_t{0}, skipped), std::pair(skipped + own, records.pixels)}) {
    std::vector<std::uint64_t> counts(end - first);
    if (!counts.empty()) read_buffer(work.device.queue(), records.buffers[Channel::Count], std::span(counts), first);
    sum = std::accumulate(counts.begin(), counts.end(), sum);
  }
  return sum;
}

}  // namespace

void upload_looks(Workspace& work, std::span<const FrameParams> frames) {
  std::vector<ShadeParams> looks;
  std::vector<float> rises;
  std::vector<float> numbers;
  std::vector<Palette> palettes;
  std::uint32_t first_color = 0;
  std::uint32_t colors = 0;
  for (const Shader* before = nullptr; const FrameParams& frame : frames) {
    const Shader& shader = work.job_of(frame).shader;
    if (before == nullptr || before->palettes != shader.palettes) {
      first_color = colors;
      palettes.insert(palettes.end(), shader.palettes.begin(), shader.palettes.end());
      for (const Palette& palette : shader.palettes) colors += ring_size(palette) + 1;
    }
    before = &shader;
    ShadeParams& look = looks.emplace_back(parameters_of(work.job_of(frame), frame, rises));
    look.first_color = first_color;
    look.first_number = numbers.size();
    numbers.insert(numbers.end(), shader.numbers.begin(), shader.numbers.end());
  }
  // The buffers are kept, since releasing one waits for the kernels of all queues.
  RunBuffers& buffers = work.run_buffers;
  write_buffer(work.device, buffers.looks, looks);
  write_buffer(work.device, buffers.quantiles, rises);
  if (!numbers.empty()) write_buffer(work.device, buffers.numbers, numbers);
  if (palettes.empty() || palettes == buffers.palettes) return;
  buffers.palettes.clear();
  write_buffer(work.device, buffers.rings, rings_of(palettes));
  buffers.palettes = std::move(palettes);
}

void convert_to_yuv(Workspace& work, const cl::Buffer& rgb, const Film& film) {
  const auto pairs = static_cast<std::uint32_t>(film.pixels / 2);
  const auto program = [&] {
    ProgramSource source;
    return source.define("DEPTH", work.job->scene.look.depth)
        .define("VIDEO_BITS", work.plan.workload.yuv_bits)
        .include("shade/yuv.cl");
  };
  work.run(Stage::Color, work.kernel("convert_to_yuv", program), {pairs, work.device.info().tuning.stage_group}, pairs,
           work.job->view.size.width / 2, rgb, film.buffers[Channel::Color]);
}

Items shading_items(const DeviceInfo& device, Size rows, std::uint32_t frames) {
  return {divide_up(rows.width, device.tuning.shade_lanes) * rows.height, device.tuning.shade_group, frames};
}

void shade(Workspace& work, const Records& records, const Band& band, std::uint32_t sample, Film& film) {
  const Band wide = work.plan.with_margins(band);
  const Pair<cl_uint> margins{band.top - wide.top, wide.top + wide.size.height - band.top - band.size.height};
  const std::uint64_t skipped = std::uint64_t{margins[0]} * band.size.width;
  film.steps.resize(band.frames.size());
  for (std::size_t i = 0; i < film.steps.size(); ++i)
    film.steps[i] += {sample == 0 ? records.steps[i].iterations : 0, records.steps[i].taken, band.size.area()};
  if (sample == 0) film.steps.front().iterations -= counts_in_margins(work, records, skipped, film.pixels);
  keep_records(work, records, band, skipped, sample, film);
  if (!work.plan.workload.channels.needs_shading()) return;

  if (sample == 0) upload_looks(work, band.frames);
  const std::optional<std::uint64_t> samples = work.job->scene.look.samples;
  const cl::Buffer sums = samples != 1 ? work.reserve(work.band.sample_sums, sizeof(cl_float4)) : cl::Buffer();
  const auto run = [&](std::string_view file, const Band& rows, const auto&... arguments) {
    work.run(Stage::Color, work.shading_kernel(file, "color"),
             shading_items(work.device.info(), rows.size, rows.frames.size()), work.run_buffers.style(),
             shaded_buffers(records.buffers), rows.top, rows.size.height, arguments...);
  };
  if (samples)
    return run("shade/color.cl", band, margins, sample, sums, film.buffers[Channel::Color],
               film.buffers[Channel::LinearRgb]);
  // Refining starts from the linear colors of the margins too.
  run("shade/refine.cl", wide, Pair<cl_uint>(), sample, cl::Buffer(), cl::Buffer(), sums);
}

}  // namespace escapade
