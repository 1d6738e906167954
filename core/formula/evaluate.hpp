// Evaluates a graph's nodes in MPFR.
#pragma once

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

// Gives the value of every node, by id. An input that is not given is NaN.
std::vector<BigFloat> evaluate(const Graph& graph, std::span<const BigFloat> inputs, mpfr_prec_t bits);

// Extends `values` to the nodes that were made since. Only constant nodes get their value; the others hold 0.
[[nodiscard]] std::vector<BigFloat> fold_constants(const Graph& graph, std::vector<BigFloat> values = {});

}  // namespace escapade
