#include "device/opencl_error.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <string_view>

namespace escapade {
namespace {

struct ErrorCode {
  cl_int code;
  std::string_view name;
  std::string_view advice;
};

constexpr std::string_view driver_advice = "install or update the device's OpenCL driver, or try another --device";
constexpr std::string_view busy_advice = "another program may hold the device; wait for it, or try another --device";
constexpr std::string_view memory_advice =
    "memory may be short; close other programs, lower --size, or try another --device";
constexpr std::string_view lost_advice = "the device stopped during earlier work; run again, or try another --device";

constexpr auto error_codes = std::to_array<ErrorCode>({
    {CL_DEVICE_NOT_FOUND, "CL_DEVICE_NOT_FOUND", driver_advice},
    {CL_DEVICE_NOT_AVAILABLE, "CL_DEVICE_NOT_AVAILABLE", busy_advice},
    {CL_COMPILER_NOT_AVAILABLE, "CL_COMPILER_NOT_AVAILABLE", driver_advice},
    {CL_MEM_OBJECT_ALLOCATION_FAILURE, "CL_MEM_OBJECT_ALLOCATION_FAILURE", memory_advice},
    {CL_OUT_OF_RESOURCES, "CL_OUT_OF_RESOURCES", memory_advice},
    {CL_OUT_OF_HOST_MEMORY, "CL_OUT_OF_HOST_MEMORY", memory_advice},
    {CL_PROFILING_INFO_NOT_AVAILABLE, "CL_PROFILING_INFO_NOT_AVAILABLE"},
    {CL_MEM_COPY_OVERLAP, "CL_MEM_COPY_OVERLAP"},
    {CL_BUILD_PROGRAM_FAILURE, "CL_BUILD_PROGRAM_FAILURE", driver_advice},
    {CL_MAP_FAILURE, "CL_MAP_FAILURE", memory_advice},
    {CL_MISALIGNED_SUB_BUFFER_OFFSET, "CL_MISALIGNED_SUB_BUFFER_OFFSET"},
    {CL_EXEC_STATUS_ERROR_FOR_EVENTS_IN_WAIT_LIST, "CL_EXEC_STATUS_ERROR_FOR_EVENTS_IN_WAIT_LIST", lost_advice},
    {CL_INVALID_VALUE, "CL_INVALID_VALUE"},
    {CL_INVALID_PLATFORM, "CL_INVALID_PLATFORM"},
    {CL_INVALID_DEVICE, "CL_INVALID_DEVICE", busy_advice},
    {CL_INVALID_CONTEXT, "CL_INVALID_CONTEXT"},
    {CL_INVALID_QUEUE_PROPERTIES, "CL_INVALID_QUEUE_PROPERTIES"},
    {CL_INVALID_COMMAND_QUEUE, "CL_INVALID_COMMAND_QUEUE", lost_advice},
    {CL_INVALID_HOST_PTR, "CL_INVALID_HOST_PTR"},
    {CL_INVALID_MEM_OBJECT, "CL_INVALID_MEM_OBJECT"},
    {CL_INVALID_BINARY, "CL_INVALID_BINARY"},
    {CL_INVALID_BUILD_OPTIONS, "CL_INVALID_BUILD_OPTIONS", driver_advice},
    {CL_INVALID_PROGRAM, "CL_INVALID_PROGRAM"},
    {CL_INVALID_PROGRAM_EXECUTABLE, "CL_INVALID_PROGRAM_EXECUTABLE"},
    {CL_INVALID_KERNEL_NAME, "CL_INVALID_KERNEL_NAME"},
    {CL_INVALID_KERNEL, "CL_INVALID_KERNEL"},
    {CL_INVALID_ARG_INDEX, "CL_INVALID_ARG_INDEX"},
    {CL_INVALID_ARG_VALUE, "CL_INVALID_ARG_VALUE"},
    {CL_INVALID_ARG_SIZE, "CL_INVALID_ARG_SIZE"},
    {CL_INVALID_KERNEL_ARGS, "CL_INVALID_KERNEL_ARGS"},
    {CL_INVALID_WORK_DIMENSION, "CL_INVALID_WORK_DIMENSION"},
    {CL_INVALID_WORK_GROUP_SIZE, "CL_INVALID_WORK_GROUP_SIZE"},
    {CL_INVALID_WORK_ITEM_SIZE, "CL_INVALID_WORK_ITEM_SIZE"},
    {CL_INVALID_GLOBAL_OFFSET, "CL_INVALID_GLOBAL_OFFSET"},
    {CL_INVALID_EVENT_WAIT_LIST, "CL_INVALID_EVENT_WAIT_LIST"},
    {CL_INVALID_EVENT, "CL_INVALID_EVENT"},
    {CL_INVALID_OPERATION, "CL_INVALID_OPERATION"},
    {CL_INVALID_BUFFER_SIZE, "CL_INVALID_BUFFER_SIZE", memory_advice},
    {CL_INVALID_GLOBAL_WORK_SIZE, "CL_INVALID_GLOBAL_WORK_SIZE"},
    {CL_PLATFORM_NOT_FOUND_KHR, "CL_PLATFORM_NOT_FOUND_KHR", driver_advice},
});

std::string describe_call(const cl::Error& error) {
  for (const auto& [code, name, advice] : error_codes) {
    if (code != error.err()) continue;
    return fmt::format("{} failed with {}{}{}", error.what(), name, advice.empty() ? "" : ": ", advice);
  }
  // Vendors have codes of their own for a device that has crashed.
  return fmt::format("{} failed with OpenCL error {}: run again, or try another --device", error.what(), error.err());
}

}  // namespace

std::string describe(const std::exception& failure) {
  if (const auto* const error = dynamic_cast<const cl::Error*>(&failure)) return describe_call(*error);
  if (dynamic_cast<const std::bad_alloc*>(&failure) != nullptr)
    return "out of memory; try a smaller --size, or a lower --band-pixels";
  return failure.what();
}

bool is_out_of_memory(const std::exception_ptr& failure) {
  try {
    std::rethrow_exception(failure);
  } catch (const cl::Error& error) {
    const auto known = std::ranges::find(error_codes, error.err(), &ErrorCode::code);
    return known != error_codes.end() && known->advice == memory_advice;
  } catch (...) {
    return false;
  }
}

}  // namespace escapade
