// A formula is a cycle of steps, each named or typed, with its parameters and its start.
#pragma once

#include <map>
#include <optional>
#include <string_view>
#include <vector>

#include "formula/named.hpp"
#include "formula/tree.hpp"

namespace escapade {

constexpr std::size_t longest_formula = 4000;  // This counts bytes.
constexpr unsigned highest_named_power = 64;
constexpr std::size_t most_phases = 32;                // A phase is one step of the cycle.
constexpr std::size_t most_formula_operations = 4000;  // This counts the real operations of all steps.
constexpr std::size_t most_parameters = 12;

enum class Precision { Double, Single };

struct FormulaChoice {
  std::string text = "mandelbrot";  // The text is a name or an expression.
  std::optional<unsigned> power;    // Only a named formula takes a power.
  std::optional<ExactComplex> julia;
  std::map<std::string, ExactComplex> parameters;  // A named formula has values for those that are left out.
  std::optional<std::string> start;                // The default is a named formula's own start, or else the point.

  friend bool operator==(const FormulaChoice&, const FormulaChoice&) = default;
};

struct Formula {
  std::vector<Tree> steps;
  std::optional<ExactComplex> julia;
  std::string text;           // Messages name the formula by this.
  std::optional<Tree> start;  // The first z is this function of c. Without one, z starts at the point.
  double converge = 0;        // An orbit also ends once a step has moved z by less than this.

  [[nodiscard]] bool mentions(Term term) const {
    return (start && start->mentions(term)) ||
           std::ranges::any_of(steps, [=](const Tree& step) { return step.mentions(term); });
  }
};

// A start at a critical point is correct to so many bits. Throws InputError, which begins with the flag that is at
// fault. For a mistake in a text it has three lines: the cause and the fix, the text, and a caret.
Formula make_formula(const FormulaChoice& choice, std::int64_t start_bits = 256);

// Lets the orbits end by converging, to within a tolerance above 0.
Formula converging(Formula formula, double tolerance);

// Gives the formula with parameters that have no special values, for all that must not depend on them.
Formula with_typical_parameters(Formula formula);

// The home view shows the whole set at 16:9.
struct Home {
  ExactComplex center;
  Decimal zoom;
};

Home home_of(const Formula& formula);

}  // namespace escapade
