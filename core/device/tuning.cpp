#include "device/tuning.hpp"

#include <algorithm>

#include "device/device_info.hpp"

namespace escapade {

Tuning tuning_for(const DeviceInfo& device) {
  const bool is_cpu = device.kind == DeviceKind::Cpu;
  const bool has_own_memory = !is_cpu && !device.shares_host_memory;
  // A step's longest chain takes about eight cycles, and four registers of orbits keep two FMA units busy that long.
  const auto lanes_of = [&](std::size_t real_bytes) -> std::uint32_t {
    return device.vector_bytes == 0 ? 1 : 4 * device.vector_bytes / real_bytes > 16 ? 32 : 16;
  };
  return {.double_lanes = lanes_of(sizeof(double)),
          .single_lanes = lanes_of(sizeof(float)),
          .shade_lanes = device.vector_bytes > 0 ? 16U : 1U,
          .iterate_group = std::min(is_cpu ? 1U : 128U, device.max_group_size),
          .shade_group = std::min(is_cpu ? 16U : 256U, device.max_group_size),
          .stage_group = std::min(256U, device.max_group_size),
          // A CPU gains nothing from large bands, and with small ones encoding starts early. A GPU idles at each band's
          // end.
          .band_pixels = has_own_memory ? 1U << 24 : 1U << 20,
          .lanes_at_once = std::uint64_t{device.compute_units} * (is_cpu ? 16 : 128),
          .scalar_slowdown = is_cpu ? 8.0 : 1.0,
          .runs_items_in_turn = is_cpu,
          .doubles_by_exponent = device.kind == DeviceKind::Gpu,
          .pins_host_memory = has_own_memory,
          .wants_huge_pages = is_cpu};
}

}  // namespace escapade
