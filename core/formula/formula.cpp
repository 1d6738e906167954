#include "formula/formula.hpp"

#include <algorithm>
#include <array>

#include "base/names.hpp"
#include "formula/critical_start.hpp"
#include "formula/lower.hpp"
#include "formula/parser.hpp"

namespace escapade {
namespace {

std::size_t operations_in(const Tree& tree) {
  const StepGraph step = graph_of(tree);
  const std::vector<unsigned> uses = use_counts(step.graph, step.outputs());
  std::size_t count = 0;
  for (NodeId id = 0; id < uses.size(); ++id) count += uses[id] > 0 && !step.graph[id].constant ? 1 : 0;
  return count;
}

// Reads the texts of a formula, which share its parameters.
class FormulaReader {
 public:
  explicit FormulaReader(const FormulaChoice& choice) : power_(choice.power) {
    for (const auto& [name, value] : choice.parameters) add_parameter(name, value);
    for (const NamedFormula& row : named_formulas()) {
      scope_.formula_names.push_back(row.name);
      if (!row.other_name.empty()) scope_.formula_names.push_back(row.other_name);
      if (!row.parameter[0].empty() && names_row(choice.text, row))
        add_parameter(std::string(row.parameter[0]), {Decimal(row.parameter[1]), {}});
    }
  }

  // Statements end at semicolons. Those that define names belong to the step after them.
  std::vector<Tree> steps(std::string_view text) {
    if (text.size() > longest_formula)
      throw ParseError(longest_formula, fmt::format("this is too long; use at most {} characters", longest_formula));
    if (text.ends_with(';')) text.remove_suffix(1);
    std::vector<Tree> steps;
    for (std::size_t start = 0, end = 0; start <= text.size(); start = end + 1) {
      end = std::min(text.find(';', start), text.size());
      start = std::min(text.find_first_not_of(" \t\r\n", start), end);
      if (steps.size() == most_phases)
        throw ParseError(start, fmt::format("the cycle is too long; use at most {} steps", most_phases));
      std::optional<Tree> step = statement(text.substr(0, end), start);
      if (!step) continue;
      drop_local_names();
      count_operations(*step, start);
      steps.push_back(std::move(*step));
    }
    drop_local_names();
    return steps;
  }

  Tree start(std::string_view text) {
    is_start_ = true;
    std::vector<Tree> trees = steps(text);
    if (trees.size() > 1) throw ParseError(0, "a start is one expression; drop the others");
    return std::move(trees[0]);
  }

  [[nodiscard]] unsigned parameter_count() const { return scope_.bindings.size(); }

  void require_all_used() const {
    for (const auto& [name, binding] : scope_.bindings) {
      if (!binding.is_used)
        throw InputError(
            "the formula does not use {0}; use {0} in it or leave it out, or drop a scene's with --param off",
            shown(name));
    }
  }

 private:
  static bool names_row(std::string_view text, const NamedFormula& row) {
    return std::ranges::any_of(split(text, ';'), [&](std::string_view step) { return find_named(step) == &row; });
  }

  void add_parameter(const std::string& name, const ExactComplex& value) {
    scope_.bindings.try_emplace(name, Binding{parameter_tree(parameter_count(), value)});
  }

  // Reads the statement that starts at byte `start` of the text and runs to its end.
  std::optional<Tree> statement(std::string_view text, std::size_t start) {
    if (const NamedFormula* row = is_start_ ? nullptr : find_named(text.substr(start))) return named_step(*row, start);
    std::optional<Tree> tree = parse_statement(text, start, scope_);
    if (!tree) return tree;
    if (is_start_ && (tree->mentions(Term::Z) || tree->mentions(Term::Previous)))
      throw ParseError(start, "a start gives the first z, so it cannot use z or zprev; use c and parameters");
    if (is_start_) return tree;
    if (power_) throw ParseError(start, "a power goes only with a named formula; drop it, and write it as in z^3 + c");
    if (!tree->mentions(Term::Z)) throw ParseError(start, "this step does not use z; write one such as z^2 + c");
    return tree;
  }

  Tree named_step(const NamedFormula& row, std::size_t start) {
    if (power_ && row.power == 0) throw ParseError(start, fmt::format("{} has no power; drop --power", row.name));
    const std::string text = row.text(power_);
    std::optional<Tree> tree;
    try {
      for (const std::string_view part : split(text, ';')) tree = parse_statement(part, 0, scope_);
    } catch (const ParseError& error) {
      throw ParseError(start, error.what());
    }
    return tree.value();
  }

  void drop_local_names() {
    std::erase_if(scope_.bindings, [](const auto& named) {
      const auto& [name, binding] = named;
      if (binding.is_local && !binding.is_used)
        throw ParseError(binding.at,
                         fmt::format("no step uses {0}; write one after it, as in {0} = z^2; {0} + c", shown(name)));
      return binding.is_local;
    });
  }

  void count_operations(const Tree& step, std::size_t start) {
    operations_ += operations_in(step);
    if (operations_ > most_formula_operations) {
      throw ParseError(
          start, fmt::format("the formula is too large; keep it within {} real operations", most_formula_operations));
    }
  }

  std::optional<unsigned> power_;
  Scope scope_;
  bool is_start_ = false;
  std::size_t operations_ = 0;
};

template <class Read>
auto read_flag(std::string_view flag, std::string_view text, const Read& read) {
  try {
    return read(text);
  } catch (const ParseError& error) {
    throw InputError("{}: {}\n{}", flag, error.what(), with_caret(text, error.at()));
  }
}

std::optional<Tree> start_of(const FormulaChoice& choice, const Tree& first_step, FormulaReader& reader,
                             std::int64_t bits) {
  const NamedFormula* const row = find_named(split(choice.text, ';')[0]);
  const std::string text = choice.start.value_or(std::string(row != nullptr ? row->start : ""));
  if (text.empty()) return std::nullopt;
  if (lower_case(text) != "critical") {
    Tree tree = read_flag("--start", text, [&](std::string_view all) { return reader.start(all); });
    return tree.term == Term::C || choice.julia ? std::nullopt : std::optional(std::move(tree));
  }
  if (choice.julia) return std::nullopt;
  if (std::optional<Tree> tree = critical_start(first_step, reader.parameter_count(), bits)) return tree;
  throw InputError(
      "--start critical: no critical point of the first step was found that is a simple function of c; "
      "give the start as an expression, such as 0 or -c/2");
}

// A divisor whose norm overflows gives a quotient of 0, and an orbit that this stops would seem to have converged.
void scale_divisions(Tree& tree) {
  tree.is_scaled = tree.term == Term::Div && tree.operands[1].mentions(Term::Z);
  for (Tree& operand : tree.operands) scale_divisions(operand);
}

void make_typical(Tree& tree) {
  if (tree.term == Term::Parameter) tree.number = Decimal(fmt::format("0.{}", 31'415'926 + 1'618'033 * tree.index));
  for (Tree& operand : tree.operands) make_typical(operand);
}

}  // namespace

Formula make_formula(const FormulaChoice& choice, std::int64_t start_bits) {
  if (choice.power && (*choice.power < 2 || *choice.power > largest_whole_exponent)) {
    throw InputError("--formula: the power {} is out of range; use a whole number from 2 to {}", *choice.power,
                     largest_whole_exponent);
  }
  if (trim(choice.text).empty()) {
    throw InputError("--formula: the formula is empty; write one such as z^2 + c, or choose {}",
                     list_choices(formula_names()));
  }
  FormulaReader reader(choice);
  std::vector<Tree> steps =
      read_flag("--formula", trim(choice.text), [&](std::string_view text) { return reader.steps(text); });
  std::optional<Tree> start = start_of(choice, steps[0], reader, start_bits);
  with_context("--param", [&] { reader.require_all_used(); });
  Formula formula{std::move(steps), choice.julia, choice.text, std::move(start)};
  if (formula.start && !formula.mentions(Term::C))
    throw InputError("--start: neither it nor the formula uses c, so all pixels would be alike; use --start auto");
  return formula;
}

Formula converging(Formula formula, double tolerance) {
  formula.converge = tolerance;
  for (Tree& step : formula.steps) scale_divisions(step);
  return formula;
}

Formula with_typical_parameters(Formula formula) {
  for (Tree& step : formula.steps) make_typical(step);
  if (formula.start) make_typical(*formula.start);
  return formula;
}

Home home_of(const Formula& formula) {
  if (!formula.julia && formula.steps.size() == 1) {
    // The graph knows a parameter by its number, whatever its name and its value.
    StepGraph step = graph_of(formula.steps[0]);
    for (const NamedFormula& row : named_formulas()) {
      Tree named = FormulaReader({std::string(row.name)}).steps(row.name)[0];
      if (formula.converge > 0) scale_divisions(named);
      if (lower(step.graph, named, step).back().value != step.next) continue;
      return {{Decimal(row.home[0]), Decimal(row.home[1])}, Decimal(row.home[2])};
    }
  }
  return {{}, Decimal("1.2")};
}

}  // namespace escapade
