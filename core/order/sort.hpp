// Sorts 32-bit keys and values on the device with a stable radix sort.
#pragma once

#include <cstdint>
#include <vector>

#include "order/scan.hpp"

namespace escapade {

enum class Direction { Ascending, Descending };

// Returns the largest power of two, up to the grouping's size, whose tile fits the device's local memory. Work-items
// rank keys in teams of 32, so any smaller size becomes 1.
std::uint32_t fit_sort_group(const DeviceInfo& device, Grouping grouping);

class RadixSort : public ChunkedPrimitive {
 public:
  explicit RadixSort(Device& device) : RadixSort(device, best_grouping(device.info())) {}
  RadixSort(Device& device, Grouping grouping);

  // Queues a sort of the first `count` pairs on the device's queue, with the result in the same two buffers. Only a
  // key's lowest `key_bits` (0 to 32) are compared, and equal keys keep their order in either direction.
  std::vector<cl::Event> run(const cl::Buffer& keys, const cl::Buffer& values, std::uint32_t count, unsigned key_bits,
                             Direction direction);

 private:
  Scan scan_;
  cl::Kernel count_digits_;
  cl::Kernel reorder_;
  // The scratch buffers are kept from run to run.
  cl::Buffer counts_;
  cl::Buffer spare_keys_;
  cl::Buffer spare_values_;
};

}  // namespace escapade
