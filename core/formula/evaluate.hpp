// Evaluates a graph's nodes in MPFR, and those of a rational function in any number type.
#pragma once

#include <cmath>
#include <span>
#include <vector>

#include "formula/graph.hpp"
#include "numbers/big_float.hpp"

namespace escapade {

// At this precision a constant is rounded correctly to a double, unless it cancels some 190 bits.
constexpr mpfr_prec_t constant_bits = 256;

// Sets `result` to an operation's value, from `values` of earlier nodes. It allocates nothing of its own, so it suits a
// loop. An Input leaves `result` as it is.
void evaluate_node(const Node& node, std::span<const BigFloat> values, BigFloat& result);

// Gives the value of an operation that a rational formula or its derivative may have, from `values` of earlier nodes.
template <class Number>
[[gnu::always_inline]] inline Number rational_value(const Node& node, const Number* values) {
  using std::abs, std::signbit;
  const Number a = values[node.operands[0]];
  const Number b = values[node.operands[1]];
  switch (node.op) {
    case Op::Neg: return -a;
    case Op::Abs: return abs(a);
    case Op::Add: return a + b;
    case Op::Sub: return a + -b;
    case Op::Mul: return a * b;
    case Op::Div: return a / b;
    default: return signbit(a) ? b : values[node.operands[2]];
  }
}

// Gives the value of every node, by id. An input that is not given is NaN.
std::vector<BigFloat> evaluate(const Graph& graph, std::span<const BigFloat> inputs, mpfr_prec_t bits);

// Extends `values` to the nodes that were made since. Only constant nodes get their value; the others hold 0.
[[nodiscard]] std::vector<BigFloat> fold_constants(const Graph& graph, std::vector<BigFloat> values = {});

}  // namespace escapade
