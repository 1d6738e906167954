#include "formula/lower.hpp"

#include <algorithm>
#include <cmath>
#include <stdexcept>

#include "formula/evaluate.hpp"

namespace escapade {
namespace {

ComplexNode complex_exp(Graph& graph, ComplexNode a) {
  const NodeId size = graph.apply(Op::Exp, a.re);
  return {graph.mul(size, graph.apply(Op::Cos, a.im)), graph.mul(size, graph.apply(Op::Sin, a.im))};
}

ComplexNode complex_log(Graph& graph, ComplexNode a) {
  return {graph.apply(Op::Log, graph.apply(Op::Hypot, a.re, a.im)), graph.apply(Op::Atan2, a.im, a.re)};
}

ComplexNode complex_sqrt(Graph& graph, ComplexNode a) {
  if (a.im == Graph::zero) {
    const NodeId root = graph.apply(Op::Sqrt, graph.abs(a.re));
    return {graph.select(a.re, Graph::zero, root), graph.select(a.re, root, Graph::zero)};
  }
  // The larger part comes from a sum that cannot cancel, and the smaller from a division by it, which 0 must not reach.
  const NodeId modulus = graph.apply(Op::Hypot, a.re, a.im);
  const NodeId larger = graph.apply(Op::Sqrt, graph.div(graph.add(modulus, graph.abs(a.re)), Graph::two));
  const NodeId negated = graph.neg(larger);
  const NodeId smaller = graph.select(negated, graph.div(a.im, graph.twice(larger)), Graph::zero);
  return {graph.select(a.re, graph.abs(smaller), larger),
          graph.select(a.re, graph.select(a.im, negated, larger), smaller)};
}

ComplexNode swapped(ComplexNode a) { return {a.im, a.re}; }

// The result is (sin x cos x + i sinh y cosh y) / (cos² x + sinh² y), in which nothing cancels. Past |y| = 40 it is ±i
// to within rounding, and a float would overflow.
ComplexNode complex_tan(Graph& graph, ComplexNode a) {
  const NodeId most = graph.number(Decimal("40"));
  const NodeId room = graph.sub(most, graph.abs(a.im));
  const NodeId y = graph[a.im].constant ? a.im : graph.select(room, graph.select(a.im, graph.neg(most), most), a.im);
  const std::array parts = {graph.apply(Op::Sin, a.re), graph.apply(Op::Cos, a.re), graph.apply(Op::Sinh, y),
                            graph.apply(Op::Cosh, y)};
  const std::array products = {graph.mul(parts[0], parts[1]), graph.mul(parts[2], parts[3]),
                               graph.mul(parts[1], parts[1]), graph.mul(parts[2], parts[2])};
  return complex_quotient(graph, {products[0], products[1]}, {graph.add(products[2], products[3])});
}

class Lowering {
 public:
  Lowering(Graph& graph, const Variables& variables) : graph_(graph), variables_(variables) {}

  std::vector<Subterm> run(const Tree& tree) {
    visit(tree);
    return std::move(subterms_);
  }

 private:
  std::size_t visit(const Tree& tree) {
    Subterm subterm{tree.term};
    std::array<ComplexNode, 2> operands;
    for (std::size_t k = 0; k < tree.operands.size(); ++k) {
      subterm.operands[k] = visit(tree.operands[k]);
      operands[k] = subterms_[subterm.operands[k]].value;
    }
    if (tree.term == Term::Pow) {
      subterm.exponent = real_constant(operands[1]);
      subterm.value = power(tree, operands[0], operands[1], subterm.exponent);
    } else {
      if (tree.term == Term::Div) require_finite(complex_quotient(graph_, {Graph::one}, operands[1]), tree);
      subterm.value = value_of(tree, operands[0], operands[1]);
    }
    require_finite(subterm.value, tree);
    degrees_.push_back(degree_of(subterm, tree.operands.size()));
    if (degrees_.back() > highest_degree) {
      throw ParseError(tree.at, fmt::format("the degree is too high; keep it at most {}", highest_degree));
    }
    subterms_.push_back(subterm);
    return subterms_.size() - 1;
  }

  ComplexNode value_of(const Tree& tree, ComplexNode a, ComplexNode b) {
    switch (tree.term) {
      case Term::Z: return variables_.z;
      case Term::C: return variables_.c;
      case Term::Previous: return variables_.previous;
      case Term::I: return {Graph::zero, Graph::one};
      case Term::Pi: return {graph_.pi()};
      case Term::Number: return {graph_.number(tree.number)};
      case Term::Parameter: return {graph_.parameter(tree.index, tree.number)};
      case Term::Add: return {graph_.add(a.re, b.re), graph_.add(a.im, b.im)};
      case Term::Sub: return {graph_.sub(a.re, b.re), graph_.sub(a.im, b.im)};
      case Term::Mul: return complex_product(graph_, a, b);
      case Term::Div: return (tree.is_scaled ? scaled_quotient : complex_quotient)(graph_, a, b);
      case Term::Neg: return {graph_.neg(a.re), graph_.neg(a.im)};
      case Term::Conj: return {a.re, graph_.neg(a.im)};
      case Term::Re: return {a.re};
      case Term::Im: return {a.im};
      case Term::Abs: return {graph_.apply(Op::Hypot, a.re, a.im)};
      case Term::Arg: return {graph_.apply(Op::Atan2, a.im, a.re)};
      case Term::Exp: return complex_exp(graph_, a);
      case Term::Log: return complex_log(graph_, a);
      case Term::Sqrt: return complex_sqrt(graph_, a);
      case Term::Sin: return {product_of(Op::Sin, Op::Cosh, a), product_of(Op::Cos, Op::Sinh, a)};
      case Term::Cos: return {product_of(Op::Cos, Op::Cosh, a), graph_.neg(product_of(Op::Sin, Op::Sinh, a))};
      case Term::Sinh: return {product_of(Op::Sinh, Op::Cos, a), product_of(Op::Cosh, Op::Sin, a)};
      case Term::Cosh: return {product_of(Op::Cosh, Op::Cos, a), product_of(Op::Sinh, Op::Sin, a)};
      case Term::Tan: return complex_tan(graph_, a);
      case Term::Tanh: return swapped(complex_tan(graph_, swapped(a)));
      case Term::Pow:
      case Term::Word: break;
    }
    throw std::logic_error("a term has no lowering");
  }

  NodeId product_of(Op of_re, Op of_im, ComplexNode a) {
    const NodeId first = graph_.apply(of_re, a.re);
    return graph_.mul(first, graph_.apply(of_im, a.im));
  }

  ComplexNode power(const Tree& tree, ComplexNode base, ComplexNode exponent, std::optional<double> real) {
    if (real && is_exactly(exponent.re, std::round(*real))) {
      if (std::abs(*real) > largest_whole_exponent) {
        throw ParseError(tree.operands[1].at,
                         fmt::format("the exponent is too large; use one from -{0} to {0}", largest_whole_exponent));
      }
      return complex_power(graph_, base, static_cast<int>(*real));
    }
    if (real && is_exactly(exponent.re, 0.5)) return complex_sqrt(graph_, base);
    const ComplexNode logarithm = complex_log(graph_, base);
    if (!real && is_constant(graph_, exponent) && is_parametric(exponent))
      return power_by_parameter(base, logarithm, exponent);
    if (!real) require_finite(logarithm, tree);
    // With a real exponent the angle never meets log 0, so that 0 to a positive power is 0.
    return complex_exp(graph_, complex_product(graph_, logarithm, real ? ComplexNode{exponent.re} : exponent));
  }

  // The exponent may turn out to be real, so 0 to a power with a positive real part is 0 here too.
  ComplexNode power_by_parameter(ComplexNode base, ComplexNode logarithm, ComplexNode exponent) {
    const ComplexNode value = complex_exp(graph_, complex_product(graph_, logarithm, exponent));
    const NodeId test = graph_.select(exponent.re, exponent.re, graph_.neg(graph_.apply(Op::Hypot, base.re, base.im)));
    return {graph_.select(test, value.re, Graph::zero), graph_.select(test, value.im, Graph::zero)};
  }

  [[nodiscard]] bool is_parametric(ComplexNode a) const { return graph_[a.re].parametric || graph_[a.im].parametric; }

  const BigFloat& folded(NodeId id) {
    constants_ = fold_constants(graph_, std::move(constants_));
    return constants_[id];
  }

  std::optional<double> real_constant(ComplexNode a) {
    if (!is_constant(graph_, a) || is_parametric(a) || !is_exactly(a.im, 0)) return std::nullopt;
    return folded(a.re).to_double();
  }

  // The test allows for the rounding of constant folding, as in 0.1 * 30.
  bool is_exactly(NodeId id, double value) {
    return std::abs((folded(id) - big_of(value)).to_double()) <= std::ldexp(std::abs(value), 16 - constant_bits);
  }

  void require_finite(ComplexNode a, const Tree& tree) {
    for (const NodeId part : {a.re, a.im}) {
      if (graph_[part].constant && !std::isfinite(folded(part).to_double())) {
        throw ParseError(tree.at, "this has no finite value; avoid dividing by 0, log(0) and constants past 1e308");
      }
    }
  }

  // The degree is that of the text as written: nothing is taken to cancel, and dividing counts like multiplying.
  [[nodiscard]] double degree_of(const Subterm& subterm, std::size_t operand_count) const {
    if (operand_count == 0) return subterm.term <= Term::Previous ? 1 : 0;
    const double a = degrees_[subterm.operands[0]];
    const double b = operand_count == 2 ? degrees_[subterm.operands[1]] : 0;
    if (subterm.exponent) return a * std::abs(*subterm.exponent);
    return subterm.term == Term::Mul || subterm.term == Term::Div ? a + b : std::max(a, b);
  }

  Graph& graph_;
  Variables variables_;
  std::vector<Subterm> subterms_;
  std::vector<double> degrees_;
  std::vector<BigFloat> constants_;
};

}  // namespace

ComplexNode complex_product(Graph& graph, ComplexNode a, ComplexNode b) {
  const std::array parts = {graph.mul(a.re, b.re), graph.mul(a.im, b.im), graph.mul(a.re, b.im), graph.mul(a.im, b.re)};
  // In a square the last two are one node, so their sum is a doubling.
  return {graph.sub(parts[0], parts[1]), graph.add(parts[2], parts[3])};
}

ComplexNode complex_quotient(Graph& graph, ComplexNode a, ComplexNode b) {
  if (b.im == Graph::zero) return {graph.div(a.re, b.re), graph.div(a.im, b.re)};
  if (b.re == Graph::zero) return {graph.div(a.im, b.im), graph.neg(graph.div(a.re, b.im))};
  const ComplexNode conjugate{b.re, graph.neg(b.im)};
  const NodeId scale = graph.div(Graph::one, complex_product(graph, b, conjugate).re);
  return complex_product(graph, a, {graph.mul(conjugate.re, scale), graph.mul(conjugate.im, scale)});
}

ComplexNode scaled_quotient(Graph& graph, ComplexNode a, ComplexNode b) {
  const std::array sizes = {graph.abs(b.re), graph.abs(b.im)};
  const ComplexNode scale{graph.div(Graph::one, graph.add(sizes[0], sizes[1]))};
  const ComplexNode dividend = complex_product(graph, a, scale);
  return complex_quotient(graph, dividend, complex_product(graph, b, scale));
}

ComplexNode complex_power(Graph& graph, ComplexNode a, int exponent) {
  // Inverting first keeps the divisor's norm in range.
  if (exponent < 0) return complex_power(graph, complex_quotient(graph, {Graph::one}, a), -exponent);
  if (exponent == 0) return {Graph::one};
  const ComplexNode half = complex_power(graph, a, exponent / 2);
  const ComplexNode even = complex_product(graph, half, half);
  return exponent % 2 == 0 ? even : complex_product(graph, even, a);
}

std::vector<Subterm> lower(Graph& graph, const Tree& tree, const Variables& variables) {
  return Lowering(graph, variables).run(tree);
}

StepGraph graph_of(const Tree& step) {
  StepGraph result;
  result.z = {result.graph.input(0), result.graph.input(1)};
  result.c = {result.graph.input(2), result.graph.input(3)};
  result.previous = {result.graph.input(4), result.graph.input(5)};
  result.subterms = lower(result.graph, step, result);
  result.next = result.subterms.back().value;
  return result;
}

std::vector<std::optional<unsigned>> node_degrees(const StepGraph& step) {
  std::vector<std::optional<unsigned>> degrees(step.graph.size());
  for (NodeId id = 0; id < step.graph.size(); ++id) {
    const Node& node = step.graph[id];
    const std::optional<unsigned> a = degrees[node.operands[0]];
    const std::optional<unsigned> b = degrees[node.operands[1]];
    if (node.constant || node.op == Op::Input) {
      degrees[id] = node.constant || id == step.c.re || id == step.c.im ? 0 : 1;
    } else if (a && b && node.op == Op::Mul) {
      degrees[id] = *a + *b;
    } else if (a && b && (node.op == Op::Add || node.op == Op::Sub || node.op == Op::Neg || node.op == Op::Abs)) {
      degrees[id] = std::max(a, b);
    }
  }
  return degrees;
}

bool is_polynomial(const StepGraph& step) {
  const auto degrees = node_degrees(step);
  return degrees[step.next.re] && degrees[step.next.im];
}

std::vector<bool> rational_nodes(const StepGraph& step) {
  constexpr std::array operations{Op::Add, Op::Sub, Op::Mul, Op::Div, Op::Neg, Op::Abs};
  std::vector<bool> rational(step.graph.size());
  for (NodeId id = 0; id < step.graph.size(); ++id) {
    const Node& node = step.graph[id];
    rational[id] =
        node.constant || node.op == Op::Input ||
        (std::ranges::count(operations, node.op) > 0 && rational[node.operands[0]] && rational[node.operands[1]]);
  }
  return rational;
}

}  // namespace escapade
