#include "order/scan.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <stdexcept>

namespace escapade {
namespace {

constexpr std::uint32_t quads_per_item = 4;

}  // namespace

Grouping best_grouping(const DeviceInfo& device) {
  if (device.tuning.runs_items_in_turn) return {SubGroups::LocalMemory, 1, 4};
  return {best_sub_groups(device), 256, 128};
}

ChunkedPrimitive::ChunkedPrimitive(Device& device, Grouping grouping, std::uint32_t elements_per_item)
    : device_(&device),
      shape_{grouping.sub_groups, std::clamp(grouping.group_size, 1U, device.info().max_group_size)},
      elements_per_item_(elements_per_item),
      most_chunks_(std::max(1U, grouping.groups_per_unit * device.info().compute_units)) {}

Chunks ChunkedPrimitive::split(std::uint32_t length, std::initializer_list<cl::Buffer> buffers) const {
  for (const cl::Buffer& buffer : buffers) {
    const std::size_t held = buffer.getInfo<CL_MEM_SIZE>() / sizeof(cl_uint);
    if (held < length) throw std::invalid_argument(fmt::format("a buffer of {} numbers cannot hold {}", held, length));
  }
  const std::uint64_t tiles = divide_up(length, tile());
  const auto tiles_each = static_cast<std::uint32_t>(divide_up(tiles, most_chunks_));
  const auto count = static_cast<std::uint32_t>(divide_up(tiles, tiles_each));
  return {count, tiles_each, {std::uint64_t{count} * shape_.size, shape_.size, 1, true}};
}

Scan::Scan(Device& device, Grouping grouping)
    : ChunkedPrimitive(device, grouping, 4 * quads_per_item), sums_(device.allocate(most_chunks_ * sizeof(cl_uint))) {
  const cl::Program program = build_for_groups(device, shape_, [](const GroupShape& tried) {
    return group_scan_program(tried).define("QUADS", quads_per_item).include("primitives/scan.cl");
  });
  sum_chunks_ = cl::Kernel(program, "sum_chunks");
  scan_chunks_ = cl::Kernel(program, "scan_chunks");
}

std::vector<cl::Event> Scan::run(const cl::Buffer& in, const cl::Buffer& out, std::uint32_t count) {
  if (count == 0) return {};
  const auto [chunks, tiles_each, items] = split(count, {in, out});
  cl::CommandQueue& queue = device_->queue();
  std::vector<cl::Event> events;
  // The first chunk starts from zero, so alone it needs no sums.
  if (chunks > 1) events.push_back(launch(queue, sum_chunks_, items, count, tiles_each, in, sums_));
  events.push_back(launch(queue, scan_chunks_, items, count, tiles_each, in, sums_, out));
  return events;
}

}  // namespace escapade
