// Writes graphs as OpenCL C for the types and functions of kernels/common/lanes.cl. No text of the user's gets into it.
#pragma once

#include <string>
#include <vector>

#include "formula/formula.hpp"
#include "formula/graph.hpp"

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
// The operations are those of take_step, as a mean over the phases.
StepCode emit_step(const Formula& formula, Precision precision);

}  // namespace escapade
