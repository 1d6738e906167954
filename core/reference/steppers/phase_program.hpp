// Lists the work on one phase's graph that a reference's entry, its next Z and its derivative take.
#pragma once

#include "reference/steppers/stepper.hpp"

namespace escapade {

// A rough value is worked out in floatexps from the rounded Z. It serves while no more than these bits of it cancel.
constexpr std::int32_t most_cancelled_bits = 16;

class PhaseProgram {
 public:
  PhaseProgram(const PerturbedStep& phase, const Dynamics& dynamics, mpfr_prec_t bits, bool conformal);

  // Both set the rough values of the columns and the Jacobian. The first tells whether they serve. The second takes Z
  // from `values`, and also sets the next Z there.
  bool evaluate_roughly(FloatExp x, FloatExp y);
  void evaluate_exactly();

  void write_columns(FloatExp* columns) const;
  void differentiate(MatrixExp& derivative) const;
  void add_derivative_through_previous(MatrixExp& derivative, const MatrixExp& of_previous) const;

  StepGraph step;
  std::vector<BigFloat> values;  // Each node has one. Those that do not depend on Z are computed once.
  std::vector<bool> moves;       // These nodes depend on Z, or on the Z before.

 private:
  std::vector<NodeId> jacobian_nodes(unsigned first_input, unsigned directions);
  [[nodiscard]] MatrixExp matrix_at(const std::vector<NodeId>& nodes) const;

  std::vector<NodeId> columns_;
  std::vector<NodeId> by_z_, by_c_,
      by_previous_;  // A Jacobian is listed by columns. A conformal one needs only the first.
  std::vector<NodeId> rough_outputs_;
  // The exact work leads to the columns and the next Z, and the Jacobian takes further nodes.
  std::vector<NodeId> exact_work_, jacobian_work_, rough_work_;
  std::vector<FloatExp> rough_values_;
  std::vector<std::int32_t> error_exponents_;  // A rough value is off by a few ulps of a number with this exponent.
};

}  // namespace escapade
