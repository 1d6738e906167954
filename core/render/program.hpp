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
  Reals constants;  // `Constants` in kernels/job.cl.
  std::uint64_t farthest_scout = 0;
};

IterationProgram iteration_program(const Problem& problem, const Plan& plan, const DeviceInfo& device);
// Has the kernels of permute.cl and cost_order.cl.
ProgramSource ordering_program(Precision precision);
ProgramSource coloring_program();

}  // namespace escapade
