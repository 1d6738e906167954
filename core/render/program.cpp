#include "render/program.hpp"

#include <cmath>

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

}  // namespace

IterationProgram iteration_program(const Problem& problem, const Plan& plan, const DeviceInfo& device) {
  const Iteration& iteration = problem.scene.iteration;
  const bool wide_bailout = iteration.bailout >= 2;
  ProgramSource source;
  add_numbers(source, true)
      .define("LANES", plan.lanes)
      .define("STRIDE", plan.stride)
      .define("SHORT_BLOCK", 8)
      .define("ESCAPE_IS_FINAL", wide_bailout)
      .define("DOUBLE_BY_EXPONENT",
              device.kind == DeviceKind::Gpu && plan.kernel == Kernel::Tuned && may_double_by_exponent(problem.view))
      .define("KNOWN_INTERIOR", iteration.cycles && wide_bailout);
  for (const char* file : {"config.cl", "lanes.cl", "logarithm.cl", "grid.cl", "order.cl", "access.cl", "state.cl",
                           "escape.cl", "quadratic.cl", "direct/orbit.cl"}) {
    source.include(file);
  }
  source.include(plan.kernel == Kernel::Tuned ? "direct/tuned.cl" : "direct/plain.cl");
  source.include("iterate.cl").include("measure.cl");
  return {source, 3, plan.kernel == Kernel::Tuned ? 4.0 : 8.0};
}

ProgramSource ordering_program() {
  ProgramSource source;
  return add_numbers(source, true)
      .define("LANES", 1)
      .include("lanes.cl")
      .include("grid.cl")
      .include("order.cl")
      .include("escape.cl")
      .include("permute.cl");
}

ProgramSource coloring_program() {
  ProgramSource source;
  return add_numbers(source, false).include("logarithm.cl").include("escape.cl").include("color.cl");
}

}  // namespace escapade
