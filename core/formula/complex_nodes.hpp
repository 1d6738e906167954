// Complex arithmetic on pairs of a graph's nodes. Roots, logarithms and powers take their principal values.
#pragma once

#include "formula/graph.hpp"

namespace escapade {

struct ComplexNode {
  NodeId re = Graph::zero;
  NodeId im = Graph::zero;

  friend bool operator==(const ComplexNode&, const ComplexNode&) = default;
};

ComplexNode complex_product(Graph& graph, ComplexNode a, ComplexNode b);
ComplexNode complex_quotient(Graph& graph, ComplexNode a, ComplexNode b);
// By squaring.
ComplexNode complex_power(Graph& graph, ComplexNode a, int exponent);
ComplexNode complex_exp(Graph& graph, ComplexNode a);
ComplexNode complex_log(Graph& graph, ComplexNode a);
ComplexNode complex_sqrt(Graph& graph, ComplexNode a);

}  // namespace escapade
