#include "formula/traits.hpp"

#include <algorithm>
#include <cmath>
#include <complex>
#include <map>
#include <numbers>

#include "formula/evaluate.hpp"
#include "formula/lower.hpp"

namespace escapade {
namespace {

// A bound says that least · r^degree <= |value| <= most · r^degree, wherever r = |z| is at least some radius.
struct Bound {
  long double least = 0;
  long double most = 0;
  long double degree = 0;
};

using MaybeBound = std::optional<Bound>;

Bound bound_of_constant(const BigComplex& z) {
  const long double size = mpfr_get_ld(applied(mpfr_hypot, z.re, z.im.get()).get(), MPFR_RNDN);
  return {size, size, 0};
}

Bound bound_of_sum(Bound a, Bound b, long double radius) {
  if (a.degree < b.degree) std::swap(a, b);
  const long double rest = b.most * std::pow(radius, b.degree - a.degree);
  const long double other_way = a.degree == b.degree ? b.least - a.most : 0;
  return {std::max({a.least - rest, other_way, 0.0L}), a.most + rest, a.degree};
}

Bound bound_of_product(Bound a, Bound b) { return {a.least * b.least, a.most * b.most, a.degree + b.degree}; }

// Where the base may be 0, a negative power gives a bound that is not finite.
Bound bound_of_power(Bound a, long double exponent) {
  if (exponent < 0) std::swap(a.least, a.most);
  return {std::pow(a.least, exponent), std::pow(a.most, exponent), a.degree * exponent};
}

MaybeBound bound_of_operation(const Subterm& subterm, Bound a, MaybeBound b, long double radius) {
  switch (subterm.term) {
    case Term::Add:
    case Term::Sub: return b ? bound_of_sum(a, *b, radius) : MaybeBound();
    case Term::Mul: return b ? bound_of_product(a, *b) : MaybeBound();
    case Term::Div: return b ? bound_of_product(a, bound_of_power(*b, -1)) : MaybeBound();
    case Term::Pow: return subterm.exponent ? bound_of_power(a, *subterm.exponent) : MaybeBound();
    case Term::Sqrt: return bound_of_power(a, 0.5);
    case Term::Neg:
    case Term::Conj:
    case Term::Abs: return a;
    case Term::Re:
    case Term::Im: return Bound{0, a.most, a.degree};
    case Term::Exp:
    case Term::Sin:
    case Term::Cos:
    case Term::Sinh:
    case Term::Cosh:
      // Each of these functions of w is at most exp |w| in size.
      return a.degree <= 0 ? Bound{0, std::exp(a.most * std::pow(radius, a.degree)), 0} : MaybeBound();
    default: return std::nullopt;
  }
}

// Values whose parts differ only in sign and order have the same modulus, and get the same key.
std::pair<NodeId, NodeId> modulus_key(const Graph& graph, ComplexNode value) {
  for (NodeId* part : {&value.re, &value.im}) {
    while (graph[*part].op == Op::Neg || graph[*part].op == Op::Abs) *part = graph[*part].operands[0];
  }
  return std::minmax(value.re, value.im);
}

MaybeBound bound_of_step(const StepGraph& step, Bound c, long double radius) {
  const std::vector<BigFloat> constants = fold_constants(step.graph);
  std::map<std::pair<NodeId, NodeId>, MaybeBound> known = {{modulus_key(step.graph, step.z), Bound{1, 1, 1}},
                                                           {modulus_key(step.graph, step.c), c}};
  std::vector<MaybeBound> bounds;
  for (const Subterm& subterm : step.subterms) {
    MaybeBound& bound = known[modulus_key(step.graph, subterm.value)];
    if (is_constant(step.graph, subterm.value)) {
      bound = bound_of_constant({constants[subterm.value.re], constants[subterm.value.im]});
    } else if (!bound && bounds[subterm.operands[0]]) {
      bound = bound_of_operation(subterm, *bounds[subterm.operands[0]], bounds[subterm.operands[1]], radius);
    }
    if (bound && !std::isfinite(bound->least + bound->most)) bound.reset();
    bounds.push_back(bound);
  }
  return bounds.back();
}

// Gives log2 |step(z)| at z = 2^log2_radius · direction.
double log2_of_image(const StepGraph& step, const BigComplex& c, std::complex<double> direction, int log2_radius) {
  const std::array inputs = {big_of(direction.real(), log2_radius), big_of(direction.imag(), log2_radius), c.re, c.im};
  const std::vector<BigFloat> values = evaluate(step.graph, inputs, constant_bits);
  BigFloat modulus;
  mpfr_hypot(modulus.get(), values[step.next.re].get(), values[step.next.im].get(), MPFR_RNDN);
  long exponent = 0;
  const double mantissa = mpfr_get_d_2exp(&exponent, modulus.get(), MPFR_RNDN);
  return std::log2(mantissa) + static_cast<double>(exponent);
}

// Measures the step on two circles so large that only its leading term counts.
Growth growth_at(const StepGraph& step, const BigComplex& c) {
  constexpr int log2_radius = 256;
  constexpr int directions = 16;
  constexpr double tolerance = 1e-4;
  // A leading coefficient that all but vanishes in some direction leaves the growth there to the lower terms.
  constexpr double widest_log2_range = 4;
  std::optional<double> degree;
  std::vector<double> leads;
  for (int k = 0; k < directions; ++k) {
    const std::complex<double> direction = std::polar(1.0, 2 * std::numbers::pi * k / directions);
    const double near = log2_of_image(step, c, direction, log2_radius);
    const double own_degree = (log2_of_image(step, c, direction, 2 * log2_radius) - near) / log2_radius;
    degree = degree.value_or(own_degree);
    const bool is_degree = own_degree > tolerance && own_degree <= highest_degree + tolerance;
    if (!is_degree || std::abs(own_degree - *degree) >= tolerance) return {};
    leads.push_back(near - own_degree * log2_radius);
  }
  const auto rounded = [](double value) { return std::round(value * 0x1p24) / 0x1p24 + 0.0; };
  const auto [least, most] = std::ranges::minmax(leads);
  if (most - least > widest_log2_range) return {};
  return most - least > 10 * tolerance ? Growth{rounded(*degree), 0, true}
                                       : Growth{rounded(*degree), rounded(leads[0])};
}

Growth growth_of(const StepGraph& step, const std::optional<ExactComplex>& julia) {
  const auto at = [&](const ExactComplex& c) { return growth_at(step, big_of(c, constant_bits)); };
  if (julia) return at(*julia);
  // No formula makes these two values of c special.
  const Growth one = at({Decimal("0.5772"), Decimal("0.9159")});
  const Growth other = at({Decimal("-1.2824"), Decimal("-0.3036")});
  if (one.degree != other.degree) return {};
  return one == other ? one : Growth{one.degree, 0, true};
}

bool adds_c(StepGraph& step) {
  const auto along = [&](NodeId re, NodeId im) {
    return tangents(step.graph, step.outputs(), std::array{Graph::zero, Graph::zero, re, im}) == std::vector{re, im};
  };
  return along(Graph::one, Graph::zero) && along(Graph::zero, Graph::one);
}

bool is_conformal(const StepGraph& step) {
  return std::ranges::none_of(step.subterms, [&](const Subterm& subterm) {
    const Term term = subterm.term;
    return (term == Term::Conj || term == Term::Re || term == Term::Im || term == Term::Abs) &&
           !is_constant(step.graph, step.subterms[subterm.operands[0]].value);
  });
}

bool is_square_plus_c(StepGraph& step) {
  const ComplexNode square = complex_power(step.graph, step.z, 2);
  return step.next == ComplexNode{step.graph.add(square.re, step.c.re), step.graph.add(square.im, step.c.im)};
}

}  // namespace

FormulaTraits traits_of(const Formula& formula) {
  FormulaTraits traits{.conformal = true, .polynomial = true, .adds_point = !formula.julia};
  for (const Tree& tree : formula.steps) {
    StepGraph step = graph_of(tree);
    const bool quadratic = is_square_plus_c(step);
    traits.is_quadratic = quadratic && formula.steps.size() == 1;
    traits.conformal = traits.conformal && (quadratic || is_conformal(step));
    const auto degrees = node_degrees(step);
    traits.polynomial = traits.polynomial && degrees[step.next.re] && degrees[step.next.im];
    traits.adds_point = traits.adds_point && (quadratic || adds_c(step));
    traits.growth.push_back(quadratic ? Growth{2, 0} : growth_of(step, formula.julia));
  }
  return traits;
}

bool escape_is_final(const Formula& formula, double bailout) {
  // An orbit starts at c. Either that is within the bailout, or |z| has not fallen since; so |c| <= |z|.
  const Bound c = formula.julia ? bound_of_constant(big_of(*formula.julia, constant_bits)) : Bound{0, 1, 1};
  return std::ranges::all_of(formula.steps, [&](const Tree& tree) {
    const MaybeBound bound = bound_of_step(graph_of(tree), c, bailout);
    return bound && bound->degree >= 1 &&
           bound->least * std::pow(static_cast<long double>(bailout), bound->degree - 1) >= 1;
  });
}

}  // namespace escapade
