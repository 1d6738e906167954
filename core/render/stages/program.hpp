// Puts together the sources of the programs that a plan runs.
#pragma once

#include "device/device_info.hpp"
#include "device/launch.hpp"
#include "device/program_source.hpp"
#include "order/group_scan.hpp"
#include "render/plan.hpp"
#include "shared/pass.h"

namespace escapade {

// Between passes an orbit keeps one 8-byte word in each array of the state. A field is some of those arrays, and
// kernels know its first one as FIELD_ and its name.
struct StateLayout {
  std::vector<std::pair<std::string_view, unsigned>> fields;

  [[nodiscard]] unsigned start_of(std::string_view name) const;
  [[nodiscard]] std::uint64_t bytes() const { return start_of("") * sizeof(cl_ulong); }
};

StateLayout state_layout(const Job& job, const Plan& plan);

// An iteration program has the kernels iterate, measure and tally, under perturbation key_survivors, and
// perhaps measure_cycles.
struct IterationProgram {
  ProgramSource source;
  StateLayout state;
  double operations_per_step = 0;
  std::uint64_t long_probe_steps = 0;
};

// A BLA's linear maps are complex numbers for a conformal formula, and else 2x2 matrices.
inline int map_parts(const Job& job) { return job.traits.conformal ? 2 : 4; }

inline bool has_series(const Job& job) { return job.traits.is_quadratic && !job.keeps_previous(); }
// A transformed period has no summary for the statistics to observe.
inline bool has_transform(const Job& job) {
  return has_series(job) && !job.formula.julia && !job.formula.start && job.statistics.accumulators() == 0;
}

// Direct orbits accumulate their statistics in passes of their own.
inline bool retraces(const Job& job, const Plan& plan) {
  return plan.method == Method::Direct && job.statistics.accumulators() > 0;
}
// A statistic's term takes about so many operations.
constexpr double operations_per_term = 20;

// A CPU packs the lanes of its vectors after every block of direct steps.
inline bool pools_orbits(const Plan& plan) { return plan.method == Method::Direct && plan.lanes > 1; }

// A warp of perturbed orbits runs each kind of move that any of them needs, so a few orbits do best in many warps.
inline bool spreads_orbits(const Plan& plan) {
  return plan.method == Method::Perturb && plan.lanes == 1 && plan.lockstep > 1;
}

// The constants are for offsets in units of 2^exponent.
InPrecision<Constants> constants_of(const Job& job, const Plan& plan, std::int64_t exponent);

// These three compare jobs whose scenes differ in continuous settings alone. Jobs that share their programs also share
// a plan. Their direct frames can be in one launch, and perturbed ones must also share a reference and its tables.
bool share_plan(const Job& one, const Job& other);
bool share_programs(const Job& one, const Job& other);
bool share_tables(const Job& one, const Job& other);

// Without `groups` the program is for the plan's group size and the device's best form of sub-groups.
IterationProgram iteration_program(const Job& job, const Plan& plan, const DeviceInfo& device,
                                   std::optional<GroupShape> groups = {});
// This program makes a reference's tables, and serves every iteration program of the formula and the precision.
ProgramSource tables_program(const Job& job, const Plan& plan);
// A shading program is a kernel file and the job's shader.
ProgramSource shading_program(std::string_view file, const Job& job, unsigned lanes);
// The other stages have a program of one kernel file and those that it includes.
ProgramSource stage_program(std::string_view file, Precision precision, unsigned lanes);

}  // namespace escapade
