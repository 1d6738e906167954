#include "device/quirks.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <string_view>

#include "base/text.hpp"
#include "device/small_files.hpp"

namespace escapade {
namespace {

constexpr cl_uint amd_vendor_id = 0x1002;
constexpr cl_uint intel_vendor_id = 0x8086;
constexpr unsigned usual_warp_width = 32;
constexpr unsigned assumed_clock_mhz = 1000;

// Drivers pad their names with blanks, and some with zero bytes.
std::string cleaned(std::string_view text) { return std::string(trim(text.substr(0, text.find('\0')))); }

bool has_extension(const cl::Device& device, std::string_view extension) {
  const std::string extensions = cleaned(device.getInfo<CL_DEVICE_EXTENSIONS>());
  return std::ranges::count(split(extensions, ' '), extension) > 0;
}

// Returns `otherwise` when the driver refuses the query, as it does another vendor's, or answers 0.
unsigned query(const cl::Device& device, cl_device_info name, unsigned otherwise) {
  cl_uint value = 0;
  const cl_int status = clGetDeviceInfo(device(), name, sizeof value, &value, nullptr);
  return status == CL_SUCCESS && value > 0 ? value : otherwise;
}

DeviceKind kind_of(const cl::Device& device) {
  const cl_device_type type = device.getInfo<CL_DEVICE_TYPE>();
  if (type & CL_DEVICE_TYPE_CPU) return DeviceKind::Cpu;
  return type & CL_DEVICE_TYPE_GPU ? DeviceKind::Gpu : DeviceKind::Other;
}

unsigned warp_width_of(const cl::Device& device) {
  if (has_extension(device, "cl_nv_device_attribute_query")) {
    return query(device, CL_DEVICE_WARP_SIZE_NV, usual_warp_width);
  }
  if (has_extension(device, "cl_amd_device_attribute_query")) {
    return query(device, CL_DEVICE_WAVEFRONT_WIDTH_AMD, usual_warp_width);
  }
  return usual_warp_width;
}

Lanes lanes_of(const cl::Device& device, const DeviceInfo& info) {
  if (info.vector_bytes > 0) return {info.vector_bytes / 8.0, info.vector_bytes / 4.0};
  if (has_extension(device, "cl_nv_device_attribute_query")) {
    return nvidia_lanes(query(device, CL_DEVICE_COMPUTE_CAPABILITY_MAJOR_NV, 0),
                        query(device, CL_DEVICE_COMPUTE_CAPABILITY_MINOR_NV, 0));
  }
  // No query tells these vendors' compute cards from their desktop cards, so the slower kind is assumed.
  switch (device.getInfo<CL_DEVICE_VENDOR_ID>()) {
    case amd_vendor_id: return {2, 64};
    case intel_vendor_id: return {0.25, 8};
    default: return {0.25, 4};
  }
}

DeviceInfo standard_properties(const cl::Device& device) {
  return {
      .name = cleaned(device.getInfo<CL_DEVICE_NAME>()),
      .platform = cleaned(cl::Platform(device.getInfo<CL_DEVICE_PLATFORM>()).getInfo<CL_PLATFORM_NAME>()),
      .driver = cleaned(device.getInfo<CL_DRIVER_VERSION>()),
      .kind = kind_of(device),
      .compute_units = std::max(1U, device.getInfo<CL_DEVICE_MAX_COMPUTE_UNITS>()),
      .clock_mhz = device.getInfo<CL_DEVICE_MAX_CLOCK_FREQUENCY>(),
      .memory = device.getInfo<CL_DEVICE_GLOBAL_MEM_SIZE>(),
      .max_allocation = device.getInfo<CL_DEVICE_MAX_MEM_ALLOC_SIZE>(),
      .local_memory = device.getInfo<CL_DEVICE_LOCAL_MEM_SIZE>(),
      .max_group_size = static_cast<unsigned>(std::min(device.getInfo<CL_DEVICE_MAX_WORK_GROUP_SIZE>(),
                                                       device.getInfo<CL_DEVICE_MAX_WORK_ITEM_SIZES>()[0])),
      .has_double = has_extension(device, "cl_khr_fp64") && environment("ESCAPADE_HIDE_FP64") != "1",
      .can_round_correctly = (device.getInfo<CL_DEVICE_SINGLE_FP_CONFIG>() & CL_FP_CORRECTLY_ROUNDED_DIVIDE_SQRT) != 0,
      .shares_host_memory = query(device, CL_DEVICE_HOST_UNIFIED_MEMORY, CL_FALSE) == CL_TRUE,
      .has_sub_groups = has_extension(device, "cl_khr_subgroups"),
  };
}

Tuning tuning_for(const DeviceInfo& device) {
  const bool is_cpu = device.kind == DeviceKind::Cpu;
  const bool has_own_memory = !is_cpu && !device.shares_host_memory;
  // A step has a latency of about eight cycles, and four registers of orbits keep two FMA units busy that long.
  const auto orbit_lanes = [&](std::size_t real_bytes) -> std::uint32_t {
    return device.vector_bytes == 0 ? 1 : 4 * device.vector_bytes / real_bytes > 16 ? 32 : 16;
  };
  return {.double_lanes = orbit_lanes(sizeof(double)),
          .single_lanes = orbit_lanes(sizeof(float)),
          .shade_lanes = device.vector_bytes > 0 ? 16U : 1U,
          // AVX-512 has registers for twice those orbits, which also cover the tests between blocks.
          .bytes_at_once = device.vector_bytes == 64 ? 8 * device.vector_bytes : 0,
          .iterate_group = std::min(is_cpu ? 1U : 128U, device.max_group_size),
          .shade_group = std::min(is_cpu ? 16U : 256U, device.max_group_size),
          .stage_group = std::min(256U, device.max_group_size),
          // Small bands let encoding start early and cost a CPU nothing, but a GPU idles at the end of each band.
          .band_pixels = has_own_memory ? 1U << 24 : 1U << 20,
          .lanes_at_once = std::uint64_t{device.compute_units} * (is_cpu ? 16 : 128),
          .scalar_slowdown = is_cpu ? 8.0 : 1.0,
          .runs_items_in_turn = is_cpu,
          .doubles_by_exponent = device.kind == DeviceKind::Gpu,
          .pins_host_memory = has_own_memory,
          .wants_huge_pages = is_cpu};
}

}  // namespace

Lanes nvidia_lanes(unsigned major, unsigned minor) {
  switch (10 * major + minor) {
    case 60:
    case 70:
    case 80: return {32, 64};
    case 72:
    case 75: return {2, 64};
    case 90:
    case 100: return {64, 128};
    default: return {2, 128};
  }
}

std::string obstacle_to_use(const cl::Device& device) {
  const std::string version = cleaned(device.getInfo<CL_DEVICE_OPENCL_C_VERSION>());
  if (!version.starts_with("OpenCL C 1.0") && !version.starts_with("OpenCL C 1.1")) return "";
  return fmt::format("{} is passed over, since its driver has {} and the kernels need 1.2",
                     cleaned(device.getInfo<CL_DEVICE_NAME>()), version);
}

DeviceInfo inspect(const cl::Device& device) {
  DeviceInfo info = standard_properties(device);
  info.is_pocl = info.platform == "Portable Computing Language";
  // PoCL can drive NVIDIA's cards too, but only NVIDIA's own compiler takes inline PTX.
  info.has_ptx = info.platform.starts_with("NVIDIA");
  if (info.kind == DeviceKind::Gpu) info.warp_width = warp_width_of(device);
  // Mesa also runs on CPUs, but its compiler hangs on vectors wider than OpenCL's own.
  if (info.kind == DeviceKind::Cpu && (info.is_pocl || info.platform.starts_with("Intel"))) {
    info.vector_bytes = std::clamp(4 * device.getInfo<CL_DEVICE_NATIVE_VECTOR_WIDTH_FLOAT>(), 16U, 64U);
  }
  const Lanes lanes = lanes_of(device, info);
  const double cycles = 1e6 * info.compute_units * (info.clock_mhz > 0 ? info.clock_mhz : assumed_clock_mhz);
  info.double_rate = info.has_double ? cycles * lanes.doubles : 0;
  info.single_rate = cycles * lanes.singles;
  info.tuning = tuning_for(info);
  return info;
}

}  // namespace escapade
