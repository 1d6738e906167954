// Puts together the sources of the programs that a plan runs.
#pragma once

#include "device/device_info.hpp"
#include "device/launch.hpp"
#include "device/program_source.hpp"
#include "order/group_scan.hpp"
#include "render/plan.hpp"

namespace escapade {

struct IterationProgram {
  ProgramSource source;  // Has the kernels iterate, measure and tally.
  unsigned state_fields = 0;
  unsigned work_field = 0;  // The one that counts the moves really made.
  double operations_per_step = 0;
  std::uint64_t long_probe_steps = 0;
};

// `Constants` in kernels/iterate/orbit.cl, for offsets in units of 2^exponent.
Reals constants_of(const Job& job, std::int64_t exponent);

// Without `groups` the program is for the plan's group size and the device's best form of sub-groups.
IterationProgram iteration_program(const Job& job, const Plan& plan, const DeviceInfo& device,
                                   std::optional<GroupShape> groups = {});
// Has the kernels of permute.cl and cost_order.cl.
ProgramSource ordering_program(Precision precision);
// Has the kernels of resample.cl, or else of color.cl.
ProgramSource coloring_program(const DeviceInfo& device, bool from_strips);

// The pixels that a work-item colors, and the work-items for so many rows.
inline std::uint32_t coloring_lanes(const DeviceInfo& device) { return device.vector_bytes > 0 ? 16 : 1; }
inline Items coloring_items(const DeviceInfo& device, Size rows, std::uint32_t frames = 1) {
  const std::uint32_t group = std::min(device.kind == DeviceKind::Cpu ? 16U : 256U, device.max_group_size);
  return {divide_up(rows.width, coloring_lanes(device)) * rows.height, group, frames};
}

}  // namespace escapade
