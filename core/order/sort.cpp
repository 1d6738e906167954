#include "order/sort.hpp"

#include <algorithm>
#include <bit>
#include <stdexcept>
#include <utility>

#include "device/buffer.hpp"
#include "shared/order.h"

namespace escapade {
namespace {

constexpr unsigned digit_bits = 8;
constexpr std::uint32_t digit_values = 1U << digit_bits;
constexpr std::uint32_t team_size = 32;
constexpr std::uint32_t pairs_per_item = 16;

// Returns an upper bound on the size of Staging in kernels/primitives/sort.cl.
std::uint64_t staging_bytes(SubGroups form, std::uint64_t group_size) {
  const std::uint64_t pairs = 2 * group_size * pairs_per_item;
  const std::uint64_t tables = (form == SubGroups::Ptx ? 1 : 2) * group_size / team_size + 2;
  const std::uint64_t scratch = 2 * group_size;
  return (pairs + tables * digit_values + scratch) * sizeof(cl_uint);
}

}  // namespace

std::uint32_t fit_sort_group(const DeviceInfo& device, Grouping grouping) {
  for (auto size = std::bit_floor(std::min(grouping.group_size, device.max_group_size)); size >= team_size; size /= 2) {
    if (staging_bytes(grouping.sub_groups, size) <= device.local_memory) return size;
  }
  return 1;
}

RadixSort::RadixSort(Device& device, Grouping grouping)
    : ChunkedPrimitive(device, grouping, pairs_per_item), scan_(device, grouping) {
  const cl::Program program = build_for_groups(device, shape_, [&](GroupShape& tried) {
    tried.size = fit_sort_group(device.info(), {tried.sub_groups, tried.size});
    return group_scan_program(tried).define("PAIRS", pairs_per_item).include("primitives/sort.cl");
  });
  count_digits_ = cl::Kernel(program, "count_digits");
  reorder_ = cl::Kernel(program, "reorder");
}

std::vector<cl::Event> RadixSort::run(const cl::Buffer& keys, const cl::Buffer& values, std::uint32_t count,
                                      unsigned key_bits, Direction direction) {
  if (key_bits > 32) throw std::invalid_argument("a key has at most 32 bits");
  if (count < 2 || key_bits == 0) return {};
  const std::size_t bytes = count * sizeof(cl_uint);
  const auto [chunks, tiles_each, items] = split(count, {keys, values});
  reserve(*device_, counts_, std::size_t{chunks} * digit_values * sizeof(cl_uint));
  const auto chunk_pairs = static_cast<cl_uint>(std::min<std::uint64_t>(std::uint64_t{tiles_each} * tile(), count));
  cl::CommandQueue& queue = device_->queue();

  std::vector<cl::Event> events;
  std::tuple from(keys, values);
  std::tuple to(reserve(*device_, spare_keys_, bytes), reserve(*device_, spare_values_, bytes));
  for (unsigned shift = 0; shift < key_bits; shift += digit_bits) {
    const cl_uint mask = (1U << std::min(digit_bits, key_bits - shift)) - 1;
    const SortPass pass{count, chunk_pairs, shift, mask, direction == Direction::Descending ? ~0U : 0U};
    events.push_back(launch(queue, count_digits_, items, pass, std::get<0>(from), counts_));
    for (cl::Event& event : scan_.run(counts_, counts_, chunks * (mask + 1))) events.push_back(std::move(event));
    events.push_back(launch(queue, reorder_, items, pass, counts_, from, to));
    std::swap(from, to);
  }
  // An odd number of passes ends in the spare buffers.
  if (divide_up(key_bits, digit_bits) % 2 == 1) {
    queue.enqueueCopyBuffer(spare_keys_, keys, 0, 0, bytes, nullptr, &events.emplace_back());
    queue.enqueueCopyBuffer(spare_values_, values, 0, 0, bytes, nullptr, &events.emplace_back());
  }
  return events;
}

}  // namespace escapade
