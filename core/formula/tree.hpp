// A tree holds one step of a formula as it was typed: an expression over complex numbers.
#pragma once

#include <algorithm>
#include <string_view>
#include <vector>

#include "base/error.hpp"
#include "numbers/decimal.hpp"

namespace escapade {

// Previous is zprev. A Parameter is one real part of a named parameter. A Word is of a vocabulary other than that of
// formulas, and has as many operands as that says.
// clang-format off
enum class Term {
  Z, C, Previous, I, Pi, Number, Parameter, Word,
  Add, Sub, Mul, Div, Pow,
  Neg, Conj, Re, Im, Abs, Arg, Exp, Log, Sqrt, Sin, Cos, Tan, Sinh, Cosh, Tanh
};
// clang-format on

constexpr unsigned arity(Term term) {
  if (term >= Term::Neg) return 1;
  return term >= Term::Add ? 2 : 0;
}

constexpr bool is_holomorphic(Term term) { return term < Term::Conj || term > Term::Arg; }

struct Tree {
  Term term = Term::Z;
  std::size_t at = 0;  // A message about this term points to this byte of the formula's text.
  std::vector<Tree> operands;
  Decimal number;          // A Number and a Parameter have this value.
  unsigned index = 0;      // The parts of a formula's parameters are numbered, and so are words.
  bool is_scaled = false;  // A Div scales its operands first, so that the norm of a large divisor cannot overflow.

  [[nodiscard]] bool mentions(Term other) const {
    return term == other || std::ranges::any_of(operands, [=](const Tree& tree) { return tree.mentions(other); });
  }
};

template <class... Operands>
Tree branch(Term term, std::size_t at, Operands... operands) {
  Tree tree{term, at};
  (tree.operands.push_back(std::move(operands)), ...);
  return tree;
}

// Gives the complex parameter with this number.
inline Tree parameter_tree(unsigned number, const ExactComplex& value) {
  Tree re{Term::Parameter, 0, {}, value.re, 2 * number};
  Tree im{Term::Parameter, 0, {}, value.im, 2 * number + 1};
  return branch(Term::Add, 0, std::move(re), branch(Term::Mul, 0, Tree{Term::I}, std::move(im)));
}

// An error with a place in the formula's text.
class ParseError : public InputError {
 public:
  ParseError(std::size_t at, std::string_view cause_and_fix) : InputError("{}", cause_and_fix), at_(at) {}
  [[nodiscard]] std::size_t at() const { return at_; }

 private:
  std::size_t at_;
};

// Names and derivatives repeat parts of a tree. This keeps a short text from growing into a huge one.
class TermBudget {
 public:
  // Throws ParseError, which points to `at`, when too many terms have been copied in all.
  Tree copy(const Tree& tree, std::size_t at) {
    spend(tree, at);
    return tree;
  }

 private:
  void spend(const Tree& tree, std::size_t at) {
    if (left_-- == 0) throw ParseError(at, "the formula is too large when it is written out; make it shorter");
    for (const Tree& operand : tree.operands) spend(operand, at);
  }

  std::size_t left_ = 8000;
};

// Gives z − f(z) / f′(z). Throws ParseError unless f uses z, and has a complex derivative.
Tree newton_step(Tree function, std::size_t at, TermBudget& budget);

}  // namespace escapade
