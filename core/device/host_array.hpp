// Allocates pinned host memory, which a device copies to and from at full speed.
#pragma once

#include <memory>
#include <span>

#include "device/device.hpp"

namespace escapade {

// Pageable memory goes through the driver's staging buffer, at a sixth of the speed, and holds up launches meanwhile.
// Pinning takes a while, so it is for memory that is used again and again.
std::shared_ptr<void> host_memory(Device& device, std::size_t bytes, bool is_pinned);

// A host array is pinned, and its values start undefined.
template <class Value>
class HostArray {
 public:
  HostArray() = default;
  HostArray(Device& device, std::size_t count)
      : memory_(host_memory(device, count * sizeof(Value), true)), count_(count) {}

  [[nodiscard]] std::span<Value> values() const { return {static_cast<Value*>(memory_.get()), count_}; }

 private:
  std::shared_ptr<void> memory_;
  std::size_t count_ = 0;
};

}  // namespace escapade
