#include "formula/complex_nodes.hpp"

namespace escapade {

ComplexNode complex_product(Graph& graph, ComplexNode a, ComplexNode b) {
  const std::array parts = {graph.mul(a.re, b.re), graph.mul(a.im, b.im), graph.mul(a.re, b.im), graph.mul(a.im, b.re)};
  // In a square the last two are one node, so their sum is a doubling.
  return {graph.sub(parts[0], parts[1]), graph.add(parts[2], parts[3])};
}

ComplexNode complex_quotient(Graph& graph, ComplexNode a, ComplexNode b) {
  if (b.im == Graph::zero) return {graph.div(a.re, b.re), graph.div(a.im, b.re)};
  if (b.re == Graph::zero) return {graph.div(a.im, b.im), graph.neg(graph.div(a.re, b.im))};
  const ComplexNode conjugate{b.re, graph.neg(b.im)};
  const NodeId scale = graph.div(Graph::one, complex_product(graph, b, conjugate).re);
  return complex_product(graph, a, {graph.mul(conjugate.re, scale), graph.mul(conjugate.im, scale)});
}

ComplexNode complex_power(Graph& graph, ComplexNode a, int exponent) {
  // Inverting first keeps the divisor's norm in range.
  if (exponent < 0) return complex_power(graph, complex_quotient(graph, {Graph::one}, a), -exponent);
  if (exponent == 0) return {Graph::one};
  const ComplexNode half = complex_power(graph, a, exponent / 2);
  const ComplexNode even = complex_product(graph, half, half);
  return exponent % 2 == 0 ? even : complex_product(graph, even, a);
}

ComplexNode complex_exp(Graph& graph, ComplexNode a) {
  const NodeId size = graph.apply(Op::Exp, a.re);
  return {graph.mul(size, graph.apply(Op::Cos, a.im)), graph.mul(size, graph.apply(Op::Sin, a.im))};
}

ComplexNode complex_log(Graph& graph, ComplexNode a) {
  return {graph.apply(Op::Log, graph.apply(Op::Hypot, a.re, a.im)), graph.apply(Op::Atan2, a.im, a.re)};
}

ComplexNode complex_sqrt(Graph& graph, ComplexNode a) {
  if (a.im == Graph::zero) {
    const NodeId root = graph.apply(Op::Sqrt, graph.abs(a.re));
    return {graph.select(a.re, Graph::zero, root), graph.select(a.re, root, Graph::zero)};
  }
  // The larger part comes from a sum that cannot cancel, and the smaller from a division by it, which 0 must not reach.
  const NodeId modulus = graph.apply(Op::Hypot, a.re, a.im);
  const NodeId larger = graph.apply(Op::Sqrt, graph.div(graph.add(modulus, graph.abs(a.re)), Graph::two));
  const NodeId negated = graph.neg(larger);
  const NodeId smaller = graph.select(negated, graph.div(a.im, graph.twice(larger)), Graph::zero);
  return {graph.select(a.re, graph.abs(smaller), larger),
          graph.select(a.re, graph.select(a.im, negated, larger), smaller)};
}

}  // namespace escapade
