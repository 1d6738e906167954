#include "interop/fold_form.hpp"

#include <algorithm>
#include <cmath>

#include "formula/evaluate.hpp"
#include "formula/lower.hpp"
#include "formula/parser.hpp"
#include "scene/view.hpp"

namespace escapade {
namespace {

using FormKind = StepForm::Kind;

// A form of this depth is still within the nesting that the parser takes.
constexpr unsigned deepest_form = 20;

enum class Binding { Sum, Product, Sign, Power, Word };

struct Phrase {
  std::string text;
  Binding binding = Binding::Word;

  [[nodiscard]] std::string at_least(Binding needed) const { return binding >= needed ? text : "(" + text + ")"; }
};

Phrase fold_phrase(Folding fold, const Phrase& inner) {
  if (fold == Folding{.neg_y = true}) return {"conj(" + inner.text + ")"};
  if (fold == Folding{.neg_x = true, .neg_y = true}) return {"-" + inner.at_least(Binding::Power), Binding::Sign};
  const auto part = [&](std::string_view name, bool absolute) {
    return absolute ? fmt::format("abs({}({}))", name, inner.text) : fmt::format("{}({})", name, inner.text);
  };
  return {fmt::format("{}{} {} i*{}", fold.neg_x ? "-" : "", part("re", fold.abs_x), fold.neg_y ? '-' : '+',
                      part("im", fold.abs_y)),
          Binding::Sum};
}

// A deep view is lost if a constant moves by its last bit, so this gives every digit. A double has at most 767.
std::string exact_text(double number) { return Decimal(fmt::format("{:.766e}", number)).text(); }

std::string factor_text(std::complex<double> factor) {
  if (factor.imag() == 0) return fmt::format("({})", exact_text(factor.real()));
  return fmt::format("({} {} {}*i)", exact_text(factor.real()), factor.imag() < 0 ? '-' : '+',
                     exact_text(std::abs(factor.imag())));
}

Phrase phrase_of(const StepForm& form) {
  if (form.kind == FormKind::Z) return {"z"};
  const Phrase first = phrase_of(form.parts[0]);
  switch (form.kind) {
    case FormKind::Fold: return fold_phrase(form.fold, first);
    case FormKind::Power: return {fmt::format("{}^{}", first.at_least(Binding::Word), form.power), Binding::Power};
    case FormKind::Scale: return {factor_text(form.factor) + "*" + first.at_least(Binding::Power), Binding::Product};
    case FormKind::Product:
      return {first.at_least(Binding::Product) + "*" + phrase_of(form.parts[1]).at_least(Binding::Power),
              Binding::Product};
    default:
      return {first.text + (form.kind == FormKind::Sum ? " + " : " - ") +
                  phrase_of(form.parts[1]).at_least(Binding::Product),
              Binding::Sum};
  }
}

unsigned depth_of(const StepForm& form) {
  unsigned depth = 0;
  for (const StepForm& part : form.parts) depth = std::max(depth, 1 + depth_of(part));
  return depth;
}

// Each fold and product may double the text, so the limits are checked at every part.
StepForm compound(FormKind kind, std::vector<StepForm> parts, Folding fold = {}, unsigned power = 1,
                  std::complex<double> factor = 1) {
  StepForm form{kind, std::move(parts), fold, power, factor};
  if (form.power > highest_form_degree || degree_of(form) > highest_form_degree) {
    throw InputError("the step's degree is too high; keep it at most {}", highest_form_degree);
  }
  if (depth_of(form) > deepest_form || phrase_of(form).text.size() > longest_formula) {
    throw InputError("the step is too intricate to write as a formula; use fewer operations");
  }
  return form;
}

bool is_constant_tree(const Tree& tree) { return !tree.mentions(Term::Z) && !tree.mentions(Term::C); }

// Steps into the operand if the tree is that term.
bool peel(const Tree*& tree, Term term) {
  if (tree->term != term) return false;
  tree = tree->operands.data();
  return true;
}

class FormReader {
 public:
  explicit FormReader(bool may_round) : may_round_(may_round) {}

  [[nodiscard]] StepForm step(const Tree& tree) const {
    for (std::size_t k = 0; tree.term == Term::Add && k < 2; ++k) {
      if (tree.operands[1 - k].term == Term::C) return form(tree.operands[k]);
    }
    throw InputError("it has only steps that end in + c");
  }

 private:
  [[nodiscard]] StepForm form(const Tree& tree) const {
    if (is_constant_tree(tree)) throw InputError("it has no constant terms");
    switch (tree.term) {
      case Term::Z: return {};
      case Term::C: throw InputError("it has c only at the end of a step");
      case Term::Conj: return folded(form(tree.operands[0]), {.neg_y = true});
      case Term::Neg: return folded(form(tree.operands[0]), {.neg_x = true, .neg_y = true});
      case Term::Pow: return power(tree.operands[0], tree.operands[1]);
      case Term::Mul: return product(tree.operands[0], tree.operands[1]);
      case Term::Add:
      case Term::Sub: return sum(tree);
      case Term::Div: throw InputError("it has no division");
      case Term::Re:
      case Term::Im:
      case Term::Abs: throw InputError("it has re, im and abs only in folds such as abs(re(z)) + i*im(z)");
      default: throw InputError("it has no functions such as exp, sqrt and sin");
    }
  }

  [[nodiscard]] StepForm power(const Tree& base, const Tree& exponent) const {
    const std::complex<double> value = is_constant_tree(exponent) ? constant(exponent) : 0;
    if (value != std::round(value.real()) || value.real() < 1) throw InputError("it has only whole, positive powers");
    return raised(form(base), static_cast<unsigned>(value.real()));
  }

  [[nodiscard]] StepForm product(const Tree& a, const Tree& b) const {
    if (is_constant_tree(a)) return scaled(form(b), constant(a));
    return is_constant_tree(b) ? scaled(form(a), constant(b)) : joined(FormKind::Product, form(a), form(b));
  }

  // A fold is ±[abs] re(w) ± i*[abs] im(w).
  [[nodiscard]] StepForm sum(const Tree& tree) const {
    const Tree* x = tree.operands.data();
    const Tree* y = &tree.operands[1];
    if (y->term == Term::Mul && y->operands[0].term == Term::I) {
      y = &y->operands[1];
      Folding fold{.neg_x = peel(x, Term::Neg), .neg_y = tree.term == Term::Sub};
      fold.abs_x = peel(x, Term::Abs);
      fold.abs_y = peel(y, Term::Abs);
      if (peel(x, Term::Re) && peel(y, Term::Im)) {
        const StepForm inner = form(*x);
        if (inner == form(*y)) return folded(inner, fold);
      }
    }
    const FormKind kind = tree.term == Term::Add ? FormKind::Sum : FormKind::Difference;
    return joined(kind, form(tree.operands[0]), form(tree.operands[1]));
  }

  [[nodiscard]] std::complex<double> constant(const Tree& tree) const {
    const StepGraph step = graph_of(tree);
    const std::vector<BigFloat> values = fold_constants(step.graph);
    const auto part = [&](NodeId id) {
      const double value = values[id].to_double();
      if (!may_round_ && mpfr_cmp_d(values[id].get(), value) != 0) {
        throw InputError("it would round the constant {}, which at this zoom moves the view", value);
      }
      return value;
    };
    return {part(step.next.re), part(step.next.im)};
  }

  bool may_round_;
};

// Gives the name of the formula that is this step at this power, or else an empty text.
std::string_view name_at_power(const StepForm& form, unsigned power) {
  if (power < 2 || power > highest_named_power || degree_of(form) != power) return "";
  for (const NamedFormula& row : named_formulas()) {
    if (row.rule == StoppingRule() && form == FormReader(false).step(parse_step(row.text(power)))) return row.name;
  }
  return "";
}

}  // namespace

StepForm folded(const StepForm& form, Folding fold) {
  return fold == Folding{} ? form : compound(FormKind::Fold, {form}, fold);
}

StepForm raised(const StepForm& form, unsigned power) {
  return power == 1 ? form : compound(FormKind::Power, {form}, {}, power);
}

StepForm scaled(const StepForm& form, std::complex<double> factor) {
  return factor == 1.0 ? form : compound(FormKind::Scale, {form}, {}, 1, factor);
}

StepForm joined(FormKind kind, const StepForm& first, const StepForm& second) {
  return compound(kind, {first, second});
}

unsigned degree_of(const StepForm& form) {
  if (form.kind == FormKind::Z) return 1;
  const unsigned first = degree_of(form.parts[0]);
  if (form.parts.size() == 1) return first * form.power;
  const unsigned second = degree_of(form.parts[1]);
  return form.kind == FormKind::Product ? first + second : std::max(first, second);
}

FormulaChoice formula_of_cycle(std::vector<StepForm> from_zero) {
  std::vector<StepForm> steps = std::move(from_zero);
  std::ranges::rotate(steps, steps.begin() + 1);
  if (std::ranges::count(steps, steps[0]) == std::ssize(steps)) steps.resize(1);
  if (steps.size() > most_phases) {
    throw InputError("the cycle has {} steps; use at most {}", steps.size(), most_phases);
  }
  // One power goes with all the names, and only when all steps have one.
  unsigned power = degree_of(steps[0]);
  const auto has_name = [&](const StepForm& step) { return !name_at_power(step, power).empty(); };
  if (!std::ranges::all_of(steps, has_name)) power = 2;
  std::string text;
  for (const StepForm& step : steps) {
    if (!text.empty()) text += "; ";
    const std::string name(name_at_power(step, power));
    text += !name.empty() ? name : phrase_of(step).text + " + c";
  }
  if (text.size() > longest_formula) {
    throw InputError("the cycle is too intricate to write as a formula; use fewer steps");
  }
  return {text, power == 2 ? std::nullopt : std::optional(power), std::nullopt};
}

std::vector<StepForm> starting_at_zero(std::span<const StepForm> from_c) {
  std::vector<StepForm> steps(from_c.begin(), from_c.end());
  std::ranges::rotate(steps, steps.end() - 1);
  return steps;
}

std::vector<StepForm> step_forms_of(const Scene& scene) {
  const Formula formula = formula_of(scene);
  if (formula.julia) throw InputError("it has no Julia sets");
  if (formula.mentions(Term::Previous)) throw InputError("its steps have no zprev");
  if (formula.converge > 0) throw InputError("--converge cannot be written for it");
  if (formula.start) throw InputError("--start cannot be written for it");
  // Rounding a constant to a double must stay far below a pixel.
  const FormReader reader(view_of(scene.framing).log2_spacing() > -43);
  std::vector<StepForm> steps;
  steps.reserve(formula.steps.size());
  for (const Tree& step : formula.steps) steps.push_back(reader.step(step));
  return steps;
}

}  // namespace escapade
