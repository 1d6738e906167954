// Finds the parts of a step that are polynomials in z or in conj(z), and expands them into powers.
#pragma once

#include <algorithm>
#include <vector>

#include "formula/lower.hpp"

namespace escapade {

// This says how a subterm depends on z, as written: nothing is taken to cancel.
struct Dependence {
  bool expands = true;      // It is a polynomial in z or in conj(z). The members below hold only then.
  bool conjugated = false;  // The polynomial is in conj(z).
  unsigned degree = 0;
  unsigned lowest = 0;  // This is the lowest power above the constant term.
  bool has_constant = true;

  [[nodiscard]] bool uses_z() const { return !expands || degree > 0; }
};

// Gives one for each subterm.
std::vector<Dependence> dependences_of(const StepGraph& step);

// Lists the outermost subterms that use z and expand.
std::vector<std::size_t> polynomial_parts(const StepGraph& step);

// Lists the outermost sums and products that expand and join unlike powers of z. Only in these can terms cancel
// near a critical point.
std::vector<std::size_t> mixed_parts(const StepGraph& step);

// Gives the coefficients of a subterm that expands, lowest first, in powers of z - center or of its conjugate. The
// arithmetic has a type Value, value(ComplexNode), and vanishes, sum, product, negative, conjugate and inverse.
template <class Arithmetic>
class Expansion {
 public:
  using Value = typename Arithmetic::Value;
  using Powers = std::vector<Value>;

  Expansion(const StepGraph& step, Arithmetic& arithmetic, ComplexNode center)
      : step_(step), dependences_(dependences_of(step)), arithmetic_(arithmetic), center_(center) {}

  Powers of(std::size_t place) {
    const Subterm& subterm = step_.subterms[place];
    if (!dependences_[place].uses_z()) return {arithmetic_.value(subterm.value)};
    if (subterm.term == Term::Z) return {arithmetic_.value(center_), arithmetic_.value({Graph::one})};
    Powers a = of(subterm.operands[0]);
    switch (subterm.term) {
      case Term::Add: return sum(std::move(a), of(subterm.operands[1]));
      case Term::Sub: return sum(std::move(a), negative(of(subterm.operands[1])));
      case Term::Mul: return product(a, of(subterm.operands[1]));
      case Term::Div: return product(a, {arithmetic_.inverse(of(subterm.operands[1])[0])});
      case Term::Pow: return power(a, static_cast<unsigned>(*subterm.exponent));
      case Term::Neg: return negative(std::move(a));
      default: return conjugate(std::move(a));
    }
  }

 private:
  Powers negative(Powers a) {
    for (Value& value : a) value = arithmetic_.negative(value);
    return a;
  }

  Powers conjugate(Powers a) {
    for (Value& value : a) value = arithmetic_.conjugate(value);
    return a;
  }

  Powers sum(Powers a, const Powers& b) {
    a.resize(std::max(a.size(), b.size()), arithmetic_.value({}));
    for (std::size_t k = 0; k < b.size(); ++k) a[k] = arithmetic_.sum(a[k], b[k]);
    return a;
  }

  Powers product(const Powers& a, const Powers& b) {
    Powers result(a.size() + b.size() - 1, arithmetic_.value({}));
    for (std::size_t j = 0; j < a.size(); ++j) {
      if (arithmetic_.vanishes(a[j])) continue;
      for (std::size_t k = 0; k < b.size(); ++k) {
        if (!arithmetic_.vanishes(b[k]))
          result[j + k] = arithmetic_.sum(result[j + k], arithmetic_.product(a[j], b[k]));
      }
    }
    return result;
  }

  Powers power(const Powers& a, unsigned exponent) {
    if (exponent == 1) return a;
    const Powers half = power(a, exponent / 2);
    const Powers even = product(half, half);
    return exponent % 2 == 0 ? even : product(even, a);
  }

  const StepGraph& step_;
  std::vector<Dependence> dependences_;
  Arithmetic& arithmetic_;
  ComplexNode center_;
};

}  // namespace escapade
