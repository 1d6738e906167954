// A formula is a cycle of steps, each named or typed.
#pragma once

#include <optional>
#include <string_view>
#include <vector>

#include "formula/tree.hpp"

namespace escapade {

constexpr std::size_t longest_formula = 4000;  // This counts bytes.
constexpr unsigned highest_named_power = 64;
constexpr std::size_t most_phases = 32;                // A phase is one step of the cycle.
constexpr std::size_t most_formula_operations = 4000;  // This counts the real operations of all steps.

enum class Precision { Double, Single };

struct FormulaChoice {
  std::string text = "mandelbrot";  // The text is a name or an expression.
  std::optional<unsigned> power;    // Only a named formula takes a power, which is 2 by default.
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

// The home view shows the whole set at 16:9.
struct Home {
  ExactComplex center;
  Decimal zoom;
};

Home home_of(const Formula& formula);

}  // namespace escapade
