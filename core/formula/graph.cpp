#include "formula/graph.hpp"

#include <algorithm>

namespace escapade {

Graph::Graph() {
  for (const char* text : {"0", "1", "2"}) number(Decimal(text));
}

NodeId Graph::input(unsigned index) {
  const auto [entry, is_new] = inputs_.try_emplace(index, size());
  if (is_new) nodes_.push_back({.op = Op::Input, .input = index, .constant = false});
  return entry->second;
}

NodeId Graph::number(const Decimal& value) {
  if (value.sign() < 0) return neg(number(Decimal(value.text().substr(1))));
  const auto [entry, is_new] = numbers_.try_emplace(value.text(), size());
  if (is_new) nodes_.push_back({.op = Op::Constant, .number = value, .never_negative = true});
  return entry->second;
}

NodeId Graph::parameter(unsigned index, const Decimal& value) {
  const auto [entry, is_new] = parameters_.try_emplace(index, size());
  if (is_new) nodes_.push_back({.op = Op::Parameter, .input = index, .number = value, .parametric = true});
  return entry->second;
}

NodeId Graph::intern(Op op, NodeId a, NodeId b, NodeId c) {
  if ((op == Op::Add || op == Op::Mul || op == Op::Hypot) && b < a) std::swap(a, b);
  const auto [entry, is_new] = operations_.try_emplace({op, {a, b, c}}, size());
  if (!is_new) return entry->second;
  const bool always = op == Op::Pi || op == Op::Abs || op == Op::Sqrt || op == Op::Exp || op == Op::Cosh ||
                      op == Op::Hypot || (op == Op::Mul && a == b);
  const bool inherits = op == Op::Add || op == Op::Mul || op == Op::Div;
  nodes_.push_back({.op = op,
                    .operands = {a, b, c},
                    .constant = nodes_[a].constant && nodes_[b].constant && nodes_[c].constant,
                    .parametric = nodes_[a].parametric || nodes_[b].parametric || nodes_[c].parametric,
                    .never_negative = always || (inherits && nodes_[a].never_negative && nodes_[b].never_negative)});
  return entry->second;
}

NodeId Graph::neg(NodeId a) {
  if (a == zero) return zero;
  return is(Op::Neg, a) ? operand(a) : intern(Op::Neg, a);
}

NodeId Graph::abs(NodeId a) {
  if (is(Op::Neg, a)) return abs(operand(a));
  return nodes_[a].never_negative ? a : intern(Op::Abs, a);
}

NodeId Graph::add(NodeId a, NodeId b) {
  if (a == zero) return b;
  if (b == zero) return a;
  if (is(Op::Neg, b)) return sub(a, operand(b));
  if (is(Op::Neg, a)) return sub(b, operand(a));
  if (a == b) return twice(a);
  if (is_doubling(a) && is_doubling(b)) return twice(add(operand(a, 1), operand(b, 1)));
  return intern(Op::Add, a, b);
}

NodeId Graph::sub(NodeId a, NodeId b) {
  if (a == b) return zero;
  if (b == zero) return a;
  if (a == zero) return neg(b);
  if (is(Op::Neg, b)) return add(a, operand(b));
  if (is(Op::Neg, a)) return neg(add(operand(a), b));
  if (is_doubling(a) && is_doubling(b)) return twice(sub(operand(a, 1), operand(b, 1)));
  return intern(Op::Sub, a, b);
}

NodeId Graph::mul(NodeId a, NodeId b) {
  if (a == zero || b == zero) return zero;
  if (a == one) return b;
  if (b == one) return a;
  if (is(Op::Neg, a)) return neg(mul(operand(a), b));
  if (is(Op::Neg, b)) return neg(mul(a, operand(b)));
  return a == b ? square(a) : intern(Op::Mul, a, b);
}

NodeId Graph::square(NodeId a) {
  if (is(Op::Abs, a)) return square(operand(a));
  if (!is(Op::Hypot, a)) return intern(Op::Mul, a, a);
  const NodeId first = square(operand(a, 0));
  return add(first, square(operand(a, 1)));
}

NodeId Graph::div(NodeId a, NodeId b) {
  if (b == one || (a == zero && b != zero)) return a;
  if (is(Op::Neg, a)) return neg(div(operand(a), b));
  if (is(Op::Neg, b)) return neg(div(a, operand(b)));
  if (nodes_[b].constant && !nodes_[a].constant) return mul(a, div(one, b));
  return intern(Op::Div, a, b);
}

NodeId Graph::select(NodeId test, NodeId if_negative, NodeId otherwise) {
  if (if_negative == otherwise || nodes_[test].never_negative) return otherwise;
  return intern(Op::Select, test, if_negative, otherwise);
}

NodeId Graph::hypot(NodeId a, NodeId b) {
  if (a == zero) return abs(b);
  if (b == zero) return abs(a);
  if (is(Op::Neg, a) || is(Op::Abs, a)) return hypot(operand(a), b);
  if (is(Op::Neg, b) || is(Op::Abs, b)) return hypot(a, operand(b));
  return intern(Op::Hypot, a, b);
}

NodeId Graph::apply(Op op, NodeId a, NodeId b, NodeId c) {
  switch (op) {
    case Op::Neg: return neg(a);
    case Op::Abs: return abs(a);
    case Op::Add: return add(a, b);
    case Op::Sub: return sub(a, b);
    case Op::Mul: return mul(a, b);
    case Op::Div: return div(a, b);
    case Op::Hypot: return hypot(a, b);
    case Op::Select: return select(a, b, c);
    case Op::Atan2: return a == zero ? select(b, pi(), zero) : intern(op, a, b);
    case Op::Log: return a == one ? zero : intern(op, a);
    case Op::Sqrt:
    case Op::Sin:
    case Op::Sinh: return a == zero ? zero : intern(op, a);
    default: return a == zero ? one : intern(op, a);
  }
}

std::vector<unsigned> use_counts(const Graph& graph, std::span<const NodeId> outputs) {
  std::vector<unsigned> uses(graph.size());
  for (const NodeId output : outputs) ++uses[output];
  for (NodeId id = graph.size(); id-- > 0;) {
    if (uses[id] == 0) continue;
    for (unsigned k = 0; k < arity(graph[id].op); ++k) ++uses[graph[id].operands[k]];
  }
  return uses;
}

namespace {

// Braces fix the order in which nodes are made, and with it the emitted text, under every compiler.
NodeId combine(Graph& graph, Op op, std::array<NodeId, 2> operands) {
  return graph.apply(op, operands[0], operands[1]);
}

NodeId tangent_of(Graph& g, NodeId id, const std::vector<NodeId>& derivatives) {
  const auto [a, b, c] = g[id].operands;
  const NodeId da = derivatives[a];
  const NodeId db = derivatives[b];
  switch (const Op op = g[id].op) {
    case Op::Neg:
    case Op::Add:
    case Op::Sub: return g.apply(op, da, db);
    case Op::Mul: return combine(g, Op::Add, {g.mul(da, b), g.mul(a, db)});
    case Op::Div: return g.div(g.sub(da, g.mul(id, db)), b);
    case Op::Abs: return g.select(a, g.neg(da), da);
    case Op::Select: return g.select(a, db, derivatives[c]);
    case Op::Sqrt: return g.div(da, g.twice(id));
    case Op::Exp: return g.mul(id, da);
    case Op::Log: return g.div(da, a);
    case Op::Sin: return g.mul(g.apply(Op::Cos, a), da);
    case Op::Cos: return g.neg(g.mul(g.apply(Op::Sin, a), da));
    case Op::Sinh: return g.mul(g.apply(Op::Cosh, a), da);
    case Op::Cosh: return g.mul(g.apply(Op::Sinh, a), da);
    case Op::Hypot: return g.div(combine(g, Op::Add, {g.mul(a, da), g.mul(b, db)}), id);
    case Op::Atan2:
      return combine(
          g, Op::Div,
          {combine(g, Op::Sub, {g.mul(b, da), g.mul(a, db)}), combine(g, Op::Add, {g.mul(a, a), g.mul(b, b)})});
    default: return Graph::zero;
  }
}

}  // namespace

std::vector<NodeId> tangents(Graph& graph, std::span<const NodeId> outputs, std::span<const NodeId> seeds) {
  const std::vector<unsigned> uses = use_counts(graph, outputs);
  std::vector<NodeId> derivatives(uses.size(), Graph::zero);
  for (NodeId id = 0; id < uses.size(); ++id) {
    if (uses[id] == 0 || graph[id].constant) continue;
    if (graph[id].op != Op::Input) {
      derivatives[id] = tangent_of(graph, id, derivatives);
    } else if (graph[id].input < seeds.size()) {
      derivatives[id] = seeds[graph[id].input];
    }
  }
  std::vector<NodeId> result(outputs.size());
  std::ranges::transform(outputs, result.begin(), [&](NodeId output) { return derivatives[output]; });
  return result;
}

}  // namespace escapade
