// Finds the parts of a step that are rational functions of z or of conj(z), and expands them into powers.
#pragma once

#include <algorithm>
#include <vector>

#include "formula/lower.hpp"

namespace escapade {

// This says how a subterm depends on z, as written: nothing is taken to cancel.
struct Dependence {
  bool expands = true;      // It is a rational function of z or of conj(z). The members below hold only then.
  bool conjugated = false;  // The function is one of conj(z).
  unsigned degree = 0;      // This and the next two members describe the numerator.
  unsigned lowest = 0;      // This is the lowest power above the constant term.
  bool has_constant = true;
  unsigned divisor_degree = 0;

  [[nodiscard]] bool uses_z() const { return !expands || degree > 0 || divisor_degree > 0; }
};

// Gives one for each subterm.
std::vector<Dependence> dependences_of(const StepGraph& step);

// Lists the outermost subterms that use z and expand.
std::vector<std::size_t> rational_parts(const StepGraph& step);

// Lists the outermost sums and products that expand and join unlike powers of z. Only in these can terms cancel
// near a critical point. Quotients by a term with z are listed too.
std::vector<std::size_t> mixed_parts(const StepGraph& step);

// Tells whether the subterm itself divides by a term with z.
bool divides_by_z(const Subterm& subterm, const std::vector<Dependence>& dependences);

// Gives the coefficients of the numerator and the denominator of a subterm that expands, lowest first, in powers of z -
// center or of its conjugate. The arithmetic has a type Value, value(ComplexNode), and vanishes, sum, product,
// negative, conjugate and inverse.
template <class Arithmetic>
class Expansion {
 public:
  using Value = typename Arithmetic::Value;
  using Powers = std::vector<Value>;

  struct Ratio {
    Powers numerator;
    Powers denominator;  // A polynomial has none.
  };

  Expansion(const StepGraph& step, Arithmetic& arithmetic, ComplexNode center)
      : step_(step), dependences_(dependences_of(step)), arithmetic_(arithmetic), center_(center) {}

  Ratio of(std::size_t place) {
    const Subterm& subterm = step_.subterms[place];
    if (!dependences_[place].uses_z()) return {{arithmetic_.value(subterm.value)}};
    if (subterm.term == Term::Z) return {{arithmetic_.value(center_), arithmetic_.value({Graph::one})}};
    Ratio a = of(subterm.operands[0]);
    if (subterm.term == Term::Neg) return {negative(std::move(a.numerator)), a.denominator};
    if (subterm.term == Term::Conj) return {conjugate(std::move(a.numerator)), conjugate(std::move(a.denominator))};
    if (subterm.term == Term::Pow) {
      if (*subterm.exponent < 0) a = inverse(std::move(a));
      const auto exponent = static_cast<unsigned>(std::abs(*subterm.exponent));
      return {power(a.numerator, exponent), power(a.denominator, exponent)};
    }
    Ratio b = of(subterm.operands[1]);
    if (subterm.term == Term::Sub) b.numerator = negative(std::move(b.numerator));
    if (subterm.term == Term::Div) b = inverse(std::move(b));
    const bool adds = subterm.term == Term::Add || subterm.term == Term::Sub;
    Powers first = product(a.numerator, adds ? b.denominator : b.numerator);
    if (adds) first = sum(std::move(first), product(b.numerator, a.denominator));
    return {std::move(first), product(a.denominator, b.denominator)};
  }

  // Gives the numerator of the derivative.
  Powers derivative(const Ratio& a) {
    if (a.denominator.empty()) return derivative(a.numerator);
    const Powers first = product(derivative(a.numerator), a.denominator);
    return sum(first, negative(product(a.numerator, derivative(a.denominator))));
  }

 private:
  Ratio inverse(Ratio a) {
    if (!a.denominator.empty()) return {std::move(a.denominator), std::move(a.numerator)};
    if (a.numerator.size() == 1) return {{arithmetic_.inverse(a.numerator[0])}};
    return {{arithmetic_.value({Graph::one})}, std::move(a.numerator)};
  }

  Powers derivative(const Powers& a) {
    Powers result(std::max<std::size_t>(a.size() - 1, 1), arithmetic_.value({}));
    Value factor = arithmetic_.value({});
    for (std::size_t k = 1; k < a.size(); ++k) {
      factor = arithmetic_.sum(factor, arithmetic_.value({Graph::one}));
      result[k - 1] = arithmetic_.product(a[k], factor);
    }
    return result;
  }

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
    if (a.empty() || b.empty()) return a.empty() ? b : a;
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
