#include "formula/expansion.hpp"

#include <cmath>

namespace escapade {
namespace {

constexpr Dependence not_rational{.expands = false};

Dependence joined(Term term, Dependence a, Dependence b) {
  if (!a.uses_z()) std::swap(a, b);
  if (b.uses_z() && a.conjugated != b.conjugated) return not_rational;
  const unsigned divisor_degree = a.divisor_degree + b.divisor_degree;
  if (term == Term::Mul) {
    unsigned lowest = a.lowest + (b.has_constant ? 0 : b.lowest);
    if (a.has_constant && b.uses_z()) lowest = std::min(lowest, b.lowest);
    return {true, a.conjugated, a.degree + b.degree, lowest, a.has_constant && b.has_constant, divisor_degree};
  }
  return {true,
          a.conjugated,
          std::max(a.degree + b.divisor_degree, b.degree + a.divisor_degree),
          b.uses_z() ? std::min(a.lowest, b.lowest) : a.lowest,
          a.has_constant || b.has_constant,
          divisor_degree};
}

Dependence inverted(Dependence a) { return {true, a.conjugated, a.divisor_degree, 0, true, a.degree}; }

Dependence raised(Dependence a, std::optional<double> exponent) {
  if (!exponent || *exponent != std::round(*exponent)) return not_rational;
  if (*exponent < 0) a = inverted(a);
  const auto whole = static_cast<unsigned>(std::abs(*exponent));
  if (whole == 0) return {};
  return {true,
          a.conjugated,
          a.degree * whole,
          a.has_constant ? a.lowest : a.lowest * whole,
          a.has_constant,
          a.divisor_degree * whole};
}

Dependence dependence_of(const Subterm& subterm, Dependence a, Dependence b) {
  if (subterm.term == Term::Z) return {.degree = 1, .lowest = 1, .has_constant = false};
  if (!a.uses_z() && !b.uses_z()) return {};
  if (!a.expands || !b.expands) return not_rational;
  switch (subterm.term) {
    case Term::Add:
    case Term::Sub:
    case Term::Mul: return joined(subterm.term, a, b);
    case Term::Div: return b.uses_z() ? joined(Term::Mul, a, inverted(b)) : a;
    case Term::Pow: return b.uses_z() ? not_rational : raised(a, subterm.exponent);
    case Term::Conj: a.conjugated = !a.conjugated; return a;
    case Term::Neg: return a;
    default: return not_rational;
  }
}

template <class Test>
std::vector<std::size_t> outermost(const StepGraph& step, const std::vector<Dependence>& dependences, Test passes) {
  std::vector<std::size_t> found;
  for (std::vector<std::size_t> open = {step.subterms.size() - 1}; !open.empty();) {
    const std::size_t place = open.back();
    open.pop_back();
    if (!dependences[place].uses_z()) continue;
    const Subterm& subterm = step.subterms[place];
    if (dependences[place].expands && passes(place)) {
      found.push_back(place);
    } else {
      open.insert(open.end(), subterm.operands.begin(), subterm.operands.begin() + arity(subterm.term));
    }
  }
  return found;
}

}  // namespace

std::vector<Dependence> dependences_of(const StepGraph& step) {
  std::vector<Dependence> dependences;
  for (const Subterm& subterm : step.subterms) {
    std::array<Dependence, 2> operands;
    for (unsigned k = 0; k < arity(subterm.term); ++k) operands[k] = dependences[subterm.operands[k]];
    dependences.push_back(dependence_of(subterm, operands[0], operands[1]));
  }
  return dependences;
}

bool divides_by_z(const Subterm& subterm, const std::vector<Dependence>& dependences) {
  if (subterm.term == Term::Div) return dependences[subterm.operands[1]].uses_z();
  return subterm.exponent.value_or(0) < 0 && dependences[subterm.operands[0]].uses_z();
}

std::vector<std::size_t> rational_parts(const StepGraph& step) {
  return outermost(step, dependences_of(step), [](std::size_t) { return true; });
}

std::vector<std::size_t> mixed_parts(const StepGraph& step) {
  const std::vector<Dependence> dependences = dependences_of(step);
  return outermost(step, dependences, [&](std::size_t place) {
    const Subterm& subterm = step.subterms[place];
    const Dependence& whole = dependences[place];
    return divides_by_z(subterm, dependences) ||
           (arity(subterm.term) == 2 && dependences[subterm.operands[0]].uses_z() &&
            dependences[subterm.operands[1]].uses_z() && (whole.lowest != whole.degree || whole.divisor_degree > 0));
  });
}

}  // namespace escapade
