#include "minibrot/multibrot.hpp"

#include "formula/evaluate.hpp"
#include "formula/lower.hpp"
#include "formula/traits.hpp"

namespace escapade {

// Two polynomials that agree to thousands of bits at a transcendental point are the same.
std::optional<unsigned> multibrot_power(const Tree& step) {
  constexpr mpfr_prec_t bits = 8192;
  const FormulaTraits traits = traits_of({{step}, std::nullopt});
  const double degree = traits.growth[0].degree;
  if (!traits.polynomial || !traits.conformal || degree < 2 || degree > largest_whole_exponent) return std::nullopt;
  const auto power = static_cast<unsigned>(degree);

  std::vector<BigFloat> inputs(4, BigFloat(bits));
  for (std::size_t k = 0; k < inputs.size(); ++k) mpfr_log_ui(inputs[k].get(), std::array{2, 3, 5, 7}[k], MPFR_RNDN);
  const StepGraph graph = graph_of(step);
  const std::vector<BigFloat> values = evaluate(graph.graph, inputs, bits);
  const auto value = [&](ComplexNode node) { return BigComplex{values[node.re], values[node.im]}; };
  const BigComplex gap = value(graph.next) - raised(value(graph.z), power) - value(graph.c);
  return complex_of(gap).exponent < -bits / 2 ? std::optional(power) : std::nullopt;
}

CriticalOrbit::CriticalOrbit(const BigComplex& c, unsigned power, mpfr_prec_t bits)
    : c_(rounded_to(c, bits)), power_(power), z_{BigFloat(bits), BigFloat(bits)} {
  if (power != 2) return;
  squares_ = quadratic_stepper({c_, true, bits, {}}, 8);
  squares_->move_to(z_, 0);
}

ComplexExp CriticalOrbit::next() {
  if (has_escaped()) return rounded_;
  if (!squares_) {
    z_ = raised(z_, power_) + c_;
    return rounded_ = complex_of(z_);
  }
  MatrixExp unused;
  squares_->step(unused);
  std::array<FloatExp, 2> entry;
  squares_->write_entry(entry.data());
  return rounded_ = complex_of(entry[0], entry[1]);
}

}  // namespace escapade
