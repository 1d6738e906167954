#include "interop/fold_form.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>

#include "base/error.hpp"

namespace escapade {
namespace {

using FormKind = StepForm::Kind;

// Within what the formula's parser takes.
constexpr std::size_t longest_cycle_text = 4000;
constexpr std::size_t longest_cycle = 32;
constexpr unsigned deepest_form = 20;

struct NamedForm {
  std::string_view name;
  Folding before;  // The power comes between the two.
  Folding after;
};

constexpr auto named_forms = std::to_array<NamedForm>({{"mandelbrot", {}, {}},
                                                       {"burning-ship", {.abs_x = true, .abs_y = true}, {}},
                                                       {"tricorn", {.neg_y = true}, {}},
                                                       {"celtic", {}, {.abs_x = true}},
                                                       {"buffalo", {}, {.abs_x = true, .abs_y = true}}});

// Empty when it has none.
std::string_view name_at_power(const StepForm& form, unsigned power) {
  for (const NamedForm& row : named_forms) {
    if (power >= 2 && form == folded(raised(folded({}, row.before), power), row.after)) return row.name;
  }
  return "";
}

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

// Each fold and product may double the text, so the limits are held at every part.
StepForm within_limits(StepForm form) {
  if (form.power > highest_form_degree || degree_of(form) > highest_form_degree) {
    throw InputError("the step's degree is too high; keep it at most {}", highest_form_degree);
  }
  if (depth_of(form) > deepest_form || phrase_of(form).text.size() > longest_cycle_text) {
    throw InputError("the step is too intricate to write as a formula; use fewer operations");
  }
  return form;
}

StepForm around(FormKind kind, StepForm inner) {
  StepForm form;
  form.kind = kind;
  form.parts.push_back(std::move(inner));
  return form;
}

}  // namespace

StepForm folded(StepForm form, Folding fold) {
  if (fold == Folding{}) return form;
  StepForm outer = around(FormKind::Fold, std::move(form));
  outer.fold = fold;
  return within_limits(std::move(outer));
}

StepForm raised(StepForm form, unsigned power) {
  if (power == 1) return form;
  StepForm outer = around(FormKind::Power, std::move(form));
  outer.power = power;
  return within_limits(std::move(outer));
}

StepForm scaled(StepForm form, std::complex<double> factor) {
  if (factor == 1.0) return form;
  StepForm outer = around(FormKind::Scale, std::move(form));
  outer.factor = factor;
  return within_limits(std::move(outer));
}

StepForm joined(StepForm::Kind kind, StepForm first, StepForm second) {
  StepForm outer = around(kind, std::move(first));
  outer.parts.push_back(std::move(second));
  return within_limits(std::move(outer));
}

unsigned degree_of(const StepForm& form) {
  if (form.kind == FormKind::Z) return 1;
  const unsigned first = degree_of(form.parts[0]);
  if (form.parts.size() == 1) return first * form.power;
  const unsigned second = degree_of(form.parts[1]);
  return form.kind == FormKind::Product ? first + second : std::max(first, second);
}

// No double has more than 767 digits.
std::string exact_text(double number) { return Decimal(fmt::format("{:.766e}", number)).text(); }

FormulaChoice formula_of_cycle(std::vector<StepForm> from_zero) {
  std::vector<StepForm> steps = std::move(from_zero);
  std::ranges::rotate(steps, steps.begin() + 1);
  if (std::ranges::count(steps, steps[0]) == std::ssize(steps)) steps.resize(1);
  if (steps.size() > longest_cycle) {
    throw InputError("the cycle has {} steps; use at most {}", steps.size(), longest_cycle);
  }
  // One power goes with all the names, and only when all steps have one.
  unsigned power = degree_of(steps[0]);
  const auto has_name = [&](const StepForm& step) { return !name_at_power(step, power).empty(); };
  if (power > highest_named_power || !std::ranges::all_of(steps, has_name)) power = 2;
  std::string text;
  for (const StepForm& step : steps) {
    if (!text.empty()) text += "; ";
    text += has_name(step) ? std::string(name_at_power(step, power)) : phrase_of(step).text + " + c";
  }
  if (text.size() > longest_cycle_text) {
    throw InputError("the cycle is too intricate to write as a formula; use fewer steps");
  }
  return {text, power == 2 ? std::nullopt : std::optional(power), std::nullopt};
}

std::vector<StepForm> starting_at_zero(std::span<const StepForm> from_c) {
  std::vector<StepForm> steps(from_c.begin(), from_c.end());
  std::ranges::rotate(steps, steps.end() - 1);
  return steps;
}

}  // namespace escapade
