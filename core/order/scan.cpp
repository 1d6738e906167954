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

Chunks split_into_chunks(std::uint32_t length, std::uint32_t tile, std::uint32_t most_chunks) {
  const std::uint64_t tiles = divide_up(length, tile);
  const auto tiles_each = static_cast<std::uint32_t>(divide_up(tiles, most_chunks));
  return {static_cast<std::uint32_t>(divide_up(tiles, tiles_each)), tiles_each};
}

void require_length(const cl::Buffer& buffer, std::uint32_t count) {
  const std::size_t held = buffer.getInfo<CL_MEM_SIZE>() / sizeof(cl_uint);
  if (held < count) throw std::invalid_argument(fmt::format("a buffer of {} numbers cannot hold {}", held, count));
}

Scan::Scan(Device& device, Grouping grouping)
    : device_(&device),
      most_chunks_(std::max(1U, grouping.groups_per_unit * device.info().compute_units)),
      sums_(device.allocate(most_chunks_ * sizeof(cl_uint))) {
  GroupShape shape{grouping.sub_groups, std::clamp(grouping.group_size, 1U, device.info().max_group_size)};
  const cl::Program program = build_for_groups(device, shape, [](const GroupShape& tried) {
    ProgramSource source;
    add_group_scan(source, tried.sub_groups, tried.size);
    return source.define("QUADS", quads_per_item).include("primitives/scan.cl");
  });
  group_size_ = shape.size;
  sum_chunks_ = cl::Kernel(program, "sum_chunks");
  scan_chunks_ = cl::Kernel(program, "scan_chunks");
}

std::uint32_t Scan::tile() const { return 4 * quads_per_item * group_size_; }

std::vector<cl::Event> Scan::run(const cl::Buffer& in, const cl::Buffer& out, std::uint32_t count) {
  if (count == 0) return {};
  require_length(in, count);
  require_length(out, count);
  const Chunks chunks = split_into_chunks(count, tile(), most_chunks_);
  const Items items{std::uint64_t{chunks.count} * group_size_, group_size_, 1, true};
  cl::CommandQueue& queue = device_->queue();
  std::vector<cl::Event> events;
  // The first chunk starts from zero, so alone it needs no sums.
  if (chunks.count > 1) events.push_back(launch(queue, sum_chunks_, items, count, chunks.tiles_each, in, sums_));
  events.push_back(launch(queue, scan_chunks_, items, count, chunks.tiles_each, in, sums_, out));
  return events;
}

}  // namespace escapade
