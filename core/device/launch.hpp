// Sets a kernel's arguments and queues it.
#pragma once

#include <CL/opencl.hpp>
#include <bit>
#include <cstdint>
#include <optional>
#include <tuple>
#include <vector>

#include "base/size.hpp"
#include "base/time.hpp"

namespace escapade {

// A kernel's struct of `real` members, which are doubles or floats as its program was built.
struct Reals {
  bool as_doubles = true;
  std::vector<double> values;
};

// Work-items, rounded up to whole groups at the launch, for each of its frames.
struct Items {
  std::uint64_t count = 0;
  std::uint32_t group = 1;
  std::uint32_t frames = 1;  // The third dimension.
  // A kernel that was built for its group size gets just that. Any other gets smaller groups if it cannot take these.
  bool is_built_for_group = false;
};

template <class Value>
void set_argument(cl::Kernel& kernel, cl_uint& index, const Value& value) {
  kernel.setArg(index++, value);
}

inline void set_argument(cl::Kernel& kernel, cl_uint& index, const Reals& reals) {
  if (reals.as_doubles) return void(kernel.setArg(index++, reals.values.size() * sizeof(double), reals.values.data()));
  const std::vector<float> floats(reals.values.begin(), reals.values.end());
  kernel.setArg(index++, floats.size() * sizeof(float), floats.data());
}

// A tuple stands for several arguments in a row.
template <class... Values>
void set_argument(cl::Kernel& kernel, cl_uint& index, const std::tuple<Values...>& values) {
  std::apply([&](const auto&... value) { (set_argument(kernel, index, value), ...); }, values);
}

// So does an optional that has a value, by its arguments(). An empty one stands for none.
template <class Group>
void set_argument(cl::Kernel& kernel, cl_uint& index, const std::optional<Group>& group) {
  if (group) set_argument(kernel, index, group->arguments());
}

template <class... Arguments>
cl::Event launch(cl::CommandQueue& queue, cl::Kernel& kernel, Items items, const Arguments&... arguments) {
  cl_uint index = 0;
  (set_argument(kernel, index, arguments), ...);
  if (items.group > 1 && !items.is_built_for_group) {
    const std::size_t limit = kernel.getWorkGroupInfo<CL_KERNEL_WORK_GROUP_SIZE>(queue.getInfo<CL_QUEUE_DEVICE>());
    if (limit < items.group) items.group = std::bit_floor(limit);
  }
  cl::Event event;
  queue.enqueueNDRangeKernel(kernel, cl::NullRange, {round_up(items.count, items.group), 1, items.frames},
                             {items.group, 1, 1}, nullptr, &event);
  return event;
}

// A buffer that kernels only read. `values` is not empty.
template <class Value>
cl::Buffer upload(const cl::Context& context, const std::vector<Value>& values) {
  return {context, CL_MEM_READ_ONLY | CL_MEM_COPY_HOST_PTR, values.size() * sizeof(Value),
          const_cast<Value*>(values.data())};
}

// Waits for the command, and gives its time by the device's clock.
inline Milliseconds duration_of(const cl::Event& event) {
  event.wait();
  return std::chrono::nanoseconds(event.getProfilingInfo<CL_PROFILING_COMMAND_END>() -
                                  event.getProfilingInfo<CL_PROFILING_COMMAND_START>());
}

}  // namespace escapade
