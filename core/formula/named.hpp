// Declares the formulas that have names.
#pragma once

#include <array>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

namespace escapade {

// An orbit ends outside the bailout, or once a step moves it by less than `converge`, if that is not 0.
struct StoppingRule {
  double bailout = 2;
  double converge = 0;

  friend bool operator==(const StoppingRule&, const StoppingRule&) = default;
};

struct NamedFormula {
  std::string_view name;
  std::string_view other_name;
  std::string_view expression;           // {0} is the power.
  std::array<std::string_view, 3> home;  // These are the center and the zoom at the usual power.
  unsigned power = 2;                    // This is the usual power, or 0 for an expression without one.
  std::string_view start;
  std::array<std::string_view, 2> parameter;  // These are the name and the real value of its parameter, if it has one.
  StoppingRule rule;

  [[nodiscard]] std::string text(std::optional<unsigned> other_power = {}) const;
};

std::span<const NamedFormula> named_formulas();
std::vector<std::string_view> formula_names();

// Gives the row that the text names, or null.
const NamedFormula* find_named(std::string_view text);

// Gives the rule that suits a formula's text: that of its first name that has one, or that of Newton's method.
StoppingRule usual_rule_of(std::string_view text);

// Tells whether the text, or a name in it, uses this word.
bool formula_has_word(std::string_view text, std::string_view word);

}  // namespace escapade
