// Declares the steppers, which do the arithmetic of a reference orbit: they iterate one point Z at one high precision.
#pragma once

#include <memory>
#include <vector>

#include "formula/perturbation.hpp"
#include "numbers/floatexp.hpp"
#include "reference/archive.hpp"
#include "reference/steppers/spin_pool.hpp"

namespace escapade {

class Device;

// Each step must follow a call of write_entry for its Z. Of the steppers that share a pool, only the one that was last
// moved to a Z may step.
class Stepper {
 public:
  virtual ~Stepper() = default;

  virtual void move_to(const BigComplex& z, std::size_t phase) = 0;
  // Writes the reference's entry for the current Z. Columns that the current phase does not use become 0. A stepper in
  // fixed point returns false where it cannot go on, and its entry is then of no use.
  virtual bool write_entry(FloatExp* entry) = 0;
  virtual void step() = 0;
  // Returns Z without rounding.
  [[nodiscard]] virtual BigComplex position() = 0;
  // Returns the Z before, if the formula has zprev. That is 0 after a move.
  [[nodiscard]] virtual BigComplex previous() { return {BigFloat(), BigFloat()}; }
  // Saves or restores all on which later steps depend.
  virtual void archive(Archive& archive, std::size_t phase) {
    BigComplex z = position();
    archive(z);
    if (archive.is_restoring()) move_to(z, phase);
  }
};

class FormulaStepper : public Stepper {
 public:
  // Carries the derivative of Z by the pixel's offset through the step from the entry that was just written.
  virtual void differentiate(MatrixExp& derivative) = 0;
};

// Holds the parameters that all the orbits of a reference share.
struct Dynamics {
  BigComplex c;
  bool c_moves = true;  // c varies with the pixel, except in a Julia set.
  mpfr_prec_t bits = 64;
  std::vector<std::vector<BigComplex>> critical_points;  // Each phase of the formula has its own list.
};

// The processors that steps may use. They change no result.
struct Processors {
  unsigned threads = 1;
  Device* device = nullptr;  // A device with FP64 takes the steps of z² + c from `least_device_bits` on.
  mpfr_prec_t least_device_bits = 0;

  // Unless the device is wanted at every precision, the CPU stands in when it cannot be set up.
  [[nodiscard]] bool device_is_optional() const { return least_device_bits > 0; }
};

// Makes a stepper that evaluates any formula's graph in MPFR.
std::unique_ptr<FormulaStepper> graph_stepper(const Perturbation& perturbation, const Dynamics& dynamics,
                                              mpfr_prec_t bits, bool conformal);
// Makes a faster one in fixed point, or none for a formula whose values are too large for that.
std::unique_ptr<FormulaStepper> tree_stepper(const Perturbation& perturbation, const Dynamics& dynamics,
                                             mpfr_prec_t bits, bool conformal, SpinPool& pool);

// A stepper in fixed point may be moved to such a Z. Those of z² + c can go on from it, and need such a c.
inline bool fits_fixed_point(FloatExp x, FloatExp y) { return std::max(x.exponent, y.exponent) <= 1; }
inline bool fits_fixed_point(const BigComplex& z) { return fits_fixed_point(floatexp_of(z.re), floatexp_of(z.im)); }

constexpr mpfr_prec_t most_limb_bits = 907;

// Makes the fastest stepper of z² + c, in fixed point. The error of its step is below 2^−bits.
std::unique_ptr<Stepper> quadratic_stepper(const BigComplex& c, mpfr_prec_t bits, const Processors& processors,
                                           SpinPool& pool);
// Gives the highest precision that takes no more limbs.
mpfr_prec_t limb_capacity(mpfr_prec_t bits);
std::unique_ptr<Stepper> limb_stepper(const BigComplex& c, mpfr_prec_t bits, SpinPool& pool);

}  // namespace escapade
