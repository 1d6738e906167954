#include "render/plan.hpp"

#include <algorithm>

#include "image/exr_row.hpp"
#include "render/stages/program.hpp"
#include "render/survey.hpp"

namespace escapade {
namespace {

// Kernels reach a band's 16-byte records by 32-bit offsets.
constexpr std::uint64_t most_band_pixels = 1U << 28;
// Perturbed orbits part at BLAs and rebases, and then a wider vector has more idle lanes and longer gathers.
constexpr std::uint32_t most_perturbed_lanes = 16;

// A band has room for a pixel's samples of one round, and for their neighbors.
constexpr std::uint64_t least_refined_band = 256;

// Whole records include distances, whatever the look.
bool needs_derivatives(const Job& job, const Channels& channels) {
  return job.shader.needs_derivatives || channels[Channel::EscapeAngle];
}

// Sets the frames and the pixels of a band, and the schedule.
void size_bands(Plan& plan, const Job& job, const Execution& execution, const DeviceInfo& device) {
  // Besides its state, a pixel has two offsets, a sum of samples and three indices. Its channels lie in two films at
  // most, and in the records before and after they are unpermuted.
  const std::uint64_t state_bytes = state_layout(job, plan).bytes();
  std::uint64_t bytes = state_bytes + 3 * sizeof(cl_double2) + 3 * sizeof(cl_uint);
  const bool is_refined = refines(job, plan.workload.channels);
  if (is_refined) bytes += sizeof(cl_float4) + 4 * sizeof(cl_uint);
  const RecordLayout film = film_layout(job, plan.workload);
  if (plan.workload.yuv_bits > 0) bytes += layout_of(job, only_colors)[Channel::Color];
  const RecordLayout records = layout_of(job, record_channels(plan.workload.channels));
  for (const Channel channel : all_channels) bytes += 2 * (film[channel] + records[channel]);
  const std::uint64_t largest = std::min(
      most_band_pixels, device.max_allocation / std::max(state_bytes + sizeof(cl_ulong), film[Channel::LaterSamples]));
  const std::uint64_t usual = plan.workload.wants_one_band
                                  ? device.memory / 2 / bytes
                                  : std::min(device.tuning.band_pixels, device.memory / 4 / bytes);

  const Size picture = job.view.size;
  const Size probes = survey_size(job);
  const bool whole = plan.order == Order::Given;
  if (whole && picture.area() > largest) {
    throw RunError("a given order needs the whole picture in one band, and {} cannot hold it; lower --size",
                   device.name);
  }
  const std::uint64_t room = std::min(largest, whole ? picture.area() : execution.band_pixels.value_or(usual));
  Workload& workload = plan.workload;
  const bool may_batch =
      !workload.strip && plan.access == Access::Computed && plan.order < Order::Sorted && !is_refined;
  workload.frames = may_batch ? std::clamp<std::uint64_t>(room / picture.area(), 1, workload.frames) : 1;
  const std::uint64_t pixels = workload.strip ? workload.strip->points() : picture.area() * workload.frames;
  const std::uint64_t least = std::uint64_t{picture.width} * std::min(picture.height, 1 + 2 * plan.margin);
  plan.band_pixels = std::max<std::uint64_t>(
      {std::min(room, std::max(pixels, probes.area())), least, probes.width, is_refined ? least_refined_band : 0});
  plan.band_bytes = plan.band_pixels * bytes;
  const Schedule fitting = pixels > device.tuning.lanes_at_once ? Schedule::Compact : Schedule::Static;
  plan.schedule = execution.schedule == Schedule::Auto ? fitting : execution.schedule;
}

}  // namespace

RecordLayout layout_of(const Job& job, const Channels& channels) {
  RecordLayout layout;
  Rows().for_each([&](Channel channel, auto values) { layout[channel] = channels[channel] ? sizeof values[0] : 0; });
  const Look& look = job.scene.look;
  layout[Channel::Color] *= (look.is_transparent() ? 4 : 3) * look.depth / 8;
  layout[Channel::Statistics] *= job.statistics.size();
  layout[Channel::LaterSamples] *= (look.samples.value_or(1) - 1) * (sizeof(std::int64_t) + sizeof(RecordDetail) +
                                                                     job.statistics.size() * sizeof(float));
  return layout;
}

RecordLayout film_layout(const Job& job, const Workload& workload) {
  RecordLayout layout = layout_of(job, workload.channels);
  if (workload.yuv_bits > 0) layout[Channel::Color] = 2 * divide_up(workload.yuv_bits, 8);
  return layout;
}

Size tile_for(std::uint32_t lockstep) {
  if (lockstep >= 64) return {8, 8};
  return lockstep >= 32 ? Size{8, 4} : Size{4, 4};
}

void Plan::set_method(Method next) {
  const std::uint32_t warp_width = lockstep / lanes;
  method = next;
  lanes = method == Method::Direct ? direct_lanes : perturbed_lanes;
  lockstep = lanes * warp_width;
}

std::uint32_t Plan::band_height(Size picture) const {
  if (band_pixels >= picture.area()) return picture.height;
  const auto rows = std::max(static_cast<std::uint32_t>(band_pixels / picture.width), 1 + 2 * margin) - 2 * margin;
  return rows > tile.height ? rows - rows % tile.height : rows;
}

Band Plan::with_margins(Band band) const {
  const std::uint32_t end = std::min(band.top + band.size.height + margin, band.frames.front().view.size.height);
  band.top -= std::min(band.top, margin);
  band.size.height = end - band.top;
  return band;
}

Band Plan::band_at(std::span<const FrameParams> frames, std::uint64_t row) const {
  const Size picture = frames.front().view.size;
  const auto top = static_cast<std::uint32_t>(row % picture.height);
  frames = frames.subspan(row / picture.height);
  return {frames.first(std::min<std::size_t>(workload.frames, frames.size())),
          top,
          {picture.width, std::min(band_height(picture), picture.height - top)},
          row};
}

std::vector<Band> Plan::bands(const FrameParams& frame) const {
  std::vector<Band> all;
  for (std::uint32_t top = 0; top < frame.view.size.height; top += all.back().size.height)
    all.push_back(band_at({&frame, 1}, top));
  return all;
}

void check_execution(const Job& job, const Execution& execution, const Channels& channels) {
  const Size size = job.view.size;
  if (execution.kernel == Kernel::Polar &&
      (!job.traits.is_quadratic || job.keeps_previous() || needs_derivatives(job, channels) ||
       job.method() == Method::Perturb || job.statistics.size() > 0)) {
    throw InputError(
        "--kernel polar: it iterates only z^2 + c, directly, with no derivative, no statistic and no --converge; use "
        "--kernel tuned");
  }
  if (execution.keeps_samples && channels[Channel::LinearRgb] &&
      job.scene.look.samples.value_or(most_samples) > most_kept_samples)
    throw InputError(
        "--keep-samples on: an EXR keeps up to {0} samples, as many for each pixel; give --samples from 1 to {0}",
        most_kept_samples);
  if (execution.order == Order::Given && execution.permutation->size() != size.area()) {
    throw InputError("--order {}: it has {} entries, and a {}x{} picture needs {}; change it or --size",
                     shown(execution.order_file), execution.permutation->size(), size.width, size.height, size.area());
  }
}

Plan make_plan(const Job& job, const Execution& execution, const DeviceInfo& device, const Workload& workload) {
  check_execution(job, execution, workload.channels);
  if (execution.group_size > device.max_group_size) {
    throw InputError("--group-size {}: {} takes at most {}", *execution.group_size, device.name, device.max_group_size);
  }

  Plan plan{workload};
  plan.kernel = execution.kernel;
  plan.order = execution.order == Order::Auto ? Order::Tiled : execution.order;
  plan.access = execution.access == Access::Auto ? Access::Computed : execution.access;
  plan.permutation = execution.permutation;
  if (workload.strip) {
    // A strip's points are listed in tiles to begin with.
    plan.order = Order::Tiled;
    plan.access = Access::Packed;
  }
  plan.seed = execution.seed;
  const std::uint32_t lanes =
      job.precision() == Precision::Double ? device.tuning.double_lanes : device.tuning.single_lanes;
  if (lanes > 1 && plan.kernel == Kernel::Tuned) {
    plan.direct_lanes = execution.lanes.value_or(lanes);
    plan.perturbed_lanes = execution.lanes.value_or(std::min(lanes, most_perturbed_lanes));
  }
  plan.lockstep = device.warp_width;
  plan.set_method(job.method());
  plan.tile = execution.tile.value_or(tile_for(plan.lockstep));
  plan.iterate_group = execution.group_size.value_or(device.tuning.iterate_group);
  // Cycles are looked for once a stride, so it depends on the scene alone. Each block starts at the first phase.
  plan.short_block = round_up(8, job.formula.steps.size());
  plan.stride = 8 * plan.short_block;
  plan.precision = job.precision();
  plan.finds_cycles = workload.cycles.value_or(job.scene.iteration.cycles) && plan.kernel != Kernel::Polar;
  plan.derivatives = !needs_derivatives(job, workload.channels) ? 0 : job.traits.conformal ? 1 : 2;
  plan.most_pass_steps = execution.pass_steps.value_or(1U << 30);
  if (workload.channels.needs_shading())
    plan.margin = (job.shader.needs_neighbors ? 1 : 0) + (refines(job, workload.channels) ? 2 : 0);
  size_bands(plan, job, execution, device);
  return plan;
}

}  // namespace escapade
