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

// An orbit that has left the radius, and has not come nearer to 0 since, has |zprev| <= |z|.
MaybeBound bound_of_step(const StepGraph& step, std::span<const BigFloat> constants, Bound c, long double radius) {
  std::map<std::pair<NodeId, NodeId>, MaybeBound> known = {{modulus_key(step.graph, step.z), Bound{1, 1, 1}},
                                                           {modulus_key(step.graph, step.c), c},
                                                           {modulus_key(step.graph, step.previous), Bound{0, 1, 1}}};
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

class EscapeProof {
 public:
  EscapeProof(const Formula& formula, double bailout) : bailout_(bailout) {
    for (const Tree& tree : formula.steps) {
      StepGraph step = graph_of(tree);
      std::vector<BigFloat> constants = fold_constants(step.graph);
      steps_.emplace_back(std::move(step), std::move(constants));
    }
  }

  [[nodiscard]] bool holds_for(Bound c) const {
    return std::ranges::all_of(steps_, [&](const auto& step) {
      const MaybeBound bound = bound_of_step(step.first, step.second, c, bailout_);
      return bound && bound->degree >= 1 && bound->least * std::pow(bailout_, bound->degree - 1) >= 1;
    });
  }

 private:
  std::vector<std::pair<StepGraph, std::vector<BigFloat>>> steps_;
  long double bailout_;
};

// Gives log2 |step(z)| at z = 2^log2_radius · direction, where zprev has this share of z's logarithm.
double log2_of_image(const StepGraph& step, const BigComplex& c, std::complex<double> direction, int log2_radius,
                     double previous_share = 0) {
  const auto log2_previous = static_cast<int>(log2_radius * previous_share);
  const std::array inputs = {big_of(direction.real(), log2_radius),
                             big_of(direction.imag(), log2_radius),
                             c.re,
                             c.im,
                             big_of(0.6, log2_previous),
                             big_of(0.8, log2_previous)};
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
  const bool uses_previous = std::ranges::count(step.subterms, Term::Previous, &Subterm::term) > 0;
  std::optional<double> degree;
  std::vector<double> leads;
  for (int k = 0; k < directions; ++k) {
    const std::complex<double> direction = std::polar(1.0, 2 * std::numbers::pi * k / directions);
    const double near = log2_of_image(step, c, direction, log2_radius);
    const double own_degree = (log2_of_image(step, c, direction, 2 * log2_radius) - near) / log2_radius;
    degree = degree.value_or(own_degree);
    const bool is_degree = own_degree > tolerance && own_degree <= highest_degree + tolerance;
    if (!is_degree || std::abs(own_degree - *degree) >= tolerance) return {};
    // The formula may grow faster through zprev, which is about as large as that root of z.
    if (uses_previous && !(std::abs(log2_of_image(step, c, direction, log2_radius, 1 / own_degree) - near) < tolerance))
      return {};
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
    return !is_holomorphic(subterm.term) && !is_constant(step.graph, step.subterms[subterm.operands[0]].value);
  });
}

bool is_square_plus_c(StepGraph& step) {
  const ComplexNode square = complex_power(step.graph, step.z, 2);
  return step.next == ComplexNode{step.graph.add(square.re, step.c.re), step.graph.add(square.im, step.c.im)};
}

bool adds_to_square(const Tree& tree, StepGraph& step) {
  const Tree* first = &tree;
  const auto is_fixed = [](const Tree& part) { return !part.mentions(Term::Z) && !part.mentions(Term::Previous); };
  while (first->term == Term::Add || first->term == Term::Sub) {
    const bool is_second = first->term == Term::Add && is_fixed(first->operands[0]);
    if (!is_second && !is_fixed(first->operands[1])) return false;
    first = &first->operands[is_second ? 1 : 0];
  }
  return lower(step.graph, *first, step).back().value == complex_power(step.graph, step.z, 2);
}

}  // namespace

FormulaTraits traits_of(const Formula& formula) {
  FormulaTraits traits{.conformal = !formula.start || is_conformal(graph_of(*formula.start)),
                       .polynomial = true,
                       .adds_point = !formula.julia && !(formula.start && formula.start->mentions(Term::C)),
                       .uses_previous = formula.mentions(Term::Previous),
                       .has_parameters = formula.mentions(Term::Parameter)};
  for (const Tree& tree : formula.steps) {
    StepGraph step = graph_of(tree);
    const bool quadratic = is_square_plus_c(step);
    traits.is_quadratic = quadratic && formula.steps.size() == 1 && traits.conformal;
    traits.adds_to_square = formula.steps.size() == 1 && (quadratic || adds_to_square(tree, step));
    traits.conformal = traits.conformal && (quadratic || is_conformal(step));
    traits.polynomial = traits.polynomial && is_polynomial(step);
    traits.adds_point = traits.adds_point && (quadratic || adds_c(step));
    traits.growth.push_back(quadratic ? Growth{2, 0} : growth_of(step, formula.julia));
    traits.growth_varies = traits.growth_varies || traits.has_parameters ||
                           (formula.julia && !quadratic && growth_of(step, std::nullopt).lead_varies);
  }
  return traits;
}

bool escape_is_final(const Formula& formula, double bailout) {
  const EscapeProof proof(formula, bailout);
  if (formula.julia) return proof.holds_for(bound_of_constant(big_of(*formula.julia, constant_bits)));
  // An orbit starts at c. Either that is within the bailout, or |z| has not fallen since; so |c| <= |z|.
  return !formula.start && proof.holds_for({0, 1, 1});
}

Annulus where_escape_is_final(const Formula& formula, double bailout) {
  if (escape_is_final(formula, bailout)) return {0, HUGE_VAL};
  const EscapeProof proof(formula, bailout);
  const auto holds = [&](double least, double most) { return proof.holds_for({least, most, 0}); };
  // Moves an edge at which the proof holds towards one that is 2^64 times as large or as small, by bisection.
  const auto widened = [](double edge, double direction, const auto& holds_at) {
    for (int halvings = 0; halvings < 13; ++halvings) {
      if (const double tried = edge * std::exp2(std::ldexp(32 * direction, -halvings)); holds_at(tried)) edge = tried;
    }
    return edge;
  };
  for (const double middle : {1.0, 0x1p-4, 0x1p4, 0x1p-16}) {
    if (formula.julia || !holds(middle, middle)) continue;
    const double most = widened(middle, 1, [&](double edge) { return holds(middle, edge); });
    return {holds(0, most) ? 0 : widened(middle, -1, [&](double edge) { return holds(edge, most); }), most};
  }
  return {};
}

}  // namespace escapade
