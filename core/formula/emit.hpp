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

// Kernels read the constants that depend on parameters from an array, so that the code is the same for all values.
class KernelArguments {
 public:
  // Gives the place of a constant node. Throws InputError when there are too many.
  std::size_t place_of(const Graph& graph, NodeId id, double value);
  [[nodiscard]] const std::vector<double>& values() const { return values_; }

 private:
  // The terms of all the graphs are made again here, where equal ones are one node.
  NodeId shared_node(const Graph& graph, NodeId id, std::map<NodeId, NodeId>& known);

  Graph terms_;
  std::vector<NodeId> nodes_;
  std::vector<double> values_;
};

struct StepCode {
  std::string text;
  double operations = 0;  // This counts floating-point operations, and a transcendental function as 40.
  KernelArguments arguments;
};

// Writes straight-line statements that read the expressions `inputs`, by index, and only then assign the outputs. Their
// variables are t0, t1 and so on. The graph has no parameters. Throws InputError for a constant that the precision
// cannot hold.
StepCode emit_expression_body(const Graph& graph, const std::vector<Statement>& outputs,
                              const std::vector<std::string>& inputs, Precision precision);

std::string hex_literal(double value, Precision precision);

// Writes a function that runs the body of its parameter `phase`.
std::string phased_function(std::string_view signature, const std::vector<std::string>& bodies);

// Defines PHASES and these, where (px, py) is zprev, and the tangent is the derivative along (dx, dy, dcx, dcy, dpx,
// dpy) at the z before the step:
//   void take_step(int phase, const real* arguments, reals* x, reals* y, reals cx, reals cy, reals px, reals py);
//   void take_tangent(int phase, const real* arguments, reals x, reals y, reals cx, reals cy, reals px, reals py,
//                     reals* dx, reals* dy, reals dcx, reals dcy, reals dpx, reals dpy);
// take_start and take_start_tangent have the same parameters, and give the first z.
// The operations are those of take_step, as a mean over the phases. `is_y_first` computes y before x, which changes no
// rounding.
StepCode emit_step(const Formula& formula, Precision precision, bool is_y_first = false);

// Defines these, where (dx, dy) is z - Z, (dcx, dcy) is c - C, (dpx, dpy) is the delta of zprev, and `column` is the
// reference's entry before the step:
//   void perturb_step(int phase, const reals* column, reals* dx, reals* dy, reals dcx, reals dcy,
//                     reals dpx, reals dpy, reals* excess);
//   void perturb_tangent(int phase, const reals* column, reals dx, reals dy, reals dcx, reals dcy,
//                        reals dpx, reals dpy, reals* tx, reals* ty, reals tcx, reals tcy, reals tpx, reals tpy);
//   floatexp within_folds(int phase, const floatexp* column, floatexp radius, floatexp c_radius);
//   void bound_remainder(int phase, const reals* column, reals radius, reals c_radius, reals* x, reals* y);
// and perturb_step_floatexp and perturb_tangent_floatexp, which have `floatexp` for `reals`. The tangent is the step's
// derivative along (tx, ty, tcx, tcy, tpx, tpy). within_folds lowers the validity `radius`, perhaps below 0, to a size
// of delta that to first order takes no argument of an abs more than halfway to 0, while |dc| <= c_radius.
// bound_remainder gives remainder_bound() of the step. The operations are those of perturb_step, as a mean over the
// phases. perturb_start_floatexp and perturb_start_tangent_floatexp do the same for a start, if there is one, from its
// own columns. DOUBLE_BY_EXPONENT must be off.
StepCode emit_perturbed_step(const Perturbation& perturbation, Precision precision);

}  // namespace escapade
