#include "formula/emit.hpp"

#include <algorithm>
#include <array>
#include <charconv>
#include <cmath>

#include "formula/evaluate.hpp"
#include "formula/lower.hpp"
#include "shared/pass.h"

namespace escapade {
namespace {

struct OpForm {
  Op op;
  std::string_view pattern;
  double operations;
};

constexpr auto op_forms = std::to_array<OpForm>({
    {Op::Add, "{} + {}", 1},
    {Op::Sub, "{} - {}", 1},
    {Op::Mul, "{} * {}", 1},
    {Op::Div, "{} / {}", 8},
    {Op::Abs, "absolute({})", 1},
    {Op::Select, "{} < (reals)(0) ? {} : {}", 1},
    {Op::Sqrt, "lanewise_sqrt({})", 8},
    {Op::Hypot, "lanewise_hypot({}, {})", 20},
    {Op::Exp, "lanewise_exp({})", 40},
    {Op::Log, "lanewise_log({})", 40},
    {Op::Sin, "lanewise_sin({})", 40},
    {Op::Cos, "lanewise_cos({})", 40},
    {Op::Sinh, "lanewise_sinh({})", 40},
    {Op::Cosh, "lanewise_cosh({})", 40},
    // Adding 0 turns -0 into 0, so the side of the branch cut does not depend on how a zero came about.
    {Op::Atan2, "lanewise_atan2({} + (reals)(0), {})", 40},
});

double rounded_constant(const BigFloat& value, Precision precision) {
  if (!std::isfinite(value.to_double())) throw InputError("a constant of the formula is past 1e308; use smaller ones");
  const double rounded = precision == Precision::Double ? value.to_double() : mpfr_get_flt(value.get(), MPFR_RNDN);
  if (!std::isfinite(rounded)) {
    throw InputError("the formula's constant {:g} is too large for single precision; use double", value.to_double());
  }
  return rounded == 0 ? 0 : rounded;
}

std::string signed_text(bool negative, const std::string& text) {
  if (!negative) return text;
  return text.starts_with('-') ? text.substr(1) : "-" + text;
}

// A node is written when it is first asked for, so a product that is only ever fused is never written by itself.
// What depends only on the inputs that are `fixed` along an orbit is fused with nothing else, so that a compiler can
// take it out of the loop.
class BodyWriter {
 public:
  BodyWriter(const Graph& graph, std::span<const NodeId> outputs, std::span<const std::string> inputs,
             Precision precision, KernelArguments& arguments, std::span<const NodeId> fixed)
      : graph_(graph),
        inputs_(inputs),
        precision_(precision),
        arguments_(arguments),
        uses_(use_counts(graph, outputs)),
        names_(graph.size()),
        moves_(graph.size()),
        fusable_(graph.size()),
        constants_(fold_constants(graph)) {
    for (NodeId id = 0; id < graph.size(); ++id) {
      const Node& node = graph[id];
      moves_[id] = node.op == Op::Input ? std::ranges::count(fixed, id) == 0
                                        : std::ranges::any_of(node.operands, [&](NodeId each) { return moves_[each]; });
      const bool sum_of_products =
          is_sum(node) && uses_[id] == 1 && fuses_into(node.operands[0], id) && fuses_into(node.operands[1], id);
      fusable_[id] = !node.constant && (node.op == Op::Mul || sum_of_products);
    }
  }

  // Gives a variable or a literal, perhaps with a minus.
  const std::string& value(NodeId id) {
    if (names_[id].empty()) names_[id] = write(id);
    return names_[id];
  }

  [[nodiscard]] const StepCode& code() const { return code_; }

 private:
  static bool is_sum(const Node& node) { return node.op == Op::Add || node.op == Op::Sub; }

  [[nodiscard]] bool fuses_into(NodeId id, NodeId sum) const { return fusable_[id] && moves_[id] == moves_[sum]; }

  std::string declare(const std::string& expression, double operations) {
    std::string name = fmt::format("t{}", variables_++);
    code_.text += fmt::format("  const reals {} = {};\n", name, expression);
    code_.operations += operations;
    return name;
  }

  std::string write(NodeId id) {
    const Node& node = graph_[id];
    if (node.constant && !node.parametric)
      return fmt::format("(reals)({})", hex_literal(rounded_constant(constants_[id], precision_), precision_));
    if (node.op == Op::Input) return declare(inputs_[node.input], 0);
    const auto [a, b, c] = node.operands;
    if (node.op == Op::Neg) return signed_text(true, value(a));
    if (node.constant)
      return fmt::format("(reals)(arguments[{}])",
                         arguments_.place_of(graph_, id, rounded_constant(constants_[id], precision_)));
    if (is_sum(node) && (fuses_into(a, id) || fuses_into(b, id))) {
      const bool subtracts = node.op == Op::Sub;
      // Of two products, one that is needed anyway makes the better addend.
      const bool fuses_first = fuses_into(a, id) && (!fuses_into(b, id) || uses_[a] <= uses_[b]);
      return fuses_first ? fuse(a, false, signed_text(subtracts, value(b))) : fuse(b, subtracts, value(a));
    }
    std::array<std::string, 3> operands;
    for (unsigned k = 0; k < arity(node.op); ++k) operands[k] = value(node.operands[k]);
    const OpForm& form = *std::ranges::find(op_forms, node.op, &OpForm::op);
    return declare(fmt::format(fmt::runtime(form.pattern), operands[0], operands[1], operands[2]),
                   moves_[id] ? form.operations : 0);
  }

  // Writes addend ± a fusable node.
  std::string fuse(NodeId id, bool negative, const std::string& addend) {
    const Node& node = graph_[id];
    const auto [a, b, c] = node.operands;
    if (is_sum(node)) return fuse(a, negative, fuse(b, negative != (node.op == Op::Sub), addend));
    const bool doubles_product =
        moves_[id] && graph_.is_doubling(id) && graph_[b].op == Op::Mul && uses_[id] == 1 && uses_[b] == 1;
    const Node& product = doubles_product ? graph_[b] : node;
    const std::string left = signed_text(negative, value(product.operands[0]));
    const std::string right = value(product.operands[1]);
    return declare(fmt::format("{}({}, {}, {})", doubles_product ? "twice_product_plus" : "fused", left, right, addend),
                   doubles_product ? 2 : static_cast<double>(moves_[id]));
  }

  const Graph& graph_;
  std::span<const std::string> inputs_;
  Precision precision_;
  KernelArguments& arguments_;
  std::vector<unsigned> uses_;
  std::vector<std::string> names_;
  std::vector<bool> moves_, fusable_;
  std::vector<BigFloat> constants_;
  StepCode code_;
  unsigned variables_ = 0;
};

StepCode body_of(const Graph& graph, const std::vector<Statement>& outputs, const std::vector<std::string>& inputs,
                 Precision precision, KernelArguments& arguments, std::span<const NodeId> fixed) {
  std::vector<NodeId> nodes(outputs.size());
  std::ranges::transform(outputs, nodes.begin(), &Statement::value);
  BodyWriter writer(graph, nodes, inputs, precision, arguments, fixed);
  std::string assignments;
  for (const Statement& output : outputs) {
    assignments += fmt::format("  {} = {};\n", output.target, writer.value(output.value));
  }
  return {writer.code().text + assignments, writer.code().operations};
}

// Adds a function that takes one of the steps, and one for its tangent. The result is the steps' operations in all.
double add_functions(StepCode& code, std::array<std::string_view, 2> names, std::span<const Tree> trees,
                     Precision precision, bool is_y_first) {
  std::vector<std::string> steps;
  std::vector<std::string> derivatives;
  double operations = 0;
  for (const Tree& tree : trees) {
    StepGraph step = graph_of(tree);
    Graph& graph = step.graph;
    std::vector<Statement> parts{{"*x", step.next.re}, {"*y", step.next.im}};
    if (is_y_first) std::ranges::reverse(parts);
    const std::array fixed{step.c.re, step.c.im};
    const StepCode body = body_of(graph, parts, {"*x", "*y", "cx", "cy", "px", "py"}, precision, code.arguments, fixed);
    steps.push_back(body.text);
    operations += body.operations;

    std::array<NodeId, StepGraph::inputs> seeds{};
    for (unsigned k = 0; k < seeds.size(); ++k) seeds.at(k) = graph.input(StepGraph::inputs + k);
    const std::vector<NodeId> moved = tangents(graph, step.outputs(), seeds);
    derivatives.push_back(body_of(graph, {{"*dx", moved[0]}, {"*dy", moved[1]}},
                                  {"x", "y", "cx", "cy", "px", "py", "*dx", "*dy", "dcx", "dcy", "dpx", "dpy"},
                                  precision, code.arguments, fixed)
                              .text);
  }
  code.text += phased_function(fmt::format("void {}(int phase, const real* arguments, reals* x, reals* y, reals cx, "
                                           "reals cy, reals px, reals py)",
                                           names[0]),
                               steps);
  code.text += phased_function(
      fmt::format("void {}(int phase, const real* arguments, reals x, reals y, reals cx, reals cy, "
                  "reals px, reals py, reals* dx, reals* dy, reals dcx, reals dcy, reals dpx, reals dpy)",
                  names[1]),
      derivatives);
  return operations;
}

}  // namespace

std::size_t KernelArguments::place_of(const Graph& graph, NodeId id, double value) {
  std::map<NodeId, NodeId> known;
  const NodeId node = shared_node(graph, id, known);
  const auto place = static_cast<std::size_t>(std::ranges::find(nodes_, node) - nodes_.begin());
  if (place < nodes_.size()) return place;
  if (place == MOST_ARGUMENTS) {
    throw InputError("--param: the formula makes more than {} real numbers of its parameters; write some as numbers",
                     MOST_ARGUMENTS);
  }
  nodes_.push_back(node);
  values_.push_back(value);
  return place;
}

NodeId KernelArguments::shared_node(const Graph& graph, NodeId id, std::map<NodeId, NodeId>& known) {
  const Node& node = graph[id];
  if (node.op == Op::Constant) return terms_.number(node.number);
  if (node.op == Op::Parameter) return terms_.parameter(node.input, {});
  if (node.op == Op::Pi) return terms_.pi();
  if (const auto found = known.find(id); found != known.end()) return found->second;
  std::array<NodeId, 3> parts{};
  std::ranges::transform(node.operands, parts.begin(), [&](NodeId each) { return shared_node(graph, each, known); });
  return known[id] = terms_.apply(node.op, parts[0], parts[1], parts[2]);
}

std::string hex_literal(double value, Precision precision) {
  // fmt 9 writes hexadecimal fractions with the locale's decimal point.
  std::array<char, 32> digits{};
  std::to_chars(digits.data(), digits.data() + digits.size() - 1, std::abs(value), std::chars_format::hex);
  return fmt::format("{}0x{}{}", std::signbit(value) ? "-" : "", digits.data(),
                     precision == Precision::Double ? "" : "f");
}

std::string phased_function(std::string_view signature, const std::vector<std::string>& bodies) {
  // Each operation on a floatexp is a dozen instructions, and a cycle's steps would take a minute to compile inline.
  const bool is_long = bodies.size() > 1 && signature.find("floatexp") != std::string_view::npos;
  std::string text = fmt::format("\n{} {} {{\n", is_long ? "CPU_CALL" : "INLINE", signature);
  if (bodies.size() == 1) return text + bodies[0] + "}\n";
  for (std::size_t phase = 0; phase < bodies.size(); ++phase) {
    if (phase > 0) text += "else ";
    if (phase + 1 < bodies.size()) text += fmt::format("if (phase == {}) ", phase);
    text += "{\n" + bodies[phase] + "}\n";
  }
  return text + "}\n";
}

StepCode emit_expression_body(const Graph& graph, const std::vector<Statement>& outputs,
                              const std::vector<std::string>& inputs, Precision precision) {
  KernelArguments none;
  return body_of(graph, outputs, inputs, precision, none, {});
}

StepCode emit_step(const Formula& formula, Precision precision, bool is_y_first) {
  StepCode code{fmt::format("#define PHASES {}\n", formula.steps.size())};
  code.operations = add_functions(code, {"take_step", "take_tangent"}, formula.steps, precision, is_y_first) /
                    static_cast<double>(formula.steps.size());
  add_functions(code, {"take_start", "take_start_tangent"}, std::array{formula.start.value_or(Tree{Term::C})},
                precision, false);
  return code;
}

}  // namespace escapade
