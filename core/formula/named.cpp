#include "formula/named.hpp"

#include "base/names.hpp"
#include "formula/parser.hpp"

namespace escapade {
namespace {

// An orbit of Newton's method comes back from however far a pole throws it.
constexpr StoppingRule newton_rule{1e10, 1e-6};
constexpr StoppingRule magnet_rule{100, 1e-6};

// Newton's step for z^p - 1 is written without z^p, which a large z would take past the range of a float.
constexpr auto named_rows = std::to_array<NamedFormula>({
    {"mandelbrot", "multibrot", "z^{0} + c", {"-0.65", "0", "1.5"}},
    {"burning-ship", "ship", "(abs(re(z)) + i*abs(im(z)))^{0} + c", {"-0.45", "-0.55", "1.5"}},
    {"tricorn", "mandelbar", "conj(z)^{0} + c", {"-0.4", "0", "1.05"}},
    {"celtic", "", "abs(re(z^{0})) + i*im(z^{0}) + c", {"-0.8", "0", "1.05"}},
    {"buffalo", "", "abs(re(z^{0})) + i*abs(im(z^{0})) + c", {"-0.75", "-0.6", "1.5"}},
    {"newton", "", "z - (z - z^(1 - {0}))/{0}", {"-0.2", "0", "1.3"}, 3, "", {}, newton_rule},
    {"nova", "", "z - r*(z - z^(1 - {0}))/{0} + c", {"-0.55", "0", "3"}, 3, "1", {"r", "1"}, newton_rule},
    {"magnet", "magnet1", "((z^2 + c - 1)/(2*z + c - 2))^2", {"1.3", "0", "0.8"}, 0, "0", {}, magnet_rule},
    {"magnet2",
     "",
     "k = (c - 1)*(c - 2); ((z^3 + 3*(c - 1)*z + k)/(3*z^2 + 3*(c - 2)*z + k + 1))^2",
     {"1.1", "0", "1.15"},
     0,
     "0",
     {},
     magnet_rule},
    {"phoenix", "", "z^{0} + c + p*zprev", {"-0.55", "0", "1.7"}, 2, "", {"p", "-0.5"}, {4}},
    {"lambda", "logistic", "c*z*(1 - z)", {"1", "0", "1.05"}, 0, "0.5", {}, {100}},
});

std::string bare_name(std::string_view text) {
  std::string name = lower_case(trim(text));
  std::erase_if(name, [](char letter) { return letter == '-' || letter == '_' || letter == ' '; });
  return name;
}

}  // namespace

std::string NamedFormula::text(std::optional<unsigned> other_power) const {
  return fmt::format(fmt::runtime(expression), other_power.value_or(power));
}

std::span<const NamedFormula> named_formulas() { return named_rows; }
std::vector<std::string_view> formula_names() { return names_in(named_rows); }

const NamedFormula* find_named(std::string_view text) {
  const std::string name = bare_name(text);
  if (name.empty() || trim(text).starts_with('-')) return nullptr;
  for (const NamedFormula& row : named_rows) {
    if (name == bare_name(row.name) || name == row.other_name) return &row;
  }
  return nullptr;
}

StoppingRule usual_rule_of(std::string_view text) {
  for (const std::string_view step : split(text, ';')) {
    const NamedFormula* const row = find_named(step);
    if (row != nullptr && row->rule != StoppingRule()) return row->rule;
    if (has_word(step, "newton")) return newton_rule;
  }
  return {};
}

bool formula_has_word(std::string_view text, std::string_view word) {
  return std::ranges::any_of(split(text, ';'), [&](std::string_view step) {
    const NamedFormula* const row = find_named(step);
    return row != nullptr ? row->parameter[0] == word : has_word(step, word);
  });
}

}  // namespace escapade
