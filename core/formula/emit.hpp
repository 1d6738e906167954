// Writes graphs as OpenCL C for the types and functions of kernels/common/lanes.cl and
// kernels/iterate/perturb/floatexp.cl. No text of the user's gets into it.
#pragma once

#include <string>
#include <vector>

#include "formula/formula.hpp"
#include "formula/perturbation.hpp"

namespace escapade {

struct Statement {
  std::string target;
  NodeId value = Graph::zero;
};

struct StepCode {
  std::string text;
  double operations = 0;  // This counts floating-point operations, and a transcendental function as 40.
};

// Writes straight-line statements that read the expressions `inputs`, by index, and only then assign the outputs. Their
// variables are t0, t1 and so on. Throws InputError for a constant that the precision cannot hold.
StepCode emit_expression_body(const Graph& graph, const std::vector<Statement>& outputs,
                              const std::vector<std::string>& inputs, Precision precision);

std::string hex_literal(double value, Precision precision);

// Writes a function that runs the body of its parameter `phase`.
std::string phased_function(std::string_view signature, const std::vector<std::string>& bodies);

// Defines PHASES and these, where the tangent is the derivative along (dx, dy, dcx, dcy) at the z before the step:
//   void take_step(int phase, reals* x, reals* y, reals cx, reals cy);
//   void take_tangent(int phase, reals x, reals y, reals cx, reals cy, reals* dx, reals* dy, reals dcx, reals dcy);
// The operations are those of take_step, as a mean over the phases. `is_y_first` computes y before x, which changes no
// rounding.
StepCode emit_step(const Formula& formula, Precision precision, bool is_y_first = false);

// Defines these, where (dx, dy) is z - Z, (dcx, dcy) is c - C, and `column` is the reference's entry before the step:
//   void perturb_step(int phase, const reals* column, reals* dx, reals* dy, reals dcx, reals dcy);
//   void perturb_tangent(int phase, const reals* column, reals dx, reals dy, reals dcx, reals dcy,
//                        reals* tx, reals* ty, reals tcx, reals tcy);
//   floatexp within_folds(int phase, const floatexp* column, floatexp radius, floatexp c_radius);
//   void bound_remainder(int phase, const reals* column, reals radius, reals c_radius, reals* x, reals* y);
// and perturb_step_floatexp and perturb_tangent_floatexp, which have `floatexp` for `reals`. The tangent is the step's
// derivative along (tx, ty, tcx, tcy). within_folds lowers the validity `radius`, perhaps below 0, to a size of
// delta that to first order takes no argument of an abs more than halfway to 0, while |dc| <= c_radius. bound_remainder
// gives remainder_bound() of the step. The operations are those of perturb_step, as a mean over the phases.
// DOUBLE_BY_EXPONENT must be off.
StepCode emit_perturbed_step(const Perturbation& perturbation, Precision precision);

}  // namespace escapade
