// Steps the reference orbit of any formula in digits, and works the other columns out from the rounded Z.
#include "reference/steppers/digit_program.hpp"

namespace escapade {
namespace {

// A step's later operations may magnify the errors of its earlier ones by as many bits.
constexpr mpfr_prec_t tree_guard_bits = 32;

class TreeStepper final : public FormulaStepper {
 public:
  TreeStepper(const Perturbation& perturbation, const Dynamics& dynamics, mpfr_prec_t bits, bool conformal,
              SpinPool& pool)
      : columns_(perturbation.columns()), z_(format_for(bits + tree_guard_bits)), squarer_(z_.format(), pool) {
    for (std::size_t index = 0; index < perturbation.steps.size(); ++index) {
      Phase& phase =
          phases_.emplace_back(PhaseProgram(perturbation.steps[index], dynamics, bits + tree_guard_bits, conformal));
      // The higher the degree, the nearer to the unit circle an orbit stays until it escapes.
      for (const double radius : {6.0, 3.0, 2.0, 1.4, 1.1}) {
        phase.squared_radius = radius * radius;
        if (phase.digits.emplace(phase.graph, radius, z_, squarer_).is_valid()) break;
      }
      for (const BigComplex& point : dynamics.critical_points[index]) {
        if (!perturbation.critical_at_zero)
          phase.points.insert(phase.points.end(), {floatexp_of(point.re), floatexp_of(point.im)});
      }
    }
  }

  [[nodiscard]] bool is_valid() const {
    return std::ranges::all_of(phases_, [](const Phase& phase) { return phase.digits->is_valid(); });
  }

  void move_to(const BigComplex& z, std::size_t phase) override {
    z_ = ComplexDigits(z_.format(), z);
    phase_ = phase;
  }

  bool write_entry(FloatExp* entry) override {
    Phase& phase = phases_[phase_];
    std::fill_n(entry, columns_, FloatExp{});
    const std::array z{z_.re.rounded(), z_.im.rounded()};
    entry = std::ranges::copy(z, entry).out;
    for (std::size_t k = 0; k < phase.points.size(); k += 2) {
      const FloatExp x = *entry++ = z[0] + -phase.points[k];
      const FloatExp y = *entry++ = z[1] + -phase.points[k + 1];
      if (std::max(x.exponent, y.exponent) + most_cancelled_bits < std::max(z[0].exponent, z[1].exponent)) return false;
    }
    const double x = to_double(z[0]);
    const double y = to_double(z[1]);
    if (x * x + y * y > phase.squared_radius || !phase.graph.evaluate_roughly(z[0], z[1])) return false;
    phase.graph.write_columns(entry);
    return true;
  }

  void differentiate(MatrixExp& derivative) override { phases_[phase_].graph.differentiate(derivative); }

  void step() override {
    phases_[phase_].digits->run();
    phase_ = phase_ + 1 == phases_.size() ? 0 : phase_ + 1;
  }

  [[nodiscard]] BigComplex position() override { return z_.exact(); }

  void archive(Archive& archive, std::size_t phase) override {
    z_.archive(archive);
    phase_ = phase;
  }

 private:
  struct Phase {
    explicit Phase(PhaseProgram program) : graph(std::move(program)) {}

    PhaseProgram graph;
    std::optional<DigitProgram> digits;
    double squared_radius = 0;
    std::vector<FloatExp> points;  // These are the parts of the critical points that have columns.
  };

  unsigned columns_;
  ComplexDigits z_;
  Squarer squarer_;
  std::deque<Phase> phases_;
  std::size_t phase_ = 0;
};

}  // namespace

std::unique_ptr<FormulaStepper> tree_stepper(const Perturbation& perturbation, const Dynamics& dynamics,
                                             mpfr_prec_t bits, bool conformal, SpinPool& pool) {
  auto stepper = std::make_unique<TreeStepper>(perturbation, dynamics, bits, conformal, pool);
  return stepper->is_valid() ? std::move(stepper) : nullptr;
}

}  // namespace escapade
