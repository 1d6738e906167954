// Real arithmetic as a graph in which equal terms are one node, and constants stay exact.
#pragma once

#include <array>
#include <cstdint>
#include <map>
#include <span>
#include <string>
#include <utility>
#include <vector>

#include "numbers/decimal.hpp"

namespace escapade {

using NodeId = std::uint32_t;

// Select(a, b, c) is a < 0 ? b : c. Atan2(y, x) lies in (-pi, pi], whatever the sign of a zero y.
// clang-format off
enum class Op {
  Input, Constant, Parameter, Pi,
  Neg, Abs, Sqrt, Exp, Log, Sin, Cos, Sinh, Cosh,
  Add, Sub, Mul, Div, Atan2, Hypot,
  Select
};
// clang-format on

constexpr unsigned arity(Op op) {
  if (op == Op::Select) return 3;
  if (op >= Op::Add) return 2;
  return op >= Op::Neg ? 1 : 0;
}

struct Node {
  Op op = Op::Constant;
  std::array<NodeId, 3> operands{};  // Operands past the arity are Graph::zero.
  unsigned input = 0;                // An Input and a Parameter have this index.
  Decimal number;           // A Parameter has this value, and so has a Constant, whose value is never negative.
  bool constant = true;     // No input reaches it.
  bool parametric = false;  // A Parameter reaches it.
  bool never_negative = false;
};

// Operands come before their users, so a loop over the ids is a topological order. The functions that make a node apply
// identities first, and may give back an older one. In particular no operand of Add, Sub, Mul or Div is a Neg, a
// doubling is Mul(two, a), and a division by a constant is a product. Making a node invalidates references to nodes.
class Graph {
 public:
  static constexpr NodeId zero = 0;
  static constexpr NodeId one = 1;
  static constexpr NodeId two = 2;

  Graph();

  const Node& operator[](NodeId id) const { return nodes_[id]; }
  [[nodiscard]] NodeId size() const { return static_cast<NodeId>(nodes_.size()); }

  NodeId input(unsigned index);
  NodeId number(const Decimal& value);
  // A parameter is a constant to which no identity applies, so the graph has the same shape for all its values.
  NodeId parameter(unsigned index, const Decimal& value);
  NodeId pi() { return intern(Op::Pi); }
  NodeId neg(NodeId a);
  NodeId abs(NodeId a);
  NodeId add(NodeId a, NodeId b);
  NodeId sub(NodeId a, NodeId b);
  NodeId mul(NodeId a, NodeId b);
  NodeId div(NodeId a, NodeId b);
  NodeId twice(NodeId a) { return mul(two, a); }
  NodeId select(NodeId test, NodeId if_negative, NodeId otherwise);
  // Makes any operation that has operands.
  NodeId apply(Op op, NodeId a, NodeId b = zero, NodeId c = zero);

  [[nodiscard]] bool is_doubling(NodeId a) const { return nodes_[a].op == Op::Mul && nodes_[a].operands[0] == two; }

 private:
  [[nodiscard]] bool is(Op op, NodeId a) const { return nodes_[a].op == op; }
  [[nodiscard]] NodeId operand(NodeId a, unsigned which = 0) const { return nodes_[a].operands[which]; }
  NodeId square(NodeId a);
  NodeId hypot(NodeId a, NodeId b);
  NodeId intern(Op op, NodeId a = zero, NodeId b = zero, NodeId c = zero);

  std::vector<Node> nodes_;
  std::map<std::pair<Op, std::array<NodeId, 3>>, NodeId> operations_;
  std::map<std::string, NodeId> numbers_;
  std::map<unsigned, NodeId> inputs_, parameters_;
};

// Counts, for each node, how often the outputs and the nodes that they need use it. Unneeded nodes have 0.
std::vector<unsigned> use_counts(const Graph& graph, std::span<const NodeId> outputs);

// Adds the outputs' derivatives along a direction in which input k moves by the node seeds[k], and no other moves.
std::vector<NodeId> tangents(Graph& graph, std::span<const NodeId> outputs, std::span<const NodeId> seeds);

}  // namespace escapade
