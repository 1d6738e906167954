#include "minibrot/rough_graph.hpp"

#include "formula/evaluate.hpp"

namespace escapade {

RoughGraph::RoughGraph(Graph graph, std::vector<NodeId> outputs)
    : graph_(std::move(graph)), outputs_(std::move(outputs)) {
  const std::vector<unsigned> uses = use_counts(graph_, outputs_);
  for (NodeId id = 0; const BigFloat& constant : fold_constants(graph_)) {
    values_.push_back(floatexp_of(constant));
    if (uses[id] > 0 && !graph_[id].constant) (graph_[id].op == Op::Input ? inputs_ : operations_).push_back(id);
    ++id;
  }
}

[[gnu::flatten]] void RoughGraph::evaluate(std::span<const FloatExp> inputs) {
  for (const NodeId id : inputs_) values_[id] = inputs[graph_[id].input];
  for (const NodeId id : operations_) values_[id] = rational_value(graph_[id], values_.data());
}

}  // namespace escapade
