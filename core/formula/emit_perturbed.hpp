// Writes a perturbation as OpenCL C for kernels/common/lanes.cl and kernels/iterate/perturb/floatexp.cl.
#pragma once

#include "formula/emit.hpp"
#include "formula/perturbation.hpp"

namespace escapade {

// Defines these, where (dx, dy) is z - Z, (dcx, dcy) is c - C, and `column` is the reference's entry before the step:
//   void perturb_step(int phase, const reals* column, reals* dx, reals* dy, reals dcx, reals dcy);
//   void perturb_tangent(int phase, const reals* column, reals dx, reals dy, reals dcx, reals dcy,
//                        reals* tx, reals* ty, reals tcx, reals tcy);
//   floatexp within_folds(int phase, const floatexp* column, floatexp radius, floatexp c_radius);
// and perturb_step_floatexp and perturb_tangent_floatexp, which have `floatexp` for `reals`. The tangent is the step's
// derivative along (tx, ty, tcx, tcy). within_folds lowers the validity `radius`, perhaps below 0, to a size of
// delta that to first order takes no argument of an abs more than halfway to 0, while |dc| <= c_radius. The operations
// are those of perturb_step, as a mean over the phases. DOUBLE_BY_EXPONENT must be off.
StepCode emit_perturbed_step(const Perturbation& perturbation, Precision precision);

}  // namespace escapade
