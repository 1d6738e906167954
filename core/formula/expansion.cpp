#include "formula/expansion.hpp"

#include <cmath>

namespace escapade {
namespace {

constexpr Dependence not_a_polynomial{.expands = false};

Dependence joined(Term term, Dependence a, Dependence b) {
  if (!a.uses_z()) std::swap(a, b);
  if (b.uses_z() && a.conjugated != b.conjugated) return not_a_polynomial;
  if (term == Term::Mul) {
    unsigned lowest = a.lowest + (b.has_constant ? 0 : b.lowest);
    if (a.has_constant && b.uses_z()) lowest = std::min(lowest, b.lowest);
    return {true, a.conjugated, a.degree + b.degree, lowest, a.has_constant && b.has_constant};
  }
  return {true, a.conjugated, std::max(a.degree, b.degree), b.uses_z() ? std::min(a.lowest, b.lowest) : a.lowest,
          a.has_constant || b.has_constant};
}

Dependence raised(Dependence a, std::optional<double> exponent) {
  if (!exponent || *exponent < 0 || *exponent != std::round(*exponent)) return not_a_polynomial;
  const auto whole = static_cast<unsigned>(*exponent);
  if (whole == 0) return {};
  return {true, a.conjugated, a.degree * whole, a.has_constant ? a.lowest : a.lowest * whole, a.has_constant};
}

Dependence dependence_of(const Subterm& subterm, Dependence a, Dependence b) {
  if (subterm.term == Term::Z) return {.degree = 1, .lowest = 1, .has_constant = false};
  if (!a.uses_z() && !b.uses_z()) return {};
  if (!a.expands || !b.expands) return not_a_polynomial;
  switch (subterm.term) {
    case Term::Add:
    case Term::Sub:
    case Term::Mul: return joined(subterm.term, a, b);
    case Term::Div: return b.uses_z() ? not_a_polynomial : a;
    case Term::Pow: return b.uses_z() ? not_a_polynomial : raised(a, subterm.exponent);
    case Term::Conj: a.conjugated = !a.conjugated; return a;
    case Term::Neg: return a;
    default: return not_a_polynomial;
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

std::vector<std::size_t> polynomial_parts(const StepGraph& step) {
  return outermost(step, dependences_of(step), [](std::size_t) { return true; });
}

std::vector<std::size_t> mixed_parts(const StepGraph& step) {
  const std::vector<Dependence> dependences = dependences_of(step);
  return outermost(step, dependences, [&](std::size_t place) {
    const Subterm& subterm = step.subterms[place];
    return arity(subterm.term) == 2 && dependences[subterm.operands[0]].uses_z() &&
           dependences[subterm.operands[1]].uses_z() && dependences[place].lowest != dependences[place].degree;
  });
}

}  // namespace escapade
