#include "render/stages/program.hpp"

#include <algorithm>
#include <cmath>
#include <numbers>

#include "formula/emit.hpp"
#include "render/stages/smoothing.hpp"

namespace escapade {
namespace {

ProgramSource& add_numbers(ProgramSource& source, Precision precision) {
  return source.define("DOUBLE_PRECISION", precision == Precision::Double).include("common/real.cl");
}

ProgramSource& add_traits(ProgramSource& source, const Job& job) {
  return source.define("JULIA", job.formula.julia.has_value())
      .define("HAS_START", job.formula.start.has_value())
      .define("USES_PREVIOUS", job.traits.uses_previous)
      .define("CONVERGES", job.formula.converge > 0)
      .define("CONFORMAL", job.traits.conformal)
      .define("MAP_PARTS", map_parts(job))
      .define("STATISTIC_SET", job.statistics.bits)
      .define("ACCUMULATORS", job.statistics.accumulators());
}

// What is added to the square absorbs the error of doubling by the exponent, unless these values make it tiny.
// A caller's own points may have any value.
bool has_plain_values(const Job& job, std::span<const double> arguments) {
  const auto plain = [](double value) { return value == 0 || std::abs(value) > 1e-100; };
  const View& view = job.view;
  return job.points.empty() && std::ranges::all_of(arguments, plain) && plain(view.center.im.to_double()) &&
         plain(view.matrix.yx) && plain(view.matrix.yy);
}

bool may_double_by_exponent(const Job& job, const Plan& plan, std::span<const double> arguments) {
  return plan.kernel == Kernel::Tuned && plan.method == Method::Direct && job.traits.adds_to_square &&
         job.traits.polynomial && !job.formula.start && !job.keeps_previous() && !job.formula.julia &&
         job.precision() == Precision::Double && plan.derivatives == 0 && has_plain_values(job, arguments);
}

// A CPU's FMA overwrites an operand, and with y first the step of z² + c need not copy any.
StepCode step_of(const Job& job, const Plan& plan) { return emit_step(job.formula, plan.precision, plan.lanes > 1); }

Annulus final_escapes_of(const Job& job) {
  return job.formula.converge == 0 ? where_escape_is_final(job.formula, job.scene.iteration.bailout) : Annulus();
}

// A GPU wants a loop's upkeep to vanish, while the code fits its cache. A CPU has no registers to spare, and more
// unrolling makes its compiler spill z.
unsigned unrolled_steps(const Job& job, const Plan& plan, double operations) {
  const auto phases = static_cast<unsigned>(job.formula.steps.size());
  if (operations * phases > 100) return 1;
  if (plan.lanes > 1) return std::max(2U, phases);
  return operations <= 8 ? plan.stride : plan.short_block;
}

// A long step, or one with derivatives, has enough independent operations by itself.
unsigned vectors_at_once(const Job& job, const Plan& plan, const DeviceInfo& device, double operations) {
  if (!pools_orbits(plan) || plan.derivatives > 0 || operations * static_cast<double>(job.formula.steps.size()) > 24)
    return 1;
  const unsigned vector_bytes = plan.lanes * (plan.precision == Precision::Double ? sizeof(double) : sizeof(float));
  return std::clamp(device.tuning.bytes_at_once / vector_bytes, 1U, 4U);
}

// The program must not depend on the values of parameters, so with those the kernel always asks the constants.
std::string_view finality(const Job& job, Annulus where) {
  if (job.formula.converge > 0) return "NOWHERE";
  if (job.traits.has_parameters) return "IN_ANNULUS";
  // A warp that straddles an edge of the annulus runs both kinds of block, which a narrow one does not make up for.
  if (where.most < 16 * where.least) return "NOWHERE";
  return std::isinf(where.most) ? "EVERYWHERE" : "IN_ANNULUS";
}

std::string smoothing_code(const Job& job) {
  const Smoothing smoothing = job.traits.growth_varies ? Smoothing{} : smoothing_for(job.traits.growth);
  std::string phases;
  for (const PhaseGrowth& phase : std::span(smoothing.phases).first(job.formula.steps.size()))
    phases += fmt::format("{{{:.8e}f, {:.8e}f, {:.8e}f}}, ", phase.shift, phase.ripple, phase.degree);
  return fmt::format("#define COMPILED_SMOOTHING {}, {}, {:.8e}f, {{{}}}", smoothing.is_regular, smoothing.lead_varies,
                     smoothing.steps_a_doubling, phases);
}

// The program must allow for any values of the parameters, and for a delta beside a pole.
bool steps_may_overflow(const Job& job, Method method) {
  return job.traits.has_parameters || (method == Method::Perturb && !job.traits.polynomial) ||
         may_overflow(job.traits.growth, job.scene.iteration.bailout, job.precision());
}

void add_direct_iteration(IterationProgram& program, const Job& job, const Plan& plan) {
  const IterationSettings& iteration = job.scene.iteration;
  const bool known_interior = plan.workload.cycles.value_or(iteration.cycles) && job.traits.is_quadratic &&
                              !job.formula.julia && !job.formula.start && !job.keeps_previous() &&
                              iteration.bailout >= 2;
  program.source.define("KNOWN_INTERIOR", known_interior)
      .append("finality", fmt::format("#define ESCAPE_IS_FINAL {}", finality(job, final_escapes_of(job))))
      .define("UNROLLED_STEPS", unrolled_steps(job, plan, program.operations_per_step))
      .include("iterate/direct/orbit.cl")
      .include("iterate/direct/cycles.cl");
  if (plan.kernel == Kernel::Tuned) program.source.include("iterate/direct/blocks.cl");
  program.source.include(
      fmt::format("iterate/direct/{}.cl", pools_orbits(plan) ? "pool" : name_of(kernel_names, plan.kernel)));
  if (plan.kernel == Kernel::Plain) program.operations_per_step += 4;
  if (plan.kernel == Kernel::Polar) program.operations_per_step = 400;
}

// The iteration and the tables both read the reference.
void add_reference(ProgramSource& source, const Job& job, const Plan& plan, const StepCode& step) {
  const Perturbation& perturbation = job.reference.value().perturbation;
  source.define("COLUMNS", perturbation.columns())
      .define("START_COLUMNS", perturbation.start ? std::ssize(perturbation.start->columns) : 0)
      .define("CRITICAL_POINTS", perturbation.critical_points)
      .define("CRITICAL_AT_ZERO", perturbation.critical_at_zero)
      .define("DEGREE", perturbation.degree)
      .define("HAS_QUIET_BLOCKS", perturbation.is_plain_polynomial())
      .define("HAS_SERIES", has_series(job))
      .define("HAS_TRANSFORM", has_transform(job))
      .define("HAS_TAIL", plan.has_tail)
      .include("iterate/perturb/floatexp.cl")
      .append("perturbed formula", step.text)
      .include("iterate/perturb/floatexp_vector.cl");
  if (plan.has_tail)
    source.append("shadow", emit_shadow_step(perturbation, plan.precision)).include("iterate/perturb/tail.cl");
  source.include("iterate/perturb/reference.cl");
}

void add_perturbation(IterationProgram& program, const Job& job, const Plan& plan) {
  const Perturbation& perturbation = job.reference.value().perturbation;
  // Unrolling lets a GPU load a block's entries ahead of its steps. A long formula hides the loads by itself.
  const bool is_unrolled = plan.lanes == 1 && plan.lockstep > 1 && job.statistics.accumulators() == 0 &&
                           program.operations_per_step * static_cast<double>(job.formula.steps.size()) <= 24;
  const StepCode step = emit_perturbed_step(perturbation, plan.precision);
  program.source.define("UNROLLED_STEPS", is_unrolled ? BLOCK_STEPS : 1)
      .define("STEP_OPERATIONS", std::lround(step.operations * (1 + plan.derivatives)))
      .define("TESTS_EVERY_STEP", plan.workload.tests_every_step);
  add_reference(program.source, job, plan, step);
  for (const char* file : {"costs", "series", "moves", "orbit", "cycles", "transform", "lanes", "block_steps",
                           "tested_steps", "fast_path", "tail_steps", "advance", "regroup"}) {
    program.source.include(fmt::format("iterate/perturb/{}.cl", file));
  }
  // Confirming a cycle would double the registers of a small formula, and halve the speed of its steps.
  if (perturbation.columns() <= 4 && plan.derivatives == 0 && job.statistics.accumulators() == 0)
    program.source.limit_registers(64);
  program.operations_per_step =
      2 * program.operations_per_step + 24 + operations_per_term * job.statistics.accumulators();
}

void add_kernels(ProgramSource& source, const Job& job, const Plan& plan) {
  const bool direct = plan.method == Method::Direct;
  if (retraces(job, plan)) source.include("iterate/direct/retrace.cl");
  source.include("common/config.cl").include("iterate/iterate.cl").include("iterate/measure.cl");
  if (job.measures_cycles())
    source.include(direct ? "iterate/direct/multiplier.cl" : "iterate/perturb/multiplier.cl")
        .include("iterate/statistics/interior.cl");
}

StatisticParams<double> statistic_params(const Job& job) {
  // Terms this many times `last_steps` before the end have under 2^-11 of the weight, and are past a trap's reach.
  constexpr double window_ratio = 8;
  constexpr double endless = 0x1p60;
  const StatisticSettings& settings = job.scene.look.statistics;
  const auto steps = static_cast<double>(settings.last_steps.value_or(0));
  const double angle = std::remainder(settings.trap_angle, 360) * std::numbers::pi / 180;
  return {.fade = steps > 0 ? 1 - 1 / steps : 1,
          .ageing = steps > 0 ? 1 / (window_ratio * steps) : 0,
          .window = steps > 0 && !job.statistics.has(Statistic::KfTriangle) ? window_ratio * steps : endless,
          .stripes = static_cast<double>(settings.stripes),
          .inverse_bailout_squared = 1 / (job.scene.iteration.bailout * job.scene.iteration.bailout),
          .trap_x = settings.trap_center.real(),
          .trap_y = settings.trap_center.imag(),
          .trap_radius = settings.trap_radius,
          .trap_cosine = std::cos(angle),
          .trap_sine = std::sin(angle)};
}

}  // namespace

StateLayout state_layout(const Job& job, const Plan& plan) {
  const auto one_if = [](bool is_needed) { return is_needed ? 1U : 0U; };
  const unsigned perturbed = one_if(plan.method == Method::Perturb);
  const unsigned previous = one_if(job.keeps_previous());
  const unsigned cycles = one_if(plan.finds_cycles);
  const unsigned accumulators = job.statistics.accumulators();
  return {{{"STEPS", 1},
           {"X", 1},
           {"Y", 1},
           {"DERIVATIVES", 2 * plan.derivatives},
           {"PREVIOUS", previous * 2 * (1 + plan.derivatives)},
           {"PREVIOUS_EXPONENTS", perturbed * previous * (1 + plan.derivatives)},
           {"OBSERVED", accumulators > 0 ? accumulators + HISTORY_REALS : 0},
           {"TRACE", one_if(retraces(job, plan)) * (job.traits.uses_previous ? 4 : 2)},
           {"MOVES", perturbed},
           {"CROSSED", perturbed},
           {"PLACE", perturbed},
           {"HIGH_ENTRIES", perturbed * one_if(plan.has_tail)},
           {"DERIVATIVE_EXPONENTS", perturbed * one_if(plan.derivatives > 0)},
           {"CHECKPOINT_X", cycles},
           {"CHECKPOINT_Y", cycles},
           {"CHECKPOINT_PLACE", perturbed * cycles},
           {"CHECKPOINT_STEPS", perturbed * cycles},
           {"CHECKPOINT_DUE", perturbed * cycles},
           {"ISSUED", one_if(plan.workload.is_instrumented)},
           {"COST", one_if(plan.workload.is_instrumented)}}};
}

unsigned StateLayout::start_of(std::string_view name) const {
  unsigned start = 0;
  for (const auto& [field, arrays] : fields) {
    if (field == name) break;
    start += arrays;
  }
  return start;
}

bool share_plan(const Job& one, const Job& other) {
  return one.shader.code == other.shader.code && one.statistics.bits == other.statistics.bits &&
         one.method() == other.method() && one.traits.conformal == other.traits.conformal &&
         one.keeps_previous() == other.keeps_previous();
}

bool share_programs(const Job& one, const Job& other) {
  // This is all that an iteration program takes from the values of continuous settings.
  const auto compiled_in = [](const Job& job) {
    const StepCode step = emit_step(job.formula, job.precision());
    return std::tuple(step.text, has_plain_values(job, step.arguments.values()), finality(job, final_escapes_of(job)),
                      steps_may_overflow(job, Method::Direct), job.scene.iteration.bailout >= 2);
  };
  return &one == &other ||
         (share_plan(one, other) && one.traits == other.traits && compiled_in(one) == compiled_in(other));
}

bool share_tables(const Job& one, const Job& other) {
  return one.reference && other.reference && one.reference->cache_key == other.reference->cache_key &&
         one.scene.look.statistics == other.scene.look.statistics;
}

InPrecision<Constants> constants_of(const Job& job, const Plan& plan, std::int64_t exponent) {
  const Method method = plan.method;
  const Annulus final_escapes = method == Method::Direct ? final_escapes_of(job) : Annulus();
  const IterationSettings& iteration = job.scene.iteration;
  const bool doubles = job.precision() == Precision::Double;
  // A subnormal scale would slow a CPU, and counts for nothing beside the center.
  const bool is_negligible = exponent < (doubles ? -1000 : -120);
  const double deep_scale = is_negligible ? 0 : std::ldexp(1, static_cast<int>(exponent));
  const double scale = method == Method::Direct ? 1 : deep_scale;
  const ExactComplex julia = job.formula.julia.value_or(ExactComplex());
  double cycle_tolerance = doubles ? iteration.cycle_tolerance : std::max(iteration.cycle_tolerance, 0x1p-22);
  // A perturbed orbit that is on its way to converging must not be taken for a periodic one.
  if (method == Method::Perturb && iteration.converge)
    cycle_tolerance = std::min(cycle_tolerance, *iteration.converge / 4096);
  const auto squared = [](double value) { return value * value; };
  Constants<double> constants{.center_x = job.view.center.re.to_double(),
                              .center_y = job.view.center.im.to_double(),
                              .scale = scale,
                              .julia_x = julia.re.to_double(),
                              .julia_y = julia.im.to_double(),
                              .bailout_squared = squared(iteration.bailout),
                              .converge_squared = squared(job.formula.converge),
                              .cycle_tolerance = cycle_tolerance,
                              .far_squared = far_squared_of(job.traits.growth),
                              .least_final_norm = squared(final_escapes.least),
                              .most_final_norm = squared(final_escapes.most),
                              .statistics = statistic_params(job)};
  std::ranges::copy(step_of(job, plan).arguments.values(), constants.arguments);
  return {constants, doubles};
}

IterationProgram iteration_program(const Job& job, const Plan& plan, const DeviceInfo& device,
                                   std::optional<GroupShape> groups) {
  const StepCode step = step_of(job, plan);
  const bool direct = plan.method == Method::Direct;
  IterationProgram program{
      .source = group_scan_program(groups.value_or(GroupShape{best_sub_groups(device), plan.iterate_group})),
      .state = state_layout(job, plan),
      .operations_per_step = std::max(step.operations, 4.0) * (1 + 1.5 * plan.derivatives),
      .long_probe_steps = static_cast<std::uint64_t>(0x1p29 / std::max(step.operations, 4.0))};
  ProgramSource& source = program.source;
  for (const auto& [field, arrays] : program.state.fields)
    source.define(fmt::format("FIELD_{}", field), program.state.start_of(field));
  add_numbers(add_traits(source, job), plan.precision)
      .define("DIMENSIONS", plan.dimensions())
      .define("PERTURBED", !direct)
      .define("INSTRUMENTED", plan.workload.is_instrumented)
      .define("WARP_WIDTH", device.warp_width)
      .define("LANES", plan.lanes)
      .define("SPREADS", spreads_orbits(plan))
      .define("POOLS", pools_orbits(plan))
      .define("VECTORS_AT_ONCE", vectors_at_once(job, plan, device, program.operations_per_step))
      .define("STRIDE", plan.stride)
      .define("SHORT_BLOCK", plan.short_block)
      .define("DOUBLE_BY_EXPONENT",
              device.tuning.doubles_by_exponent && may_double_by_exponent(job, plan, step.arguments.values()))
      .define("CYCLES", plan.finds_cycles)
      .define("DERIVATIVES", plan.derivatives)
      .define("OBSERVES_STEPS", !direct && job.statistics.accumulators() > 0)
      .define("RETRACES", retraces(job, plan))
      .define("MEASURES_CYCLES", job.measures_cycles())
      .define("HAS_PARAMETERS", job.traits.has_parameters)
      .define("GROWTH_VARIES", job.traits.growth_varies)
      .define("MAY_OVERFLOW", steps_may_overflow(job, plan.method))
      .append("smoothing", smoothing_code(job));
  for (const char* file : {"common/logarithm.cl", "grid/access.cl", "iterate/state.cl", "iterate/meter.cl"})
    source.include(file);
  source.append("formula", step.text).include("iterate/orbit.cl");
  (direct ? add_direct_iteration : add_perturbation)(program, job, plan);
  add_kernels(source, job, plan);
  return program;
}

ProgramSource tables_program(const Job& job, const Plan& plan) {
  ProgramSource source = stage_program("common/lanes.cl", plan.precision, plan.lanes);
  add_traits(source, job).define("PHASES", std::ssize(job.formula.steps));
  add_reference(source, job, plan, emit_perturbed_step(job.reference.value().perturbation, plan.precision));
  for (const char* file : {"bla", "series", "summaries", "transform", "blocks", "tail"})
    source.include(fmt::format("iterate/perturb/tables/{}.cl", file));
  return source;
}

ProgramSource shading_program(std::string_view file, const Job& job, unsigned lanes) {
  ProgramSource source;
  source.round_correctly();
  return add_numbers(source, Precision::Single)
      .define("LANES", lanes)
      .define("STATISTIC_SET", job.statistics.bits)
      .define("TRANSPARENT", job.scene.look.is_transparent())
      .define("READS_NEIGHBORS", job.shader.needs_neighbors)
      .include(file)
      .append("layers", job.shader.code);
}

ProgramSource stage_program(std::string_view file, Precision precision, unsigned lanes) {
  ProgramSource source;
  return add_numbers(source, precision).define("LANES", lanes).include(file);
}

}  // namespace escapade
