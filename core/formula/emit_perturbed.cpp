#include "formula/emit.hpp"

#include <algorithm>
#include <array>

#include "base/names.hpp"
#include "formula/evaluate.hpp"
#include "formula/remainder.hpp"

namespace escapade {
namespace {

// {0} is the name, and {1} the type of the numbers.
constexpr std::string_view step_signature =
    "void {0}(int phase, const {1}* column, {1}* dx, {1}* dy, {1} dcx, {1} dcy, {1} dpx, {1} dpy, {1}* excess)";
constexpr std::string_view tangent_signature =
    "void {0}(int phase, const {1}* column, {1} dx, {1} dy, {1} dcx, {1} dcy, {1} dpx, {1} dpy, {1}* tx, {1}* ty, "
    "{1} tcx, {1} tcy, {1} tpx, {1} tpy)";
constexpr std::string_view folds_signature =
    "floatexp within_folds(int phase, const floatexp* column, floatexp radius, floatexp c_radius)";

constexpr std::string_view remainder_signature =
    "void bound_remainder(int phase, const reals* column, reals radius, reals c_radius, reals* x, reals* y)";

constexpr auto floatexp_forms = std::to_array<Named<Op>>({
    {"floatexp_neg({})", Op::Neg},
    {"floatexp_abs({})", Op::Abs},
    {"floatexp_add({}, {})", Op::Add},
    {"floatexp_sub({}, {})", Op::Sub},
    {"floatexp_mul({}, {})", Op::Mul},
    {"floatexp_div({}, {})", Op::Div},
    {"floatexp_select({}, {}, {})", Op::Select},
});

// The exponent is written apart, so that a constant below a real's range keeps its size.
std::string floatexp_literal(const BigFloat& value, Precision precision) {
  long exponent = 0;
  const double mantissa = mpfr_get_d_2exp(&exponent, value.get(), MPFR_RNDN);
  return fmt::format("floatexp_scaled({}, {})", hex_literal(mantissa, precision), exponent);
}

// This is emit_expression_body for floatexp numbers, but it counts no operations.
StepCode emit_floatexp_body(const Graph& graph, const std::vector<Statement>& outputs,
                            const std::vector<std::string>& inputs, Precision precision) {
  const std::vector<BigFloat> constants = fold_constants(graph);
  const auto name = [&](NodeId id) {
    return graph[id].constant ? floatexp_literal(constants[id], precision) : fmt::format("t{}", id);
  };
  std::vector<NodeId> nodes(outputs.size());
  std::ranges::transform(outputs, nodes.begin(), &Statement::value);
  const std::vector<unsigned> uses = use_counts(graph, nodes);
  std::string text;
  for (NodeId id = 0; id < graph.size(); ++id) {
    const Node& node = graph[id];
    if (uses[id] == 0 || node.constant) continue;
    const auto [a, b, c] = node.operands;
    text += fmt::format("  const floatexp {} = {};\n", name(id),
                        node.op == Op::Input
                            ? inputs[node.input]
                            : fmt::format(fmt::runtime(name_of(floatexp_forms, node.op)), name(a), name(b), name(c)));
  }
  for (const Statement& output : outputs) text += fmt::format("  {} = {};\n", output.target, name(output.value));
  return {text};
}

// Adds the names of the reference's columns to those of the deltas and the tangent.
std::vector<std::string> with_columns(std::vector<std::string> names, unsigned first_own_column, unsigned columns) {
  names.resize(PerturbedStep::x_input);
  for (unsigned k = 0; k < 2; ++k) names.push_back(fmt::format("column[{}]", k));
  for (unsigned k = first_own_column; k < columns; ++k) names.push_back(fmt::format("column[{}]", k));
  return names;
}

// Names the first inputs of the tangent, which the bounds use for radii.
std::vector<std::string> with_radii(const std::vector<std::string>& radii, const Perturbation& perturbation) {
  std::vector<std::string> names(PerturbedStep::first_tangent_input);
  names.insert(names.end(), radii.begin(), radii.end());
  return with_columns(names, perturbation.first_own_column(), perturbation.columns());
}

// Sums the sizes of the derivatives by two inputs, which bounds the derivative in any direction between them.
NodeId derivative_bound(Graph& graph, NodeId id, unsigned first_input) {
  NodeId sum = Graph::zero;
  for (const unsigned input : {first_input, first_input + 1}) {
    std::array<NodeId, 4> seeds{};
    seeds[input] = Graph::one;
    sum = graph.add(sum, graph.abs(on_the_reference(graph, tangents(graph, std::array{id}, seeds)[0])));
  }
  return sum;
}

std::string folds_body(const PerturbedStep& step, const Perturbation& perturbation, Precision precision) {
  Graph graph = step.deltas;
  const NodeId c_radius = graph.input(PerturbedStep::first_tangent_input);
  std::vector<Statement> outputs;
  std::string lowering;
  for (std::size_t k = 0; k < step.folds.size(); ++k) {
    const Fold& fold = step.folds[k];
    const NodeId halfway = graph.div(graph.abs(fold.reference), Graph::two);
    const NodeId room = graph.sub(halfway, graph.mul(c_radius, derivative_bound(graph, fold.delta, 2)));
    outputs.push_back({fmt::format("const floatexp room{}", k), room});
    outputs.push_back({fmt::format("const floatexp derivative{}", k), derivative_bound(graph, fold.delta, 0)});
    lowering += fmt::format("  radius = floatexp_min(radius, floatexp_div(room{0}, derivative{0}));\n", k);
  }
  const auto inputs = with_radii({"c_radius"}, perturbation);
  return emit_floatexp_body(graph, outputs, inputs, precision).text + lowering + "  return radius;\n";
}

std::string remainder_body(const PerturbedStep& step, const Perturbation& perturbation, Precision precision) {
  if (!perturbation.is_plain_polynomial()) return "  *x = *y = INFINITY;\n";
  Graph graph = step.deltas;
  const ComplexNode bound = remainder_bound(graph, step.next, graph.input(PerturbedStep::first_tangent_input),
                                            graph.input(PerturbedStep::first_tangent_input + 1));
  const auto inputs = with_radii({"radius", "c_radius"}, perturbation);
  return emit_expression_body(graph, {{"*x", bound.re}, {"*y", bound.im}}, inputs, precision).text;
}

// Adds a function that takes one of the steps, and one for its tangent, in the type `reals` or `floatexp`.
void add_perturbed_functions(StepCode& code, std::array<std::string_view, 2> names, std::string_view type,
                             std::span<const PerturbedStep> steps, unsigned first_own_column, unsigned columns,
                             Precision precision) {
  const auto step_inputs = with_columns({"*dx", "*dy", "dcx", "dcy", "dpx", "dpy"}, first_own_column, columns);
  const auto tangent_inputs = with_columns(
      {"dx", "dy", "dcx", "dcy", "dpx", "dpy", "*tx", "*ty", "tcx", "tcy", "tpx", "tpy"}, first_own_column, columns);
  const auto emit_body = type == "reals" ? emit_expression_body : emit_floatexp_body;
  std::vector<std::string> bodies;
  std::vector<std::string> derivatives;
  for (const PerturbedStep& step : steps) {
    const StepCode body = emit_body(
        step.deltas, {{"*dx", step.next.re}, {"*dy", step.next.im}, {"*excess", step.excess}}, step_inputs, precision);
    code.operations += body.operations / static_cast<double>(steps.size());
    bodies.push_back(body.text);
    const std::vector<Statement> moved = {{"*tx", step.tangent.re}, {"*ty", step.tangent.im}};
    derivatives.push_back(emit_body(step.deltas, moved, tangent_inputs, precision).text);
  }
  code.text += phased_function(fmt::format(step_signature, names[0], type), bodies);
  code.text += phased_function(fmt::format(tangent_signature, names[1], type), derivatives);
}

}  // namespace

StepCode emit_perturbed_step(const Perturbation& perturbation, Precision precision) {
  StepCode code;
  add_perturbed_functions(code, {"perturb_step", "perturb_tangent"}, "reals", perturbation.steps,
                          perturbation.first_own_column(), perturbation.columns(), precision);
  add_perturbed_functions(code, {"perturb_step_floatexp", "perturb_tangent_floatexp"}, "floatexp", perturbation.steps,
                          perturbation.first_own_column(), perturbation.columns(), precision);
  if (const std::optional<PerturbedStep>& start = perturbation.start) {
    add_perturbed_functions(code, {"perturb_start_floatexp", "perturb_start_tangent_floatexp"}, "floatexp",
                            {&*start, 1}, 0, start->columns.size(), precision);
  }
  for (const auto& [signature, body_of] :
       {std::pair(folds_signature, &folds_body), {remainder_signature, &remainder_body}}) {
    std::vector<std::string> bodies;
    bodies.reserve(perturbation.steps.size());
    for (const PerturbedStep& step : perturbation.steps) bodies.push_back(body_of(step, perturbation, precision));
    code.text += phased_function(signature, bodies);
  }
  return code;
}

}  // namespace escapade
