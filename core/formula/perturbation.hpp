// A perturbation is a formula rewritten for the difference between a pixel's orbit and a reference orbit.
#pragma once

#include <string>
#include <vector>

#include "formula/formula.hpp"
#include "formula/lower.hpp"
#include "numbers/big_float.hpp"

namespace escapade {

constexpr unsigned most_critical_points = 8;

// A fold is the argument of an abs: its value on the reference, and how far the pixel's is from that. Poles and
// convergence bound a linear approximation in the same way, so they are listed as folds too.
struct Fold {
  NodeId reference = Graph::zero;
  NodeId delta = Graph::zero;

  friend bool operator==(const Fold&, const Fold&) = default;
};

struct PerturbedStep {
  // The inputs of `deltas` are the deltas of the step's inputs, a direction for those, X and Y, and the own columns.
  static constexpr unsigned first_tangent_input = StepGraph::inputs;
  static constexpr unsigned x_input = 2 * StepGraph::inputs;
  static constexpr unsigned first_own_input = x_input + 2;

  StepGraph step;               // Its inputs are the reference's.
  std::vector<NodeId> columns;  // The step's own columns are these nodes of step.graph.

  Graph deltas;  // This graph holds the nodes below.
  ComplexNode next;
  NodeId excess = Graph::zero;  // This is negative when the step moves z by less than the tolerance.
  ComplexNode tangent;          // This is the derivative of `next` along the direction.
  std::vector<Fold> folds;
};

// The step may use only Add, Sub, Neg, Mul, Div and Abs, apart from constants. The own columns start with zprev, if
// the reference has that, and then with the step's move, if there is a tolerance to converge within.
PerturbedStep perturbed(StepGraph step, bool has_previous = false, double tolerance = 0);
// A start that is no polynomial is perturbed by the first terms of its Taylor series.
PerturbedStep perturbed_start(StepGraph start);

// An entry of a reference is its Z before a step, as these columns: X and Y; unless critical_at_zero, the two parts of
// Z - q for each critical point q of that phase; then the phase's own columns.
struct Perturbation {
  std::vector<PerturbedStep> steps;  // Each phase has one.
  std::optional<PerturbedStep> start;
  // A step with zprev has no critical points to rebase to. Its one origin, at z = zprev = 0, follows an orbit's end.
  bool has_previous = false;
  bool converges = false;
  bool is_polynomial = true;
  unsigned critical_points = 1;  // No phase has more.
  bool critical_at_zero = true;  // Every phase's only critical point is 0, whatever c is.
  unsigned degree = 2;           // This is the highest total degree in z of any phase as written, or 2.

  [[nodiscard]] unsigned first_own_column() const { return critical_at_zero ? 2 : 2 + 2 * critical_points; }
  [[nodiscard]] unsigned move_column() const { return first_own_column() + (has_previous ? 2 : 0); }
  [[nodiscard]] unsigned columns() const;
  // Only such steps have quiet blocks, and a shadow by which a long orbit is compressed.
  [[nodiscard]] bool is_plain_polynomial() const { return is_polynomial && !has_previous && !converges; }
};

// Gives the reason why the formula cannot be perturbed, as a clause such as "it uses exp", or else an empty text.
std::string obstacle_to_perturbation(const Formula& formula);

// Tells whether the perturbed start is accurate for points that lie up to 2^log2_radius from the center.
bool start_holds_within(const Tree& start, const BigComplex& center, double log2_radius);

// Throws InputError when there is an obstacle.
Perturbation perturbation_of(const Formula& formula);

// Gives exactly `count` points, correct to `bits`: the distinct ones for this c, with the last repeated to fill. They
// are those of the one rational function of z or conj(z) through which the step depends on z, but for its poles. A step
// without such a function, or whose function has none, has one fixed point in their place: 0, unless it has poles.
std::vector<BigComplex> critical_points(const Formula& formula, std::size_t phase, const BigComplex& c,
                                        mpfr_prec_t bits, unsigned count);

}  // namespace escapade
