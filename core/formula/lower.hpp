// Turns a step's tree into a graph of real operations. Roots, logarithms and powers take their principal values.
#pragma once

#include <array>
#include <optional>
#include <vector>

#include "formula/graph.hpp"
#include "formula/tree.hpp"

namespace escapade {

constexpr int largest_whole_exponent = 256;
constexpr double highest_degree = 1024;

struct ComplexNode {
  NodeId re = Graph::zero;
  NodeId im = Graph::zero;

  friend bool operator==(const ComplexNode&, const ComplexNode&) = default;
};

inline bool is_constant(const Graph& graph, ComplexNode a) { return graph[a.re].constant && graph[a.im].constant; }
ComplexNode complex_product(Graph& graph, ComplexNode a, ComplexNode b);
ComplexNode complex_quotient(Graph& graph, ComplexNode a, ComplexNode b);
ComplexNode scaled_quotient(Graph& graph, ComplexNode a, ComplexNode b);
ComplexNode complex_power(Graph& graph, ComplexNode a, int exponent);

// A subterm is a term of the tree, with the nodes that hold its value.
struct Subterm {
  Term term = Term::Z;
  ComplexNode value;
  std::array<std::size_t, 2> operands{};  // These are indices into the list of subterms.
  std::optional<double> exponent;         // A Pow has this when its exponent is a real constant, with no parameter.
};

struct Variables {
  ComplexNode z, c, previous;
};

// Lists the tree's terms with operands first, so that the last is the whole.
// Throws ParseError, though never for a step of a Formula.
std::vector<Subterm> lower(Graph& graph, const Tree& tree, const Variables& variables);

// A step in a graph of its own, whose inputs are the parts of z, c and zprev in turn.
struct StepGraph : Variables {
  static constexpr unsigned c_input = 2;
  static constexpr unsigned previous_input = 4;
  static constexpr unsigned inputs = 6;

  Graph graph;
  ComplexNode next;
  std::vector<Subterm> subterms;

  [[nodiscard]] std::array<NodeId, 2> outputs() const { return {next.re, next.im}; }
};

StepGraph graph_of(const Tree& step);

// Gives the total degree in z and zprev of each node, or nothing where it is no polynomial in the inputs and in
// absolute values.
std::vector<std::optional<unsigned>> node_degrees(const StepGraph& step);
bool is_polynomial(const StepGraph& step);
// Tells, for each node, whether it is made of the inputs by sums, products, quotients and absolute values.
std::vector<bool> rational_nodes(const StepGraph& step);

}  // namespace escapade
