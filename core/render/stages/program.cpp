#include "render/stages/program.hpp"

#include <algorithm>
#include <cmath>

#include "formula/emit.hpp"
#include "formula/emit_perturbed.hpp"
#include "render/stages/bla_table.hpp"
#include "render/stages/smoothing.hpp"

namespace escapade {
namespace {

ProgramSource& add_numbers(ProgramSource& source, Precision precision) {
  return source.define("DOUBLE_PRECISION", precision == Precision::Double).include("common/real.cl");
}

// Im c absorbs the error of doubling by the exponent unless it is tiny, and only these three can make it so.
bool may_double_by_exponent(const Job& job) {
  const auto plain = [](double value) { return value == 0 || std::abs(value) > 1e-100; };
  const View& view = job.view;
  return job.method() == Method::Direct && job.traits.is_quadratic && !job.formula.julia &&
         job.precision() == Precision::Double && !job.needs_derivatives() && plain(view.center.im.to_double()) &&
         plain(view.matrix.yx) && plain(view.matrix.yy);
}

// A GPU wants a loop's upkeep to vanish, while the code fits its cache. A CPU has no registers to spare, and more
// unrolling makes its compiler spill z.
unsigned unrolled_steps(const Job& job, const Plan& plan, double operations) {
  const auto phases = static_cast<unsigned>(job.formula.steps.size());
  if (operations * phases > 100) return 1;
  if (plan.lanes > 1) return std::max(2U, phases);
  return operations <= 8 ? plan.stride : plan.short_block;
}

void add_direct_iteration(IterationProgram& program, const Job& job, const Plan& plan) {
  const IterationSettings& iteration = job.scene.iteration;
  const bool known_interior =
      iteration.cycles && job.traits.is_quadratic && !job.formula.julia && iteration.bailout >= 2;
  program.source.define("KNOWN_INTERIOR", known_interior)
      .define("ESCAPE_IS_FINAL", escape_is_final(job.formula, iteration.bailout))
      .define("UNROLLED_STEPS", unrolled_steps(job, plan, program.operations_per_step))
      .include("iterate/direct/orbit.cl")
      .include("iterate/direct/cycles.cl")
      .include(fmt::format("iterate/direct/{}.cl", name_of(kernel_names, plan.kernel)));
  if (plan.kernel == Kernel::Plain) program.operations_per_step += 4;
  if (plan.kernel == Kernel::Polar) program.operations_per_step = 400;
}

void add_perturbation(IterationProgram& program, const Job& job, const Plan& plan) {
  const Perturbation& perturbation = job.perturbation.value();
  program.source.define("COLUMNS", perturbation.columns())
      .define("ENTRY_REALS", entry_reals(perturbation.columns()))
      .define("CRITICAL_POINTS", perturbation.critical_points)
      .define("CRITICAL_AT_ZERO", perturbation.critical_at_zero)
      .define("DEGREE", perturbation.degree)
      .include("iterate/perturb/floatexp.cl")
      .append("perturbed formula", emit_perturbed_step(perturbation, plan.precision).text);
  for (const char* file : {"floatexp_vector", "reference", "bla", "moves", "orbit", "cycles", "fast_path", "advance"}) {
    program.source.include(fmt::format("iterate/perturb/{}.cl", file));
  }
  // Confirming a cycle would double the registers of a small formula, and halve the speed of its steps.
  if (perturbation.columns() <= 4 && !job.needs_derivatives()) program.source.limit_registers(64);
  program.operations_per_step = 2 * program.operations_per_step + 24;
}

// The fields that a method's orbit.cl adds to the state.
unsigned own_fields(Method method, unsigned slopes, bool cycles) {
  if (method == Method::Direct) return cycles ? 2 : 0;
  return 3 + (slopes > 0 ? 1 : 0) + (cycles ? 4 : 0);
}

}  // namespace

Reals constants_of(const Job& job, std::int64_t exponent) {
  const IterationSettings& iteration = job.scene.iteration;
  const bool doubles = job.precision() == Precision::Double;
  // A subnormal scale would slow a CPU, and counts for nothing beside the center.
  const bool is_negligible = exponent < (doubles ? -1000 : -120);
  const double deep_scale = is_negligible ? 0 : std::ldexp(1, static_cast<int>(exponent));
  const double scale = job.method() == Method::Direct ? 1 : deep_scale;
  const ExactComplex julia = job.formula.julia.value_or(ExactComplex());
  return {doubles,
          {job.view.center.re.to_double(), job.view.center.im.to_double(), scale, julia.re.to_double(),
           julia.im.to_double(), iteration.bailout * iteration.bailout,
           doubles ? iteration.cycle_tolerance : std::max(iteration.cycle_tolerance, 0x1p-22),
           smoothing_for(job.traits.growth).far_squared}};
}

IterationProgram iteration_program(const Job& job, const Plan& plan, const DeviceInfo& device,
                                   std::optional<GroupShape> groups) {
  const StepCode step = emit_step(job.formula, plan.precision);
  const Smoothing smoothing = smoothing_for(job.traits.growth);
  const bool cycles = job.scene.iteration.cycles && plan.kernel != Kernel::Polar;
  const unsigned columns = job.traits.conformal ? 1 : 2;
  const unsigned slopes = job.needs_derivatives() ? columns : 0;
  const bool direct = plan.method == Method::Direct;
  IterationProgram program{.state_fields = 3 + 2 * slopes,
                           .operations_per_step = std::max(step.operations, 4.0) * (1 + 1.5 * slopes),
                           .long_probe_steps = static_cast<std::uint64_t>(0x1p29 / std::max(step.operations, 4.0))};
  if (!direct) program.work_field = program.state_fields;
  program.state_fields += own_fields(plan.method, slopes, cycles) + (plan.instrumented ? 1 : 0);
  ProgramSource& source = program.source;
  if (!groups) groups = {best_sub_groups(device), plan.iterate_group};
  add_group_scan(source, groups->sub_groups, groups->size);
  add_numbers(source, plan.precision)
      .define("STATE_FIELDS", program.state_fields)
      .define("DIMENSIONS", plan.dimensions())
      .define("INSTRUMENTED", plan.instrumented)
      .define("WARP_WIDTH", device.warp_width)
      .define("LANES", plan.lanes)
      .define("STRIDE", plan.stride)
      .define("SHORT_BLOCK", plan.short_block)
      .define("DOUBLE_BY_EXPONENT",
              device.kind == DeviceKind::Gpu && plan.kernel == Kernel::Tuned && may_double_by_exponent(job))
      .define("CYCLES", cycles)
      .define("MAY_OVERFLOW", may_overflow(job.traits.growth, job.scene.iteration.bailout, plan.precision))
      .define("JULIA", job.formula.julia.has_value())
      .define("CONFORMAL", job.traits.conformal)
      .define("DERIVATIVES", slopes)
      .append("smoothing", smoothing.code);
  for (const char* file : {"common/lanes.cl", "common/logarithm.cl", "grid/grid.cl", "grid/order.cl", "grid/access.cl",
                           "iterate/state.cl", "iterate/meter.cl", "common/escape.cl"}) {
    source.include(file);
  }
  source.append("formula", step.text).include("iterate/orbit.cl").include("iterate/contraction.cl");
  (direct ? add_direct_iteration : add_perturbation)(program, job, plan);
  source.include("common/config.cl")
      .include("iterate/iterate.cl")
      .include("iterate/far.cl")
      .include("iterate/measure.cl");
  return program;
}

ProgramSource ordering_program(Precision precision) {
  ProgramSource source;
  add_numbers(source, precision).define("LANES", 1);
  for (const char* file : {"common/lanes.cl", "grid/grid.cl", "grid/order.cl", "common/escape.cl", "iterate/state.cl",
                           "grid/strip.cl", "grid/permute.cl", "grid/cost_order.cl"})
    source.include(file);
  return source;
}

ProgramSource coloring_program(const DeviceInfo& device, bool from_strips) {
  ProgramSource source;
  add_numbers(source, Precision::Single).define("LANES", coloring_lanes(device));
  for (const char* file : {"common/lanes.cl", "common/logarithm.cl", "common/angle.cl", "common/escape.cl",
                           "shade/shade.cl", "shade/encode.cl"})
    source.include(file);
  return from_strips ? source.include("grid/strip.cl").include("shade/resample.cl") : source.include("shade/color.cl");
}

}  // namespace escapade
