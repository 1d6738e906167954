#include "formula/traits.hpp"

#include <algorithm>
#include <cmath>
#include <map>

#include "formula/evaluate.hpp"
#include "formula/lower.hpp"

namespace escapade {
namespace {

// least · r^degree <= |value| <= most · r^degree, wherever r = |z| is at least some radius.
struct Bound {
  long double least = 0;
  long double most = 0;
  long double degree = 0;
};

using MaybeBound = std::optional<Bound>;

Bound bound_of_constant(const BigFloat& re, const BigFloat& im) {
  BigFloat modulus(constant_bits);
  mpfr_hypot(modulus.get(), re.get(), im.get(), MPFR_RNDN);
  const long double size = mpfr_get_ld(modulus.get(), MPFR_RNDN);
  return {size, size, 0};
}

Bound bound_of_julia(const ExactComplex& c) {
  return bound_of_constant(BigFloat(c.re, constant_bits), BigFloat(c.im, constant_bits));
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
      // Each of these is within exp |w|.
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

bool is_constant(const Graph& graph, ComplexNode value) { return graph[value.re].constant && graph[value.im].constant; }

MaybeBound bound_of_step(const StepGraph& step, Bound c, long double radius) {
  std::vector<BigFloat> constants;
  fold_constants(step.graph, constants);
  std::map<std::pair<NodeId, NodeId>, MaybeBound> known = {{modulus_key(step.graph, step.z), Bound{1, 1, 1}},
                                                           {modulus_key(step.graph, step.c), c}};
  std::vector<MaybeBound> bounds;
  for (const Subterm& subterm : step.subterms) {
    MaybeBound& bound = known[modulus_key(step.graph, subterm.value)];
    if (is_constant(step.graph, subterm.value)) {
      bound = bound_of_constant(constants[subterm.value.re], constants[subterm.value.im]);
    } else if (!bound && bounds[subterm.operands[0]]) {
      bound = bound_of_operation(subterm, *bounds[subterm.operands[0]], bounds[subterm.operands[1]], radius);
    }
    if (bound && !std::isfinite(bound->least + bound->most)) bound.reset();
    bounds.push_back(bound);
  }
  return bounds.back();
}

Growth growth_of(const StepGraph& step, const std::optional<ExactComplex>& julia) {
  // Against an endless z, any range of c serves: it either vanishes, or keeps the two bounds apart.
  const MaybeBound bound = bound_of_step(step, julia ? bound_of_julia(*julia) : Bound{0, 1, 0}, HUGE_VALL);
  if (!bound || bound->degree <= 0 || bound->least <= 0 || bound->least != bound->most) return {};
  return {static_cast<double>(bound->degree), static_cast<double>(std::log2(bound->least))};
}

bool is_conformal(const StepGraph& step) {
  return std::ranges::none_of(step.subterms, [&](const Subterm& subterm) {
    const Term term = subterm.term;
    return (term == Term::Conj || term == Term::Re || term == Term::Im || term == Term::Abs) &&
           !is_constant(step.graph, step.subterms[subterm.operands[0]].value);
  });
}

bool is_polynomial(const StepGraph& step) {
  constexpr std::array allowed = {Op::Input, Op::Add, Op::Sub, Op::Neg, Op::Mul, Op::Abs};
  const std::vector<unsigned> uses = use_counts(step.graph, step.outputs());
  for (NodeId id = 0; id < uses.size(); ++id) {
    const Node& node = step.graph[id];
    if (uses[id] > 0 && !node.constant && std::ranges::find(allowed, node.op) == allowed.end()) return false;
  }
  return true;
}

bool is_square_plus_c(StepGraph& step) {
  const ComplexNode square = complex_power(step.graph, step.z, 2);
  return step.next == ComplexNode{step.graph.add(square.re, step.c.re), step.graph.add(square.im, step.c.im)};
}

}  // namespace

FormulaTraits traits_of(const Formula& formula) {
  FormulaTraits traits{.conformal = true, .polynomial = true};
  for (const Tree& tree : formula.steps) {
    StepGraph step = graph_of(tree);
    const bool quadratic = is_square_plus_c(step);
    traits.is_quadratic = quadratic && formula.steps.size() == 1;
    traits.conformal = traits.conformal && (quadratic || is_conformal(step));
    traits.polynomial = traits.polynomial && is_polynomial(step);
    traits.growth.push_back(quadratic ? Growth{2, 0} : growth_of(step, formula.julia));
  }
  return traits;
}

bool escape_is_final(const Formula& formula, double bailout) {
  // An orbit starts at c. Either that is within the bailout, or |z| has not fallen since; so |c| <= |z|.
  const Bound c = formula.julia ? bound_of_julia(*formula.julia) : Bound{0, 1, 1};
  return std::ranges::all_of(formula.steps, [&](const Tree& tree) {
    const MaybeBound bound = bound_of_step(graph_of(tree), c, bailout);
    return bound && bound->degree >= 1 &&
           bound->least * std::pow(static_cast<long double>(bailout), bound->degree - 1) >= 1;
  });
}

}  // namespace escapade
