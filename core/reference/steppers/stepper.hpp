// Declares the steppers, which do the arithmetic of a reference orbit: they iterate one point Z at high precision.
#pragma once

#include <memory>
#include <vector>

#include "formula/perturbation.hpp"
#include "numbers/floatexp.hpp"

namespace escapade {

class Stepper {
 public:
  virtual ~Stepper() = default;

  virtual void move_to(const BigComplex& z, std::size_t phase) = 0;
  // Writes the reference's entry for the current Z. Columns that the current phase does not use stay unchanged.
  virtual void write_entry(FloatExp* entry) = 0;
  // Takes the step whose entry was just written, and updates the derivative of Z by the pixel's offset.
  virtual void step(MatrixExp& derivative) = 0;
  // Returns Z without rounding.
  [[nodiscard]] virtual BigComplex position() const = 0;
};

// Holds the parameters that all the orbits of a reference share.
struct Dynamics {
  BigComplex c;
  bool c_moves = true;  // c varies with the pixel, except in a Julia set.
  mpfr_prec_t bits = 64;
  std::vector<std::vector<BigComplex>> critical_points;  // Each phase of the formula has its own list.
};

// Makes a stepper that evaluates any formula's graph in MPFR.
std::unique_ptr<Stepper> graph_stepper(const Perturbation& perturbation, const Dynamics& dynamics, bool conformal);

// Makes a faster stepper for z² + c, which is valid while |Z| <= `largest`. The number of threads changes no result.
std::unique_ptr<Stepper> quadratic_stepper(const Dynamics& dynamics, double largest, unsigned threads = 1);

}  // namespace escapade
