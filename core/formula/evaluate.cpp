#include "formula/evaluate.hpp"

namespace escapade {

void evaluate_node(const Node& node, std::span<const BigFloat> values, BigFloat& result) {
  mpfr_ptr out = result.get();
  const auto operand = [&](unsigned which) { return values[node.operands[which]].get(); };
  const auto unary = [&](auto function) { function(out, operand(0), MPFR_RNDN); };
  const auto binary = [&](auto function) { function(out, operand(0), operand(1), MPFR_RNDN); };
  // MPFR reduces an angle with as many bits of pi as its exponent, which can take hours. An angle past the range of a
  // double gives NaN, as it does in a kernel.
  const auto of_angle = [&](auto function) {
    if (std::isinf(values[node.operands[0]].to_double())) return mpfr_set_nan(out);
    unary(function);
  };
  switch (node.op) {
    case Op::Input: break;
    case Op::Constant:
    case Op::Parameter: result = BigFloat(node.number, result.bits()); break;
    case Op::Pi: mpfr_const_pi(out, MPFR_RNDN); break;
    case Op::Neg: unary(mpfr_neg); break;
    case Op::Abs: unary(mpfr_abs); break;
    case Op::Sqrt: unary(mpfr_sqrt); break;
    case Op::Exp: unary(mpfr_exp); break;
    case Op::Log: unary(mpfr_log); break;
    case Op::Sin: of_angle(mpfr_sin); break;
    case Op::Cos: of_angle(mpfr_cos); break;
    case Op::Sinh: unary(mpfr_sinh); break;
    case Op::Cosh: unary(mpfr_cosh); break;
    case Op::Add: binary(mpfr_add); break;
    case Op::Sub: binary(mpfr_sub); break;
    case Op::Mul: binary(mpfr_mul); break;
    case Op::Div: binary(mpfr_div); break;
    case Op::Hypot: binary(mpfr_hypot); break;
    case Op::Atan2: {
      const bool on_axis = mpfr_zero_p(operand(0));
      mpfr_atan2(out, on_axis ? values[Graph::zero].get() : operand(0), operand(1), MPFR_RNDN);
      break;
    }
    case Op::Select: mpfr_set(out, operand(mpfr_sgn(operand(0)) < 0 ? 1 : 2), MPFR_RNDN); break;
  }
}

std::vector<BigFloat> evaluate(const Graph& graph, std::span<const BigFloat> inputs, mpfr_prec_t bits) {
  std::vector<BigFloat> values(graph.size(), BigFloat(bits));
  for (NodeId id = 0; id < graph.size(); ++id) {
    const Node& node = graph[id];
    if (node.op != Op::Input) {
      evaluate_node(node, values, values[id]);
    } else if (node.input < inputs.size()) {
      mpfr_set(values[id].get(), inputs[node.input].get(), MPFR_RNDN);
    } else {
      mpfr_set_nan(values[id].get());
    }
  }
  return values;
}

std::vector<BigFloat> fold_constants(const Graph& graph, std::vector<BigFloat> values) {
  for (auto id = static_cast<NodeId>(values.size()); id < graph.size(); ++id) {
    values.emplace_back(constant_bits);
    if (graph[id].constant) evaluate_node(graph[id], values, values.back());
  }
  return values;
}

}  // namespace escapade
