#include "cli/formula_help.hpp"

#include <fmt/format.h>

#include "formula/named.hpp"

namespace escapade {
namespace {

constexpr std::string_view expression_help = R"(
A typed formula is the step from z to the next z, as in --formula "z^3 - a*z + c" --param a=0.5,0.1.
  values      z, zprev, c (or pixel), i, pi, numbers, and the names of --param
  operators   + - * / ^
  functions   conj re im abs arg exp log sqrt sin cos tan sinh cosh tanh
  newton(F)   the step of Newton's method for the function F of z
  w = A; B    the step B, in which w stands for A
  A; B        the steps A and B in turn, each of which may be a name
)";

// Gives the flags that a name stands for, besides its expression.
std::string flags_of(const NamedFormula& row) {
  std::string flags;
  if (row.power > 0) flags += fmt::format(" --power {}", row.power);
  if (!row.parameter[0].empty()) flags += fmt::format(" --param {}={}", row.parameter[0], row.parameter[1]);
  if (!row.start.empty()) flags += fmt::format(" --start {}", row.start);
  flags += fmt::format(" --bailout {:g}", row.rule.bailout);
  if (row.rule.converge > 0) flags += fmt::format(" --converge {:g}", row.rule.converge);
  return flags;
}

}  // namespace

std::string formula_help() {
  std::string text = "The names for --formula, with their steps and the defaults that they bring:\n";
  for (const NamedFormula& row : named_formulas())
    text += fmt::format("  {:<14}{}\n  {:<13}{}\n", row.name, row.text(),
                        row.other_name.empty() ? "" : fmt::format("({})", row.other_name), flags_of(row));
  return text.append(expression_help);
}

}  // namespace escapade
