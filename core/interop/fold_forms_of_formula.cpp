#include "interop/fold_forms_of_formula.hpp"

#include <algorithm>
#include <cmath>

#include "formula/evaluate.hpp"
#include "formula/formula.hpp"
#include "formula/lower.hpp"
#include "scene/view.hpp"

namespace escapade {
namespace {

bool is_constant_tree(const Tree& tree) {
  return tree.term != Term::Z && tree.term != Term::C && std::ranges::all_of(tree.operands, is_constant_tree);
}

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
    return is_constant_tree(b) ? scaled(form(a), constant(b)) : joined(StepForm::Kind::Product, form(a), form(b));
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
        StepForm inner = form(*x);
        if (inner == form(*y)) return folded(std::move(inner), fold);
      }
    }
    const StepForm::Kind kind = tree.term == Term::Add ? StepForm::Kind::Sum : StepForm::Kind::Difference;
    return joined(kind, form(tree.operands[0]), form(tree.operands[1]));
  }

  [[nodiscard]] std::complex<double> constant(const Tree& tree) const {
    const StepGraph step = graph_of(tree);
    std::vector<BigFloat> values;
    fold_constants(step.graph, values);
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

}  // namespace

std::vector<StepForm> step_forms_of(const Scene& scene) {
  const Formula formula = make_formula(scene.formula);
  if (formula.julia) throw InputError("it has no Julia sets");
  // Rounding to a double must stay far below a pixel.
  const FormReader reader(view_of(scene.framing).log2_spacing() > -43);
  std::vector<StepForm> steps;
  steps.reserve(formula.steps.size());
  for (const Tree& step : formula.steps) steps.push_back(reader.step(step));
  return steps;
}

}  // namespace escapade
