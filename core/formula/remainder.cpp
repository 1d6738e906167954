#include "formula/remainder.hpp"

#include <functional>
#include <stdexcept>

namespace escapade {
namespace {

// A first-order Taylor model of a node: its value on the reference, and bounds on its linear part and on the rest.
struct TaylorModel {
  NodeId value = Graph::zero;
  NodeId linear = Graph::zero;
  NodeId rest = Graph::zero;
};

TaylorModel model_of(Graph& graph, Op op, const TaylorModel& a, const TaylorModel& b, const TaylorModel& c) {
  const NodeId value = graph.apply(op, a.value, b.value, c.value);
  const auto spread = [&](const TaylorModel& of) { return graph.add(of.linear, of.rest); };
  if (spread(a) == Graph::zero && spread(b) == Graph::zero && spread(c) == Graph::zero) return {value};
  const auto crossed = [&](NodeId of_a, NodeId of_b) {
    return graph.add(graph.mul(graph.abs(a.value), of_b), graph.mul(graph.abs(b.value), of_a));
  };
  switch (op) {
    case Op::Neg: return {value, a.linear, a.rest};
    case Op::Add:
    case Op::Sub: return {value, graph.add(a.linear, b.linear), graph.add(a.rest, b.rest)};
    case Op::Mul:
      return {value, crossed(a.linear, b.linear), graph.add(crossed(a.rest, b.rest), graph.mul(spread(a), spread(b)))};
    case Op::Select: {
      if (spread(a) == Graph::zero)
        return {value, graph.select(a.value, b.linear, c.linear), graph.select(a.value, b.rest, c.rest)};
      // A test that moves is that of a fold. It is not negative on the reference, and the branches differ by twice it.
      const NodeId past_fold = graph.sub(spread(a), a.value);
      return {value, c.linear, graph.add(c.rest, graph.select(past_fold, Graph::zero, graph.twice(past_fold)))};
    }
    default: throw std::logic_error("an operation on deltas has no Taylor model");
  }
}

// Visits the nodes that the outputs need, operands first, and gives each the result of `leaf` or of `inner`.
template <class Leaf, class Inner>
auto fold_graph(const Graph& graph, std::span<const NodeId> outputs, const Leaf& leaf, const Inner& inner) {
  const std::vector<unsigned> uses = use_counts(graph, outputs);
  std::vector<decltype(leaf(NodeId()))> results(uses.size());
  for (NodeId id = 0; id < uses.size(); ++id) {
    if (uses[id] == 0) continue;
    const Op op = graph[id].op;
    const auto [a, b, c] = graph[id].operands;
    results[id] = arity(op) == 0 || graph[id].constant ? leaf(id) : inner(op, results[a], results[b], results[c]);
  }
  return results;
}

bool is_delta(const Node& node) { return node.op == Op::Input && node.input < PerturbedStep::first_tangent_input; }

}  // namespace

NodeId on_the_reference(Graph& graph, NodeId id) {
  return fold_graph(
      graph, std::array{id}, [&](NodeId leaf) { return is_delta(graph[leaf]) ? Graph::zero : leaf; },
      [&](Op op, NodeId a, NodeId b, NodeId c) { return graph.apply(op, a, b, c); })[id];
}

ComplexNode remainder_bound(Graph& graph, ComplexNode next, NodeId radius, NodeId c_radius) {
  const auto leaf = [&](NodeId id) {
    return is_delta(graph[id]) ? TaylorModel{Graph::zero, graph[id].input < 2 ? radius : c_radius} : TaylorModel{id};
  };
  const auto models = fold_graph(graph, std::array{next.re, next.im}, leaf, std::bind_front(model_of, std::ref(graph)));
  return {models[next.re].rest, models[next.im].rest};
}

}  // namespace escapade
