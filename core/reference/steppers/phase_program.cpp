#include "reference/steppers/phase_program.hpp"

#include <array>

#include "formula/evaluate.hpp"

namespace escapade {
namespace {

// Gives the exponent of the error that an operation inherits from its operands.
[[gnu::always_inline]] inline std::int32_t inherited_error(const Node& node, const FloatExp* rough,
                                                           const std::int32_t* errors) {
  const auto [a, b, c] = node.operands;
  if (node.op == Op::Select) return errors[signbit(rough[a]) ? b : c];
  if (node.op != Op::Mul && node.op != Op::Div) return std::max(errors[a], errors[b]);
  const std::int32_t of_product = std::max(errors[a] + rough[b].exponent, rough[a].exponent + errors[b]);
  return node.op == Op::Mul ? of_product : rough[b].mantissa == 0 ? -zero_exponent : of_product - 2 * rough[b].exponent;
}

}  // namespace

PhaseProgram::PhaseProgram(const PerturbedStep& phase, const Dynamics& dynamics, mpfr_prec_t bits, bool conformal)
    : step(phase.step), columns_(phase.columns) {
  by_z_ = jacobian_nodes(0, conformal ? 1 : 2);
  if (dynamics.c_moves) by_c_ = jacobian_nodes(StepGraph::c_input, conformal ? 1 : 2);
  by_previous_ = jacobian_nodes(StepGraph::previous_input, conformal ? 1 : 2);
  const Graph& graph = step.graph;
  values =
      evaluate(graph, std::array{BigFloat(), BigFloat(), dynamics.c.re, dynamics.c.im, BigFloat(), BigFloat()}, bits);

  std::vector<NodeId> exact_outputs = columns_;
  exact_outputs.insert(exact_outputs.end(), {step.next.re, step.next.im});
  for (const auto& nodes : {columns_, by_z_, by_c_, by_previous_})
    rough_outputs_.insert(rough_outputs_.end(), nodes.begin(), nodes.end());
  const std::vector<unsigned> exact_uses = use_counts(graph, exact_outputs);
  const std::vector<unsigned> rough_uses = use_counts(graph, rough_outputs_);
  moves.resize(graph.size());
  for (NodeId id = 0; id < graph.size(); ++id) {
    const Node& node = graph[id];
    moves[id] = (node.op == Op::Input && id != step.c.re && id != step.c.im) ||
                std::ranges::any_of(node.operands, [&](NodeId operand) { return moves[operand]; });
    if (!moves[id]) {
      values[id] = trimmed(values[id]);
    } else if (node.op != Op::Input) {
      if (exact_uses[id] + rough_uses[id] > 0) (exact_uses[id] > 0 ? exact_work_ : jacobian_work_).push_back(id);
      if (rough_uses[id] > 0) rough_work_.push_back(id);
    }
    rough_values_.push_back(floatexp_of(values[id]));
    error_exponents_.push_back(rough_values_.back().exponent);
  }
  std::erase_if(rough_outputs_, [&](NodeId id) { return !moves[id]; });
}

// Adds the nodes for the derivatives of the next Z by some inputs, and returns them.
std::vector<NodeId> PhaseProgram::jacobian_nodes(unsigned first_input, unsigned directions) {
  std::vector<NodeId> nodes;
  for (unsigned input = first_input; input < first_input + directions; ++input) {
    std::array<NodeId, StepGraph::inputs> seeds{};
    seeds.at(input) = Graph::one;
    for (const NodeId id : tangents(step.graph, step.outputs(), seeds)) nodes.push_back(id);
  }
  return nodes;
}

bool PhaseProgram::evaluate_roughly(FloatExp x, FloatExp y) {
  FloatExp* const rough = rough_values_.data();
  std::int32_t* const errors = error_exponents_.data();
  for (const auto& [id, value] : {std::pair(step.z.re, x), std::pair(step.z.im, y)}) {
    rough[id] = value;
    errors[id] = value.exponent;
  }
  for (const NodeId id : rough_work_) {
    const Node& node = step.graph[id];
    rough[id] = rational_value(node, rough);
    const std::int32_t inherited = inherited_error(node, rough, errors);
    const bool is_exact_zero = node.op == Op::Mul && rough[id].mantissa == 0 && inherited < zero_exponent / 2;
    errors[id] = is_exact_zero ? zero_exponent : std::clamp(inherited, rough[id].exponent, -zero_exponent);
  }
  return std::ranges::all_of(rough_outputs_,
                             [&](NodeId id) { return errors[id] - rough[id].exponent <= most_cancelled_bits; });
}

void PhaseProgram::evaluate_exactly() {
  for (const NodeId id : exact_work_) evaluate_node(step.graph[id], values, values[id]);
  for (const NodeId id : {step.previous.re, step.previous.im}) {
    rough_values_[id] = floatexp_of(values[id]);
    error_exponents_[id] = rough_values_[id].exponent;
  }
  const bool is_rough = evaluate_roughly(floatexp_of(values[step.z.re]), floatexp_of(values[step.z.im]));
  if (!is_rough) {
    for (const NodeId id : jacobian_work_) evaluate_node(step.graph[id], values, values[id]);
  }
  for (const NodeId id : is_rough ? columns_ : rough_outputs_) rough_values_[id] = floatexp_of(values[id]);
}

void PhaseProgram::write_columns(FloatExp* columns) const {
  for (const NodeId id : columns_) *columns++ = rough_values_[id];
}

MatrixExp PhaseProgram::matrix_at(const std::vector<NodeId>& nodes) const {
  if (nodes.empty()) return {};
  const auto at = [&](std::size_t index) { return rough_values_[nodes[index]]; };
  return nodes.size() == 2 ? matrix_of(at(0), at(1)) : matrix_of(at(0), at(2), at(1), at(3));
}

void PhaseProgram::differentiate(MatrixExp& derivative) const {
  derivative = multiply_add(matrix_at(by_z_), derivative, matrix_at(by_c_));
}

void PhaseProgram::add_derivative_through_previous(MatrixExp& derivative, const MatrixExp& of_previous) const {
  derivative = multiply_add(matrix_at(by_previous_), of_previous, derivative);
}

}  // namespace escapade
