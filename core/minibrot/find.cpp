#include "minibrot/find.hpp"

#include "formula/evaluate.hpp"
#include "formula/lower.hpp"
#include "formula/traits.hpp"
#include "minibrot/component.hpp"
#include "minibrot/period_search.hpp"

namespace escapade {
namespace {

struct NewtonPass {
  BigComplex c;
  BigComplex z;  // This is the orbit of 0 after one period.
  ComponentShape shape;
};

NewtonPass newton_pass(const BigComplex& c, unsigned power, std::uint64_t period, std::string_view stage,
                       const Progress& progress) {
  CriticalOrbit orbit(c, power, c.re.bits());
  ComponentShape shape(power);
  for (std::uint64_t steps = 1; steps < period; ++steps) {
    shape.add(orbit.next());
    if (steps % 1024 == 0) progress.report(stage, static_cast<double>(steps) / static_cast<double>(period));
  }
  orbit.next();
  return {c, rounded_to(orbit.position(), c.re.bits()), shape};
}

// A derivative in doubles gains some 45 bits a pass. The secant through the last two passes is as precise as they are
// close, so with it the gain grows by half each time, and still no derivative is carried in long numbers.
BigComplex newton_derivative(const NewtonPass& pass, const std::optional<NewtonPass>& before) {
  const ComplexExp rough = pass.shape.derivative();
  if (before) {
    BigComplex secant = (pass.z - before->z) / (pass.c - before->c);
    if (log2_length(complex_of(secant) - rough) < log2_length(rough) - 20) return secant;
  }
  return big_of(rough);
}

Minibrot refined(const View& view, unsigned power, const RoughNucleus& rough, const Progress& progress) {
  constexpr int most_passes = 64;
  constexpr double finer_than_size = 80;
  constexpr double guard_bits = 64;
  const double depth = std::max(0.0, -view.log2_radius());
  BigComplex c = rounded_to(view.center, static_cast<mpfr_prec_t>(depth) + 256) + big_of(rough.offset);
  std::optional<NewtonPass> before;
  for (int count = 1; count <= most_passes; ++count) {
    NewtonPass pass =
        newton_pass(c, power, rough.period, fmt::format("period {}, pass {}", rough.period, count), progress);
    const BigComplex miss = pass.z / newton_derivative(pass, before);
    c = c - miss;

    const ComplexExp size = pass.shape.size();
    const double wanted = std::max(depth, -log2_length(size)) + finer_than_size;
    const double reached = -log2_length(complex_of(miss));
    if (reached >= wanted && static_cast<double>(c.re.bits()) >= wanted + guard_bits / 2) {
      return {power, rough.period, std::move(c), size};
    }
    // The next pass may have twice the bits that this one has gained on the view, and its secant needs twice those.
    const double bits = std::min(wanted, depth + 4 * std::max(reached - depth, 0.0)) + guard_bits;
    c = rounded_to(c, std::max(c.re.bits(), static_cast<mpfr_prec_t>(bits)));
    before = std::move(pass);
  }
  throw RunError("Newton's method does not settle on the nucleus of period {}; zoom in, and try again", rough.period);
}

unsigned searchable_power(const Formula& formula) {
  std::string obstacle = fmt::format("the formula is {}", shown(formula.text));
  if (formula.julia) {
    obstacle = "a Julia set has none";
  } else if (formula.steps.size() > 1) {
    obstacle = fmt::format("the formula is a hybrid of {} steps", formula.steps.size());
  } else if (const std::optional<unsigned> power = multibrot_power(formula.steps[0])) {
    return *power;
  }
  throw InputError("find looks for the minibrots of z^p + c, and {}; use --pixel X,Y to move about in this picture",
                   obstacle);
}

}  // namespace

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

Minibrot find_minibrot(const Formula& formula, const View& view, std::uint64_t max_period, const Progress& progress) {
  const unsigned power = searchable_power(formula);
  return refined(view, power, lowest_period_in(view, power, max_period, progress), progress);
}

}  // namespace escapade
