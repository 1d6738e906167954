#include "device/buffer.hpp"

#include "base/parallel.hpp"
#include "device/opencl_error.hpp"

namespace escapade {

std::shared_ptr<void> host_memory(Device& device, std::size_t bytes, bool is_pinned) {
  const DeviceInfo& info = device.info();
  if (is_pinned && info.tuning.pins_host_memory && bytes > 0 && bytes <= info.max_allocation) {
    try {
      const cl::Buffer buffer(device.context(), CL_MEM_READ_WRITE | CL_MEM_ALLOC_HOST_PTR, bytes);
      const cl::CommandQueue queue = device.download_queue();
      return {
          queue.enqueueMapBuffer(buffer, CL_TRUE, CL_MAP_WRITE_INVALIDATE_REGION, 0, bytes),
          [buffer, queue](void* memory) { clEnqueueUnmapMemObject(queue(), buffer(), memory, 0, nullptr, nullptr); }};
    } catch (const cl::Error&) {
      // A driver may pin less than the host has.
      if (!is_out_of_memory(std::current_exception())) throw;
    }
  }
  const std::shared_ptr<std::byte[]> memory = std::make_unique_for_overwrite<std::byte[]>(bytes);
  prefault(memory.get(), bytes);
  return memory;
}

}  // namespace escapade
