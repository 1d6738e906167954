// Reads and writes typed device buffers. Each call blocks until the host's memory may be used again.
#pragma once

#include <memory>
#include <span>

#include "device/device.hpp"

namespace escapade {

// NVIDIA's driver holds up all other threads during a blocking command, but stages any other in extra memory unless the
// host's is pinned. So a long transfer of pinned memory waits for its event instead.
enum class Wait { InCommand, ForEvent };

// The download queue runs beside the kernels, so it may be used only once they have written the buffer.
template <class Value>
cl::Event read_buffer(cl::CommandQueue& queue, const cl::Buffer& buffer, std::span<Value> values, std::size_t first = 0,
                      Wait wait = Wait::InCommand) {
  cl::Event event;
  queue.enqueueReadBuffer(buffer, wait == Wait::InCommand, first * sizeof(Value), values.size_bytes(), values.data(),
                          nullptr, &event);
  if (wait == Wait::ForEvent) event.wait();
  return event;
}

// The kernels are awaited first, since a blocking read that waited for them would hold up the other threads.
template <class Value>
std::vector<Value> read_buffer(Device& device, const cl::Buffer& buffer, std::size_t count) {
  std::vector<Value> values(count);
  device.await_queue();
  read_buffer(device.queue(), buffer, std::span(values));
  return values;
}

// Reallocates the buffer if it is smaller than `bytes`, which loses its contents.
inline const cl::Buffer& reserve(const Device& device, cl::Buffer& buffer, std::size_t bytes) {
  if (buffer() == nullptr || buffer.getInfo<CL_MEM_SIZE>() < bytes) {
    buffer = cl::Buffer();  // The old buffer is released first, since memory may be short.
    buffer = device.allocate(bytes);
  }
  return buffer;
}

// Grows the buffer if need be, and writes the values to it. `values` must not be empty.
template <class Values>
cl::Event write_buffer(Device& device, cl::Buffer& buffer, const Values& values, Wait wait = Wait::InCommand) {
  const std::span all(values);
  cl::Event event;
  device.queue().enqueueWriteBuffer(reserve(device, buffer, all.size_bytes()), wait == Wait::InCommand, 0,
                                    all.size_bytes(), all.data(), nullptr, &event);
  if (wait == Wait::ForEvent) event.wait();
  return event;
}

// Makes a buffer that kernels only read. A small one is made from the values, without waiting for the queue. A large
// one is written instead, because NVIDIA's driver keeps a copy on the host of what a buffer was made from.
template <class Values>
cl::Buffer upload(Device& device, const Values& values) {
  const std::span all(values);
  if (all.empty()) return device.allocate(0);
  if (cl::Buffer buffer; all.size_bytes() > 1U << 18) {
    write_buffer(device, buffer, all);
    return buffer;
  }
  return {device.context(), CL_MEM_READ_ONLY | CL_MEM_COPY_HOST_PTR, all.size_bytes(),
          const_cast<std::byte*>(std::as_bytes(all).data())};
}

// Pageable memory goes through the driver's staging buffer, at a sixth of the speed, and holds up launches meanwhile.
// Pinning takes a while, so it is for memory that is used again and again.
std::shared_ptr<void> host_memory(Device& device, std::size_t bytes, bool is_pinned);

// A host array grows as `reserve` does, so its values start undefined.
template <class Value>
class HostArray {
 public:
  std::span<Value> reserve(Device& device, std::size_t count, bool is_pinned = true) {
    if (values_.size() < count) {
      memory_ = host_memory(device, count * sizeof(Value), is_pinned);
      values_ = {static_cast<Value*>(memory_.get()), count};
    }
    return values_.first(count);
  }
  [[nodiscard]] std::span<Value> values() const { return values_; }

 private:
  std::shared_ptr<void> memory_;
  std::span<Value> values_;
};

}  // namespace escapade
