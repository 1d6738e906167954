#include "formula/formula.hpp"

#include <algorithm>
#include <array>

#include "base/names.hpp"
#include "formula/lower.hpp"

namespace escapade {
namespace {

struct NamedFormula {
  std::string_view name;
  std::string_view other_name;
  std::string_view expression;           // {0} is the power.
  std::array<std::string_view, 3> home;  // These are the center and the zoom at power 2.
};

constexpr auto named_formulas = std::to_array<NamedFormula>({
    {"mandelbrot", "multibrot", "z^{0} + c", {"-0.65", "0", "1.5"}},
    {"burning-ship", "ship", "(abs(re(z)) + i*abs(im(z)))^{0} + c", {"-0.45", "-0.55", "1.5"}},
    {"tricorn", "mandelbar", "conj(z)^{0} + c", {"-0.4", "0", "1.05"}},
    {"celtic", "", "abs(re(z^{0})) + i*im(z^{0}) + c", {"-0.8", "0", "1.05"}},
    {"buffalo", "", "abs(re(z^{0})) + i*abs(im(z^{0})) + c", {"-0.75", "-0.6", "1.5"}},
});

std::string bare_name(std::string_view text) {
  std::string name = lower_case(trim(text));
  std::erase_if(name, [](char letter) { return letter == '-' || letter == '_' || letter == ' '; });
  return name;
}

const NamedFormula* find_named(std::string_view text) {
  const std::string name = bare_name(text);
  if (name.empty() || trim(text).starts_with('-')) return nullptr;
  for (const NamedFormula& row : named_formulas) {
    if (name == bare_name(row.name) || name == row.other_name) return &row;
  }
  return nullptr;
}

std::vector<std::string_view> all_names() {
  std::vector<std::string_view> names = formula_names();
  for (const NamedFormula& row : named_formulas) {
    if (!row.other_name.empty()) names.push_back(row.other_name);
  }
  return names;
}

Tree named_step(const NamedFormula& row, unsigned power) {
  return parse_step(fmt::format(fmt::runtime(row.expression), power));
}

// Reads the step that starts at byte `start` of the text and runs to its end.
Tree read_step(std::string_view text, std::size_t start, std::optional<unsigned> power) {
  if (const NamedFormula* row = find_named(text.substr(start))) return named_step(*row, power.value_or(2));
  Tree tree = parse_step(text, start, all_names());
  if (power) throw ParseError(start, "a power goes only with a named formula; drop it, and write it as in z^3 + c");
  if (!tree.mentions(Term::Z)) throw ParseError(start, "this step does not use z; write one such as z^2 + c");
  return tree;
}

std::size_t operations_in(const Tree& tree) {
  const StepGraph step = graph_of(tree);
  const std::vector<unsigned> uses = use_counts(step.graph, step.outputs());
  std::size_t count = 0;
  for (NodeId id = 0; id < uses.size(); ++id) count += uses[id] > 0 && !step.graph[id].constant ? 1 : 0;
  return count;
}

std::vector<Tree> read_steps(std::string_view text, std::optional<unsigned> power) {
  if (text.size() > longest_formula) {
    throw ParseError(longest_formula,
                     fmt::format("the formula is too long; use at most {} characters", longest_formula));
  }
  if (text.ends_with(';')) text.remove_suffix(1);
  std::vector<Tree> steps;
  std::size_t operations = 0;
  for (std::size_t start = 0, end = 0; start <= text.size(); start = end + 1) {
    end = std::min(text.find(';', start), text.size());
    start = std::min(text.find_first_not_of(" \t\r\n", start), end);
    if (steps.size() == most_phases) {
      throw ParseError(start, fmt::format("the cycle is too long; use at most {} steps", most_phases));
    }
    steps.push_back(read_step(text.substr(0, end), start, power));
    operations += operations_in(steps.back());
    if (operations > most_formula_operations) {
      throw ParseError(
          start, fmt::format("the formula is too large; keep it within {} real operations", most_formula_operations));
    }
  }
  return steps;
}

// Shows the text around a byte on one line, and a caret under that byte on the next.
std::string with_caret(std::string_view text, std::size_t at) {
  constexpr std::size_t width = 72;
  std::vector<std::string> characters;
  std::size_t column = 0;
  for (std::size_t k = 0; k < std::min(text.size(), at + 4 * width); ++k) {
    const auto byte = static_cast<unsigned char>(text[k]);
    if ((byte & 0xc0U) != 0x80U || characters.empty()) characters.emplace_back();
    characters.back() += byte < ' ' || byte == 0x7f ? ' ' : text[k];
    if (k <= at) column = characters.size() - 1;
  }
  if (at >= text.size()) column = characters.size();
  const std::size_t last = std::min(characters.size(), std::max(column + width / 2, width));
  const std::size_t first = last - std::min(last, width);
  std::string line = first > 0 ? "..." : "";
  const std::string indent(line.size() + column - first, ' ');
  for (std::size_t k = first; k < last; ++k) line += characters[k];
  return fmt::format("{}{}\n{}^", line, last < characters.size() ? "..." : "", indent);
}

}  // namespace

Formula make_formula(const FormulaChoice& choice) {
  if (choice.power && (*choice.power < 2 || *choice.power > largest_whole_exponent)) {
    throw InputError("the power {} is out of range; use a whole number from 2 to {}", *choice.power,
                     largest_whole_exponent);
  }
  const std::string_view text = trim(choice.text);
  if (text.empty()) {
    throw InputError("the formula is empty; write one such as z^2 + c, or choose {}", list_choices(formula_names()));
  }
  try {
    return {read_steps(text, choice.power), choice.julia, choice.text};
  } catch (const ParseError& error) {
    throw InputError("{}\n{}", error.what(), with_caret(text, error.at()));
  }
}

std::vector<std::string_view> formula_names() { return names_in(named_formulas); }

Home home_of(const Formula& formula) {
  if (!formula.julia && formula.steps.size() == 1) {
    StepGraph step = graph_of(formula.steps[0]);
    for (const NamedFormula& row : named_formulas) {
      if (lower(step.graph, named_step(row, 2), step.z, step.c).back().value != step.next) continue;
      return {{Decimal(row.home[0]), Decimal(row.home[1])}, Decimal(row.home[2])};
    }
  }
  return {{}, Decimal("1.2")};
}

}  // namespace escapade
