// A formula: a cycle of steps, each named or typed.
#pragma once

#include <optional>
#include <string_view>
#include <vector>

#include "formula/tree.hpp"
#include "numbers/precision.hpp"

namespace escapade {

constexpr std::size_t longest_formula = 4000;  // Bytes.
constexpr unsigned highest_named_power = 64;
constexpr std::size_t most_phases = 32;
constexpr std::size_t most_formula_operations = 4000;  // Real ones, in all steps together.

struct FormulaChoice {
  std::string text = "mandelbrot";  // A name or an expression.
  std::optional<unsigned> power;    // Of a named formula; 2 when empty.
  std::optional<ExactComplex> julia;

  friend bool operator==(const FormulaChoice&, const FormulaChoice&) = default;
};

struct Formula {
  std::vector<Tree> steps;
  std::optional<ExactComplex> julia;
  std::string text;  // Messages name the formula by this.
};

// Throws InputError. For a mistake in the text it has three lines: the cause and the fix, the formula, and a caret.
Formula make_formula(const FormulaChoice& choice);

std::vector<std::string_view> formula_names();

// A view of the whole set at 16:9.
struct Home {
  ExactComplex center;
  Decimal zoom;
};

Home home_of(const Formula& formula);

}  // namespace escapade
