// The arithmetic of a reference orbit: one point Z, stepped at high precision.
#pragma once

#include <memory>
#include <vector>

#include "formula/perturbation.hpp"
#include "numbers/floatexp_matrix.hpp"

namespace escapade {

class Stepper {
 public:
  virtual ~Stepper() = default;

  virtual void move_to(const BigComplex& z, std::size_t phase) = 0;
  // Writes the entry of the present Z, leaving the columns that its phase does not use.
  virtual void write_entry(FloatExp* entry) = 0;
  // Takes the step whose entry was just written, and carries the derivative by the pixel's offset along.
  virtual void step(MatrixExp& derivative) = 0;
  // Z, exactly.
  [[nodiscard]] virtual BigComplex position() const = 0;
};

// What stays the same along all the orbits of a reference.
struct Dynamics {
  BigComplex c;
  bool c_moves = true;  // With the pixel. It does not in a Julia set.
  mpfr_prec_t bits = 64;
  std::vector<std::vector<BigComplex>> critical_points;  // By phase.
};

// Any formula, in MPFR.
std::unique_ptr<Stepper> graph_stepper(const Perturbation& perturbation, const Dynamics& dynamics, bool conformal);

// z² + c for steps from |Z| <= `largest`. The number of threads changes no result.
std::unique_ptr<Stepper> quadratic_stepper(const Dynamics& dynamics, double largest, unsigned threads = 1);

}  // namespace escapade
