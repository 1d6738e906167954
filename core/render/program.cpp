#include "render/program.hpp"

#include <cmath>

#include "order/group_scan.hpp"

namespace escapade {
namespace {

ProgramSource& add_numbers(ProgramSource& source, bool doubles) {
  return source.define("DOUBLE_PRECISION", doubles).include("real.cl");
}

// Im c absorbs the error of doubling by the exponent unless it is tiny, and only these three can make it so.
bool may_double_by_exponent(const View& view) {
  const auto plain = [](double value) { return value == 0 || std::abs(value) > 1e-100; };
  return plain(view.center.im.to_double()) && plain(view.matrix.yx) && plain(view.matrix.yy);
}

struct KernelKind {
  const char* file;
  double operations_per_step;
};

KernelKind kind_of(Kernel kernel) {
  if (kernel == Kernel::Polar) return {"direct/polar.cl", 400};
  return kernel == Kernel::Tuned ? KernelKind{"direct/tuned.cl", 4} : KernelKind{"direct/plain.cl", 8};
}

}  // namespace

IterationProgram iteration_program(const Problem& problem, const Plan& plan, const DeviceInfo& device) {
  const Iteration& iteration = problem.scene.iteration;
  const bool wide_bailout = iteration.bailout >= 2;
  const unsigned fields = plan.instrumented ? 4 : 3;
  const KernelKind kind = kind_of(plan.kernel);
  ProgramSource source;
  add_group_scan(source, best_sub_groups(device), plan.iterate_group);
  add_numbers(source, true)
      .define("STATE_FIELDS", fields)
      .define("INSTRUMENTED", plan.instrumented)
      .define("WARP_WIDTH", device.warp_width)
      .define("LANES", plan.lanes)
      .define("STRIDE", plan.stride)
      .define("SHORT_BLOCK", 8)
      .define("ESCAPE_IS_FINAL", wide_bailout)
      .define("DOUBLE_BY_EXPONENT",
              device.kind == DeviceKind::Gpu && plan.kernel == Kernel::Tuned && may_double_by_exponent(problem.view))
      .define("KNOWN_INTERIOR", iteration.cycles && wide_bailout);
  for (const char* file : {"config.cl", "lanes.cl", "logarithm.cl", "grid.cl", "order.cl", "access.cl", "state.cl",
                           "meter.cl", "escape.cl", "quadratic.cl", "direct/orbit.cl"}) {
    source.include(file);
  }
  source.include(kind.file).include("iterate.cl").include("measure.cl");
  return {source, fields, kind.operations_per_step};
}

ProgramSource ordering_program() {
  ProgramSource source;
  return add_numbers(source, true)
      .define("LANES", 1)
      .include("lanes.cl")
      .include("grid.cl")
      .include("order.cl")
      .include("escape.cl")
      .include("state.cl")
      .include("permute.cl")
      .include("cost_order.cl");
}

ProgramSource coloring_program() {
  ProgramSource source;
  return add_numbers(source, false).include("logarithm.cl").include("escape.cl").include("color.cl");
}

}  // namespace escapade
