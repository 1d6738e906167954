// Turns a step's tree into a graph of real operations.
#pragma once

#include <array>
#include <optional>
#include <vector>

#include "formula/complex_nodes.hpp"
#include "formula/tree.hpp"

namespace escapade {

constexpr int largest_whole_exponent = 256;
constexpr double highest_degree = 1024;

// A term of the tree, and what it became.
struct Subterm {
  Term term = Term::Z;
  ComplexNode value;
  std::array<std::size_t, 2> operands{};  // Places in the list of subterms.
  std::optional<double> exponent;         // Of a Pow, when it is a real constant.
};

// The tree's terms with operands first, so that the last is the whole. Throws Mistake, though never for a step of a
// Formula.
std::vector<Subterm> lower(Graph& graph, const Tree& tree, ComplexNode z, ComplexNode c);

// A step in a graph of its own, whose inputs 0 to 3 are x, y, cx and cy.
struct StepGraph {
  Graph graph;
  ComplexNode z;
  ComplexNode c;
  ComplexNode next;
  std::vector<Subterm> subterms;

  [[nodiscard]] std::array<NodeId, 2> outputs() const { return {next.re, next.im}; }
};

StepGraph graph_of(const Tree& step);

}  // namespace escapade
