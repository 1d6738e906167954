// Derives step(Z + d, C + dc) - step(Z, C) in a form that never subtracts two large numbers.
#pragma once

#include <vector>

#include "formula/lower.hpp"

namespace escapade {

// The argument of an abs: its value on the reference, and how far the pixel's is from that.
struct Fold {
  NodeId reference = Graph::zero;
  NodeId delta = Graph::zero;

  friend bool operator==(const Fold&, const Fold&) = default;
};

struct PerturbedStep {
  // The inputs of `deltas` are dx, dy, dcx and dcy, a direction for these four, X and Y, and the own columns.
  static constexpr unsigned first_tangent_input = 4;
  static constexpr unsigned x_input = 8;
  static constexpr unsigned first_own_input = 10;

  StepGraph step;               // Its inputs are the reference's.
  std::vector<NodeId> columns;  // The own columns, as nodes of step.graph.

  Graph deltas;  // Holds the nodes below.
  ComplexNode next;
  ComplexNode tangent;  // The derivative of `next` along the direction.
  std::vector<Fold> folds;
};

// The step needs only Add, Sub, Neg, Mul and Abs, apart from constants.
PerturbedStep perturbed(StepGraph step);

}  // namespace escapade
