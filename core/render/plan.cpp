#include "render/plan.hpp"

#include <algorithm>

#include "render/survey.hpp"

namespace escapade {
namespace {

// Kernels reach a band's 16-byte records by 32-bit offsets.
constexpr std::uint64_t most_band_pixels = 1U << 28;

// Bounds on what a pixel needs under any access: in all its buffers, and in the largest.
constexpr std::uint64_t bytes_in_all = 256;
constexpr std::uint64_t bytes_in_largest = 144;

// A step's longest chain takes about eight cycles, and four registers of orbits keep two FMA units busy that long.
std::uint32_t lanes_for(const Job& job, const Execution& execution, const DeviceInfo& device) {
  if (device.vector_bytes == 0 || execution.kernel != Kernel::Tuned) return 1;
  const std::size_t real_bytes = job.precision() == Precision::Double ? sizeof(double) : sizeof(float);
  return execution.lanes.value_or(4 * device.vector_bytes / real_bytes > 16 ? 32 : 16);
}

// Sets the load, the size of bands and the schedule.
void size_bands(Plan& plan, const Job& job, const Execution& execution, const DeviceInfo& device,
                const LaunchShape& load) {
  const Size picture = job.view.size;
  const Size probes = survey_size(job);
  const std::uint64_t largest = std::min(most_band_pixels, device.max_allocation / bytes_in_largest);
  // A given order spans the whole picture.
  const bool whole = plan.order == Order::Given;
  if (whole && picture.area() > device.max_allocation / bytes_in_largest) {
    throw RunError("a given order needs the whole picture in one band, and {} cannot hold it; lower --size",
                   device.name);
  }
  const std::uint64_t room =
      std::min(largest, whole ? picture.area() : execution.band_pixels.value_or(band_budget(device)));
  const bool may_batch = !load.strip && plan.access == Access::Computed && plan.order < Order::Sorted;
  plan.load = load;
  plan.load.frames = may_batch ? std::clamp<std::uint64_t>(room / picture.area(), 1, load.frames) : 1;
  const std::uint64_t pixels = load.strip ? load.strip->points() : picture.area() * plan.load.frames;
  plan.band_pixels =
      std::max<std::uint64_t>({std::min(room, std::max(pixels, probes.area())), picture.width, probes.width});
  const Schedule fitting = pixels > lanes_at_once(device) ? Schedule::Compact : Schedule::Static;
  plan.schedule = execution.schedule == Schedule::Auto ? fitting : execution.schedule;
}

}  // namespace

// A CPU gains nothing from larger bands, and with small ones encoding starts early. A GPU idles at each band's end.
std::uint64_t band_budget(const DeviceInfo& device) {
  const std::uint64_t wanted = device.kind == DeviceKind::Cpu || device.shares_host_memory ? 1U << 20 : 1U << 24;
  return std::min({wanted, device.memory / 4 / bytes_in_all, device.max_allocation / bytes_in_largest});
}

std::uint64_t lanes_at_once(const DeviceInfo& device) {
  return std::uint64_t{device.compute_units} * (device.kind == DeviceKind::Cpu ? 16 : 128);
}

Size tile_for(std::uint32_t lockstep) {
  if (lockstep >= 64) return {8, 8};
  return lockstep >= 32 ? Size{8, 4} : Size{4, 4};
}

std::vector<Band> Plan::bands(Size picture) const {
  auto rows = static_cast<std::uint32_t>(std::min<std::uint64_t>(band_pixels / picture.width, picture.height));
  if (rows < picture.height && rows > tile.height) rows -= rows % tile.height;
  std::vector<Band> all;
  for (std::uint32_t top = 0; top < picture.height; top += rows) {
    all.push_back({top, {picture.width, std::min(rows, picture.height - top)}});
  }
  return all;
}

void check_execution(const Job& job, const Execution& execution) {
  const Size size = job.view.size;
  if (execution.kernel == Kernel::Polar &&
      (!job.traits.is_quadratic || job.needs_derivatives() || job.method() == Method::Perturb)) {
    throw InputError(
        "--kernel polar: it iterates only z^2 + c, directly, and carries no derivative; use --kernel tuned");
  }
  if (execution.order == Order::Given && execution.permutation->size() != size.area()) {
    throw InputError("--order {}: it has {} entries, and a {}x{} picture needs {}; change it or --size",
                     shown(execution.order_file), execution.permutation->size(), size.width, size.height, size.area());
  }
}

Plan make_plan(const Job& job, const Execution& execution, const DeviceInfo& device, const LaunchShape& load) {
  const bool on_cpu = device.kind == DeviceKind::Cpu;
  check_execution(job, execution);
  if (execution.group_size > device.max_group_size) {
    throw InputError("--group-size {}: {} takes at most {}", *execution.group_size, device.name, device.max_group_size);
  }

  Plan plan;
  plan.kernel = execution.kernel;
  plan.order = execution.order == Order::Auto ? Order::Tiled : execution.order;
  plan.access = execution.access == Access::Auto ? Access::Computed : execution.access;
  plan.permutation = execution.permutation;
  if (load.strip) {
    // A strip's points are listed in tiles to begin with.
    plan.order = Order::Tiled;
    plan.access = Access::Packed;
  }
  plan.seed = execution.seed;
  plan.lanes = lanes_for(job, execution, device);
  plan.lockstep = plan.lanes * device.warp_width;
  plan.tile = execution.tile.value_or(tile_for(plan.lockstep));
  plan.iterate_group = execution.group_size.value_or(on_cpu ? 1 : std::min(128U, device.max_group_size));
  plan.stage_group = std::min(256U, device.max_group_size);
  // Cycles are looked for once a stride, so it depends on the scene alone. Each block starts at the first phase.
  plan.short_block = round_up(8, job.formula.steps.size());
  plan.stride = 8 * plan.short_block;
  plan.method = job.method();
  plan.precision = job.precision();
  plan.most_pass_steps = execution.pass_steps.value_or(1U << 30);
  size_bands(plan, job, execution, device, load);
  return plan;
}

}  // namespace escapade
