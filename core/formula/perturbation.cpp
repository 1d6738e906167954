#include "formula/perturbation.hpp"

#include <algorithm>

#include "base/names.hpp"
#include "formula/evaluate.hpp"
#include "formula/expansion.hpp"
#include "formula/roots.hpp"
#include "numbers/floatexp.hpp"

namespace escapade {
namespace {

// Each power of a mixed part may take two columns, and a long series loses bits when the delta is large.
constexpr unsigned highest_mixed_degree = 32;

constexpr auto term_obstacles = std::to_array<Named<Term>>({
    {"it has an exponent that is not a fixed whole number", Term::Pow},
    {"it uses abs of a complex value", Term::Abs},
    {"it uses arg", Term::Arg},
    {"it uses tan", Term::Tan},
    {"it uses tanh", Term::Tanh},
    {"it uses exp", Term::Exp},
    {"it uses log", Term::Log},
    {"it uses sqrt", Term::Sqrt},
    {"it uses sin", Term::Sin},
    {"it uses cos", Term::Cos},
    {"it uses sinh", Term::Sinh},
    {"it uses cosh", Term::Cosh},
});

// Names the innermost term that keeps the step from being rational, or gives an empty text.
std::string obstacle_in_terms(const StepGraph& step) {
  const std::vector<bool> rational = rational_nodes(step);
  const auto offends = [&](std::size_t place) {
    return !rational[step.subterms[place].value.re] || !rational[step.subterms[place].value.im];
  };
  std::size_t place = step.subterms.size() - 1;
  if (!offends(place)) return {};
  for (;;) {
    const Subterm& subterm = step.subterms[place];
    const std::span operands(subterm.operands.data(), arity(subterm.term));
    const auto inner = std::ranges::find_if(operands, offends);
    if (inner == operands.end()) return std::string(name_of(term_obstacles, subterm.term));
    place = *inner;
  }
}

// This arithmetic works on the values that a step's terms without z have at one c.
class ArithmeticAtC : public SnappingArithmetic {
 public:
  ArithmeticAtC(const StepGraph& step, const BigComplex& c, mpfr_prec_t bits)
      : values_(evaluate(step.graph, std::array{BigFloat(), BigFloat(), c.re, c.im}, bits)) {}

  [[nodiscard]] Value value(ComplexNode a) const { return {values_[a.re], values_[a.im]}; }

 private:
  std::vector<BigFloat> values_;
};

// Gives at least one point, or nothing when there are too many. No orbit can start from a pole.
std::optional<std::vector<BigComplex>> distinct_critical_points(const StepGraph& step, const BigComplex& c,
                                                                mpfr_prec_t bits) {
  const std::vector<Dependence> dependences = dependences_of(step);
  const bool has_poles =
      std::ranges::any_of(step.subterms, [&](const Subterm& each) { return divides_by_z(each, dependences); });
  // Pixels need some orbit to go on from, and no formula has a pole at the second of these points.
  std::vector stand_in{big_of(has_poles ? ExactComplex{Decimal("0.6931"), Decimal("0.2614")} : ExactComplex(), bits)};
  const std::vector<std::size_t> parts = rational_parts(step);
  const auto differs = [&](std::size_t place) { return step.subterms[place].value != step.subterms[parts[0]].value; };
  if (parts.empty() || std::ranges::any_of(parts, differs)) return stand_in;
  const Dependence dependence = dependences[parts[0]];
  if (!has_poles && dependence.lowest == dependence.degree) return stand_in;

  ArithmeticAtC arithmetic(step, c, coefficient_bits(bits));
  Expansion expansion(step, arithmetic, {});
  const auto ratio = expansion.of(parts[0]);
  auto roots = distinct_roots(expansion.derivative(ratio), bits, most_critical_points + dependence.divisor_degree / 2);
  if (roots && has_poles)
    std::erase_if(*roots, [&](const BigComplex& root) { return is_root(ratio.denominator, root); });
  if (!roots || roots->size() > most_critical_points) return std::nullopt;
  if (dependence.conjugated) std::ranges::transform(*roots, roots->begin(), conjugate_of);
  return roots->empty() ? stand_in : roots;
}

// Critical points meet or vanish only at special values of c, and no formula makes this c special.
std::optional<std::vector<BigComplex>> typical_critical_points(const StepGraph& step) {
  constexpr mpfr_prec_t bits = 512;
  BigComplex c{BigFloat(bits), BigFloat(bits)};
  mpfr_const_euler(c.re.get(), MPFR_RNDN);
  mpfr_const_catalan(c.im.get(), MPFR_RNDN);
  return distinct_critical_points(step, c, bits);
}

std::string obstacle_in_step(const StepGraph& step, bool has_previous) {
  if (std::string obstacle = obstacle_in_terms(step); !obstacle.empty()) return obstacle;
  const std::vector<Dependence> dependences = dependences_of(step);
  for (std::size_t place = 0; place < step.subterms.size(); ++place) {
    if (!dependences[place].expands && divides_by_z(step.subterms[place], dependences))
      return "it divides with a fold, or with both z and conj(z)";
  }
  const std::vector<std::size_t> mixed = mixed_parts(step);
  const auto is_too_high = [&](std::size_t place) {
    return std::max(dependences[place].degree, dependences[place].divisor_degree) > highest_mixed_degree;
  };
  const auto has_poles = [&](std::size_t place) { return dependences[place].divisor_degree > 0; };
  // The critical points of a quotient of so high a degree would take long to count.
  const bool is_countable = std::ranges::none_of(
      rational_parts(step), [&](std::size_t place) { return has_poles(place) && is_too_high(place); });
  if (!has_previous && is_countable && !typical_critical_points(step))
    return fmt::format("it has more than {} critical points", most_critical_points);
  if (!is_countable || std::ranges::any_of(mixed, is_too_high))
    return fmt::format("it mixes powers of z to a degree above {}", highest_mixed_degree);
  return {};
}

unsigned degree_of(const StepGraph& step) {
  const auto degrees = node_degrees(step);
  unsigned degree = 0;
  if (is_polynomial(step)) return std::max(*degrees[step.next.re], *degrees[step.next.im]);
  for (const std::optional<unsigned> each : degrees) degree = std::max(degree, each.value_or(0));
  const std::vector<Dependence> dependences = dependences_of(step);
  if (const Dependence& whole = dependences.back(); whole.expands) return std::max(whole.degree, whole.divisor_degree);
  for (const Dependence& each : dependences) degree = std::max({degree, each.degree, each.divisor_degree});
  return degree;
}

}  // namespace

unsigned Perturbation::columns() const {
  std::size_t own = 0;
  for (const PerturbedStep& step : steps) own = std::max(own, step.columns.size());
  return first_own_column() + static_cast<unsigned>(own);
}

std::string obstacle_to_perturbation(const Formula& formula) {
  const Formula typical = with_typical_parameters(formula);
  for (const Tree& tree : typical.steps) {
    std::string obstacle = obstacle_in_step(graph_of(tree), formula.mentions(Term::Previous));
    if (!obstacle.empty()) return obstacle;
  }
  return {};
}

bool start_holds_within(const Tree& start, const BigComplex& center, double log2_radius) {
  const StepGraph graph = graph_of(start);
  if (is_polynomial(graph)) return true;
  const PerturbedStep series = perturbed_start(graph);
  const auto exponent = static_cast<std::int64_t>(std::ceil(log2_radius));
  const mpfr_prec_t bits = 128 + 2 * std::max<std::int64_t>(0, -exponent);
  const auto values_at = [&](const StepGraph& step, const BigComplex& c) {
    return evaluate(step.graph, std::array{BigFloat(), BigFloat(), c.re, c.im}, bits);
  };
  const auto value_in = [](const std::vector<BigFloat>& values, ComplexNode z) {
    return BigComplex{values[z.re], values[z.im]};
  };
  const std::vector<BigFloat> on_center = values_at(series.step, center);
  std::vector<BigFloat> inputs(PerturbedStep::first_own_input);
  for (const NodeId column : series.columns) inputs.push_back(on_center[column]);
  // Points on all sides show a pole that is near, and a branch cut or a fold that runs through the view.
  return std::ranges::all_of(std::array{0, 1, 2, 3, 4}, [&](int side) {
    const BigComplex dc = big_of(complex_of(std::cos(0.3 + 1.2566 * side), std::sin(0.3 + 1.2566 * side), exponent));
    std::tie(inputs[StepGraph::c_input], inputs[StepGraph::c_input + 1]) = std::tie(dc.re, dc.im);
    const BigComplex exact =
        value_in(values_at(graph, rounded_to(center, bits) + dc), graph.next) - value_in(on_center, graph.next);
    const BigComplex error = value_in(evaluate(series.deltas, inputs, bits), series.next) - exact;
    return mpfr_lessequal_p((squared_length(error, 64) * 0x1p60).get(), squared_length(exact, 64).get()) != 0;
  });
}

Perturbation perturbation_of(const Formula& formula) {
  if (const std::string obstacle = obstacle_to_perturbation(formula); !obstacle.empty()) {
    throw InputError("the formula cannot be perturbed, because {}; iterate it directly", obstacle);
  }
  Perturbation result{.has_previous = formula.mentions(Term::Previous), .converges = formula.converge > 0};
  if (formula.start) result.start = perturbed_start(graph_of(*formula.start));
  const Formula typical = with_typical_parameters(formula);
  for (std::size_t phase = 0; phase < formula.steps.size(); ++phase) {
    StepGraph step = graph_of(formula.steps[phase]);
    const std::vector<BigComplex> points =
        result.has_previous ? std::vector<BigComplex>(1) : *typical_critical_points(graph_of(typical.steps[phase]));
    result.critical_points = std::max(result.critical_points, static_cast<unsigned>(points.size()));
    result.critical_at_zero = result.critical_at_zero && std::ranges::all_of(points, SnappingArithmetic::vanishes);
    result.degree = std::max(result.degree, degree_of(step));
    result.is_polynomial = result.is_polynomial && is_polynomial(step);
    result.steps.push_back(perturbed(std::move(step), result.has_previous, formula.converge));
  }
  return result;
}

std::vector<BigComplex> critical_points(const Formula& formula, std::size_t phase, const BigComplex& c,
                                        mpfr_prec_t bits, unsigned count) {
  auto points = distinct_critical_points(graph_of(formula.steps.at(phase)), c, bits);
  if (!points) throw RunError("the formula's critical points cannot be told apart at this c; move the center a little");
  points->resize(count, BigComplex(points->back()));
  return std::move(*points);
}

}  // namespace escapade
