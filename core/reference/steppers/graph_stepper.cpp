// Steps the reference orbit of any formula from any Z, by evaluating its graph in MPFR.
#include "reference/steppers/phase_program.hpp"

namespace escapade {
namespace {

class GraphStepper final : public FormulaStepper {
 public:
  GraphStepper(const Perturbation& perturbation, const Dynamics& dynamics, mpfr_prec_t bits, bool conformal)
      : dynamics_(dynamics),
        critical_at_zero_(perturbation.critical_at_zero),
        has_previous_(perturbation.has_previous),
        columns_(perturbation.columns()),
        spare_{BigFloat(bits), BigFloat(bits)},
        previous_(spare_) {
    for (const PerturbedStep& phase : perturbation.steps) programs_.emplace_back(phase, dynamics, bits, conformal);
  }

  void move_to(const BigComplex& z, std::size_t phase) override {
    previous_ = {BigFloat(spare_.re.bits()), BigFloat(spare_.re.bits())};
    previous_derivative_ = {};
    enter(z.re, z.im, phase);
  }

  bool write_entry(FloatExp* entry) override {
    PhaseProgram& program = programs_[phase_];
    program.evaluate_exactly();
    const BigFloat& x = program.values[program.step.z.re];
    const BigFloat& y = program.values[program.step.z.im];
    std::fill_n(entry, columns_, FloatExp{});
    *entry++ = floatexp_of(x);
    *entry++ = floatexp_of(y);
    if (!critical_at_zero_) {
      for (const BigComplex& point : dynamics_.critical_points[phase_]) {
        *entry++ = difference(x, point.re);
        *entry++ = difference(y, point.im);
      }
    }
    program.write_columns(entry);
    return true;
  }

  void differentiate(MatrixExp& derivative) override {
    const MatrixExp before = derivative;
    programs_[phase_].differentiate(derivative);
    if (has_previous_)
      programs_[phase_].add_derivative_through_previous(derivative, std::exchange(previous_derivative_, before));
  }

  void step() override {
    const PhaseProgram& program = programs_[phase_];
    if (has_previous_)
      copy(previous_.re, previous_.im, program.values[program.step.z.re], program.values[program.step.z.im]);
    enter(program.values[program.step.next.re], program.values[program.step.next.im], (phase_ + 1) % programs_.size());
  }

  [[nodiscard]] BigComplex position() override {
    const PhaseProgram& program = programs_[phase_];
    return {program.values[program.step.z.re], program.values[program.step.z.im]};
  }

  [[nodiscard]] BigComplex previous() override { return previous_; }

  void archive(Archive& archive, std::size_t phase) override {
    BigComplex z = position();
    archive(z, previous_, previous_derivative_);
    enter(z.re, z.im, phase);
  }

 private:
  static void copy(BigFloat& to_x, BigFloat& to_y, const BigFloat& x, const BigFloat& y) {
    mpfr_set(to_x.get(), x.get(), MPFR_RNDN);
    mpfr_set(to_y.get(), y.get(), MPFR_RNDN);
  }

  // The parts may be those of the present Z, so they go by way of the spare value.
  void enter(const BigFloat& x, const BigFloat& y, std::size_t phase) {
    copy(spare_.re, spare_.im, x, y);
    phase_ = phase;
    PhaseProgram& program = programs_[phase];
    mpfr_swap(program.values[program.step.z.re].get(), spare_.re.get());
    mpfr_swap(program.values[program.step.z.im].get(), spare_.im.get());
    if (has_previous_)
      copy(program.values[program.step.previous.re], program.values[program.step.previous.im], previous_.re,
           previous_.im);
  }

  FloatExp difference(const BigFloat& a, const BigFloat& b) {
    mpfr_sub(difference_.get(), a.get(), b.get(), MPFR_RNDN);
    return floatexp_of(difference_);
  }

  const Dynamics& dynamics_;
  bool critical_at_zero_, has_previous_;
  unsigned columns_;
  std::vector<PhaseProgram> programs_;
  BigComplex spare_, previous_;
  MatrixExp previous_derivative_;
  BigFloat difference_;
  std::size_t phase_ = 0;
};

}  // namespace

std::unique_ptr<FormulaStepper> graph_stepper(const Perturbation& perturbation, const Dynamics& dynamics,
                                              mpfr_prec_t bits, bool conformal) {
  return std::make_unique<GraphStepper>(perturbation, dynamics, bits, conformal);
}

}  // namespace escapade
