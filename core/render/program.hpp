// Puts together the sources of the programs that a plan runs.
#pragma once

#include "device/device_info.hpp"
#include "device/launch.hpp"
#include "device/program_source.hpp"
#include "render/plan.hpp"

namespace escapade {

struct IterationProgram {
  ProgramSource source;  // Has the kernels iterate, measure and tally.
  unsigned state_fields = 0;
  unsigned work_field = 0;  // The one that counts the moves really made.
  double operations_per_step = 0;
  std::uint64_t farthest_scout = 0;
};

// `Constants` in kernels/job.cl, for offsets in units of 2^exponent.
Reals constants_of(const Problem& problem, std::int64_t exponent);

IterationProgram iteration_program(const Problem& problem, const Plan& plan, const DeviceInfo& device);
// Has the kernels of permute.cl and cost_order.cl.
ProgramSource ordering_program(Precision precision);
// Has the kernel resample, or else color.
ProgramSource coloring_program(bool from_strips);

}  // namespace escapade
