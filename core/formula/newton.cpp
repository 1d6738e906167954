// Derives the step of Newton's method from a function's tree.
#include <optional>

#include "formula/tree.hpp"

namespace escapade {
namespace {

class Differentiation {
 public:
  Differentiation(std::size_t at, TermBudget& budget) : at_(at), budget_(budget) {}

  // Gives the derivative by z, or nothing for a tree without z.
  std::optional<Tree> of(const Tree& tree) {
    if (tree.operands.empty()) return tree.term == Term::Z ? std::optional(number("1")) : std::nullopt;
    std::optional<Tree> sum;
    for (std::size_t which = 0; which < tree.operands.size(); ++which) {
      std::optional<Tree> inner = of(tree.operands[which]);
      if (!inner) continue;
      Tree part = chained(tree, which, std::move(*inner));
      sum = sum ? make(Term::Add, std::move(*sum), std::move(part)) : std::move(part);
    }
    return sum;
  }

 private:
  // Multiplies the derivative of one operand by the tree's derivative by that operand.
  Tree chained(const Tree& tree, std::size_t which, Tree inner) {
    const auto operand = [&](std::size_t index) { return budget_.copy(tree.operands[index], at_); };
    const auto whole = [&] { return budget_.copy(tree, at_); };
    const auto times = [&](Tree factor) {
      return inner.term == Term::Number && inner.number == Decimal("1") ? factor
                                                                        : make(Term::Mul, std::move(factor), inner);
    };
    const auto over = [&](Tree divisor) { return make(Term::Div, std::move(inner), std::move(divisor)); };
    const auto squared = [&](Tree base) { return make(Term::Pow, std::move(base), number("2")); };
    switch (tree.term) {
      case Term::Add: return inner;
      case Term::Sub: return which == 0 ? std::move(inner) : make(Term::Neg, std::move(inner));
      case Term::Neg: return make(Term::Neg, std::move(inner));
      case Term::Mul: return times(operand(1 - which));
      case Term::Div:
        return which == 0 ? over(operand(1)) : make(Term::Neg, times(make(Term::Div, whole(), operand(1))));
      case Term::Pow:
        if (which == 1) return times(make(Term::Mul, whole(), make(Term::Log, operand(0))));
        return times(
            make(Term::Mul, operand(1), make(Term::Pow, operand(0), make(Term::Sub, operand(1), number("1")))));
      case Term::Exp: return times(whole());
      case Term::Log: return over(operand(0));
      case Term::Sqrt: return over(make(Term::Mul, number("2"), whole()));
      case Term::Sin: return times(make(Term::Cos, operand(0)));
      case Term::Cos: return make(Term::Neg, times(make(Term::Sin, operand(0))));
      case Term::Tan: return over(squared(make(Term::Cos, operand(0))));
      case Term::Sinh: return times(make(Term::Cosh, operand(0)));
      case Term::Cosh: return times(make(Term::Sinh, operand(0)));
      case Term::Tanh: return over(squared(make(Term::Cosh, operand(0))));
      default: throw ParseError(tree.at, "this has no complex derivative, which newton needs; type the step itself");
    }
  }

  [[nodiscard]] Tree number(std::string_view text) const { return {Term::Number, at_, {}, Decimal(text)}; }
  template <class... Operands>
  [[nodiscard]] Tree make(Term term, Operands... operands) const {
    return branch(term, at_, std::move(operands)...);
  }

  std::size_t at_;
  TermBudget& budget_;
};

}  // namespace

Tree newton_step(Tree function, std::size_t at, TermBudget& budget) {
  // Each level of nesting doubles the function at least, so the function counts as a copy too.
  std::optional<Tree> derivative = Differentiation(at, budget).of(budget.copy(function, at));
  if (!derivative) throw ParseError(at, "newton needs a function of z; write one such as newton(z^3 - 1)");
  return branch(Term::Sub, at, Tree{Term::Z, at}, branch(Term::Div, at, std::move(function), std::move(*derivative)));
}

}  // namespace escapade
