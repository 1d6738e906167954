// A tree holds one step of a formula as it was typed: an expression over complex numbers.
#pragma once

#include <algorithm>
#include <string_view>
#include <vector>

#include "base/error.hpp"
#include "numbers/decimal.hpp"

namespace escapade {

// clang-format off
enum class Term {
  Z, C, I, Pi, Number,
  Add, Sub, Mul, Div, Pow,
  Neg, Conj, Re, Im, Abs, Exp, Log, Sqrt, Sin, Cos, Sinh, Cosh
};
// clang-format on

struct Tree {
  Term term = Term::Z;
  std::size_t at = 0;  // A message about this term points to this byte of the formula's text.
  std::vector<Tree> operands;
  Decimal number;

  [[nodiscard]] bool mentions(Term other) const {
    return term == other || std::ranges::any_of(operands, [=](const Tree& tree) { return tree.mentions(other); });
  }
};

// An error with a place in the formula's text.
class ParseError : public InputError {
 public:
  ParseError(std::size_t at, std::string_view cause_and_fix) : InputError("{}", cause_and_fix), at_(at) {}
  [[nodiscard]] std::size_t at() const { return at_; }

 private:
  std::size_t at_;
};

constexpr unsigned deepest_nesting = 64;

// Parses the text from byte `start` to its end. `names` are offered for a misspelled word. Throws ParseError.
Tree parse_step(std::string_view text, std::size_t start = 0, const std::vector<std::string_view>& names = {});

}  // namespace escapade
