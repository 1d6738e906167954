// Computes an exclusive prefix sum of 32-bit numbers on the device. The sort divides its work in the same way.
#pragma once

#include <cstdint>
#include <vector>

#include "device/device.hpp"
#include "device/launch.hpp"
#include "order/group_scan.hpp"

namespace escapade {

// A grouping says how a scan or a sort is launched. It never changes the result.
struct Grouping {
  SubGroups sub_groups = SubGroups::LocalMemory;
  std::uint32_t group_size = 1;       // The size is lowered to what the device allows.
  std::uint32_t groups_per_unit = 1;  // A launch has at most this many groups for each compute unit.
};

Grouping best_grouping(const DeviceInfo& device);

// Each group takes one chunk, and processes it a tile at a time.
struct Chunks {
  std::uint32_t count = 0;
  std::uint32_t tiles_each = 0;
  Items items;
};

class ChunkedPrimitive {
 public:
  [[nodiscard]] std::uint32_t group_size() const { return shape_.size; }
  // Returns how many elements a group holds at once.
  [[nodiscard]] std::uint32_t tile() const { return elements_per_item_ * shape_.size; }

 protected:
  ChunkedPrimitive(Device& device, Grouping grouping, std::uint32_t elements_per_item);
  // `length` must not be 0. No chunk is empty. Throws std::invalid_argument when a buffer holds too few 32-bit numbers.
  [[nodiscard]] Chunks split(std::uint32_t length, std::initializer_list<cl::Buffer> buffers) const;

  Device* device_;
  GroupShape shape_;
  std::uint32_t elements_per_item_;
  std::uint32_t most_chunks_;
};

class Scan : public ChunkedPrimitive {
 public:
  explicit Scan(Device& device) : Scan(device, best_grouping(device.info())) {}
  Scan(Device& device, Grouping grouping);

  // Queues out[i] = in[0] + ... + in[i - 1], modulo 2^32, on the device's queue. `out` may be `in`.
  std::vector<cl::Event> run(const cl::Buffer& in, const cl::Buffer& out, std::uint32_t count);

 private:
  cl::Buffer sums_;
  cl::Kernel sum_chunks_;
  cl::Kernel scan_chunks_;
};

}  // namespace escapade
