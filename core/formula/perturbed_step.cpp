// Derives step(Z + d, C + dc) - step(Z, C) in a form that never subtracts two large numbers.
#include <algorithm>
#include <map>
#include <stdexcept>

#include "formula/expansion.hpp"
#include "formula/perturbation.hpp"

namespace escapade {
namespace {

// The tolerance is one more parameter, after any that a formula can have.
constexpr unsigned tolerance_index = 1000;

struct NodeArithmetic {
  using Value = ComplexNode;

  Graph& graph;

  static Value value(ComplexNode a) { return a; }
  static bool vanishes(Value a) { return a == Value{}; }
  Value sum(Value a, Value b) { return {graph.add(a.re, b.re), graph.add(a.im, b.im)}; }
  Value product(Value a, Value b) { return complex_product(graph, a, b); }
  Value negative(Value a) { return {graph.neg(a.re), graph.neg(a.im)}; }
  Value conjugate(Value a) { return {a.re, graph.neg(a.im)}; }
  Value inverse(Value a) { return complex_quotient(graph, {Graph::one}, a); }
};

// A derivation takes nodes of the step's graph and gives nodes of the deltas' graph. It works on demand, so that only
// the values that are needed become columns.
class Derivation {
 public:
  explicit Derivation(PerturbedStep& result) : result_(result), source_(result.step.graph), out_(result.deltas) {}

  void run(bool has_previous, double tolerance) {
    const StepGraph& step = result_.step;
    if (has_previous) std::ignore = reference(step.previous);
    const ComplexNode move =
        tolerance > 0 ? ComplexNode{source_.sub(step.next.re, step.z.re), source_.sub(step.next.im, step.z.im)}
                      : ComplexNode{};
    if (tolerance > 0) {
      for (const NodeId part : {move.re, move.im}) references_[part] = new_column(part);
    }
    for (const std::size_t place : mixed_parts(step)) derive_by_powers(place);
    finish(delta(step.next, Moving::Both));
    if (tolerance > 0) derive_excess(move, tolerance);
  }

  // Sums the terms of the Taylor series in the two parts of dc, up to the third degree.
  void run_as_series() {
    NodeArithmetic on_deltas{out_};
    struct Monomial {
      ComplexNode derivative;
      NodeId product;  // This is dcx^j · dcy^k / (j! · k!).
    };
    const auto times = [&](const Monomial& term, unsigned axis, int power) {
      std::array<NodeId, 4> seeds{};
      seeds.at(StepGraph::c_input + axis) = Graph::one;
      const std::vector<NodeId> parts = tangents(source_, std::array{term.derivative.re, term.derivative.im}, seeds);
      const NodeId product = out_.mul(term.product, out_.input(StepGraph::c_input + axis));
      return Monomial{{parts[0], parts[1]}, out_.div(product, out_.number(Decimal(std::to_string(power))))};
    };
    ComplexNode sum;
    Monomial in_x{result_.step.next, Graph::one};
    for (int j = 0; j <= 3; ++j) {
      if (j > 0) in_x = times(in_x, 0, j);
      Monomial term = in_x;
      for (int k = j > 0 ? 0 : 1; j + k <= 3; ++k) {
        if (k > 0) term = times(term, 1, k);
        sum = on_deltas.sum(sum, on_deltas.product(reference(term.derivative), {term.product}));
      }
    }
    finish(sum);
  }

 private:
  enum class Moving { Both, OnlyC };

  void finish(ComplexNode next) {
    result_.next = next;
    std::array<NodeId, StepGraph::inputs> direction{};
    for (unsigned k = 0; k < direction.size(); ++k) direction[k] = out_.input(PerturbedStep::first_tangent_input + k);
    const std::vector<NodeId> moved = tangents(out_, std::array{result_.next.re, result_.next.im}, direction);
    result_.tangent = {moved[0], moved[1]};
  }

  // Writes the delta as a Taylor series in d. Its coefficients are columns, so their terms cancel in MPFR.
  void derive_by_powers(std::size_t place) {
    NodeArithmetic on_reference{source_};
    const auto [numerator, denominator] = Expansion(result_.step, on_reference, result_.step.z).of(place);
    ComplexNode d{out_.input(0), out_.input(1)};
    if (dependences_of(result_.step)[place].conjugated) d = NodeArithmetic{out_}.conjugate(d);
    const ComplexNode value = result_.step.subterms[place].value;
    const ComplexNode moved =
        denominator.empty() ? delta_of_polynomial(numerator, d) : delta_of_ratio(numerator, denominator, value, d);
    set_delta(value.re, moved.re);
    set_delta(value.im, moved.im);
  }

  ComplexNode delta_of_polynomial(std::span<const ComplexNode> powers, ComplexNode d) {
    NodeArithmetic on_deltas{out_};
    ComplexNode series;
    for (std::size_t k = powers.size(); k-- > 0;) {
      ComplexNode coefficient = delta(powers[k], Moving::OnlyC);
      if (k > 0) coefficient = on_deltas.sum(coefficient, reference(powers[k]));
      series = on_deltas.sum(on_deltas.product(series, d), coefficient);
    }
    return series;
  }

  // N/D moves from its value Q on the reference by (N − Q·D)/D. Both series are divided by the reference's D.
  ComplexNode delta_of_ratio(std::vector<ComplexNode> numerator, std::vector<ComplexNode> denominator,
                             ComplexNode value, ComplexNode d) {
    NodeArithmetic on_reference{source_};
    NodeArithmetic on_deltas{out_};
    const std::size_t count = std::max(numerator.size(), denominator.size());
    const bool is_linear = denominator.size() == 2;
    numerator.resize(count);
    denominator.resize(count);
    const ComplexNode scale = on_reference.inverse(denominator[0]);
    const ComplexNode minus_value = on_reference.negative(value);
    // Gives the product of a factor, which stays as it is on the reference, and the delta that c gives a coefficient.
    const auto through_c = [&](ComplexNode factor, ComplexNode coefficient) {
      const ComplexNode moved = delta(coefficient, Moving::OnlyC);
      return moved == ComplexNode{} ? moved : on_deltas.product(reference(factor), moved);
    };
    ComplexNode above;
    ComplexNode below;
    for (std::size_t k = count; k-- > 0;) {
      ComplexNode upper = through_c(scale, numerator[k]);
      upper = on_deltas.sum(upper, through_c(on_reference.product(minus_value, scale), denominator[k]));
      ComplexNode lower = through_c(scale, denominator[k]);
      if (k > 0) {
        const ComplexNode rest = on_reference.sum(numerator[k], on_reference.product(minus_value, denominator[k]));
        upper = on_deltas.sum(upper, reference(on_reference.product(rest, scale)));
        lower = on_deltas.sum(lower, reference(on_reference.product(denominator[k], scale)));
      }
      above = on_deltas.sum(on_deltas.product(above, d), upper);
      below = on_deltas.sum(on_deltas.product(below, d), lower);
    }
    for (const NodeId part : {below.re, below.im}) bound_divisor(Graph::one, part);
    const ComplexNode summed = on_deltas.sum(below, {Graph::one});
    if (is_linear) return scaled_quotient(out_, above, summed);
    // Beside a multiple pole the series cancels to a power of the distance, so there D is worked out from z itself.
    const ComplexNode at_z{on_pixel(denominator[0].re), on_pixel(denominator[0].im)};
    const ComplexNode direct = on_deltas.product(at_z, reference(scale));
    const std::array sizes = {out_.abs(summed.re), out_.abs(summed.im)};
    const NodeId cancels = out_.sub(out_.add(sizes[0], sizes[1]), out_.number(Decimal("0.03125")));
    return scaled_quotient(out_, above,
                           {out_.select(cancels, direct.re, summed.re), out_.select(cancels, direct.im, summed.im)});
  }

  // Gives a node's own value at the pixel, from the pixel's rounded z, c and zprev.
  NodeId on_pixel(NodeId id) {
    const Node node = source_[id];
    if (node.constant) return reference(id);
    if (node.op == Op::Input) return out_.add(reference(id), delta(id, Moving::Both));
    if (const auto known = pixels_.find(id); known != pixels_.end()) return known->second;
    const std::array parts = {on_pixel(node.operands[0]), on_pixel(node.operands[1])};
    return pixels_[id] = out_.apply(node.op, parts[0], parts[1]);
  }

  // Records a node's delta, and that of the operand under its sign or its doubling, which users may refer to directly.
  void set_delta(NodeId id, NodeId moved) {
    const Node node = source_[id];
    if (node.constant || node.op == Op::Input) return;
    deltas_[{id, Moving::Both}] = moved;
    if (node.op == Op::Neg) set_delta(node.operands[0], out_.neg(moved));
    if (source_.is_doubling(id)) set_delta(node.operands[1], out_.div(moved, Graph::two));
  }

  ComplexNode reference(ComplexNode a) { return {reference(a.re), reference(a.im)}; }

  NodeId reference(NodeId id) {
    if (const auto known = references_.find(id); known != references_.end()) return known->second;
    return references_[id] = new_reference(id);
  }

  NodeId new_reference(NodeId id) {
    const Node node = source_[id];
    if (node.op == Op::Constant) return out_.number(node.number);
    if (node.op == Op::Pi) return out_.pi();
    if (node.op == Op::Input && node.input < 2) return out_.input(PerturbedStep::x_input + node.input);
    // A value that depends on a parameter is a column, so that the code does not depend on it.
    if ((node.constant && !node.parametric) || node.op == Op::Neg || node.op == Op::Abs || source_.is_doubling(id)) {
      const std::array parts = {reference(node.operands[0]), reference(node.operands[1]), reference(node.operands[2])};
      return out_.apply(node.op, parts[0], parts[1], parts[2]);
    }
    return new_column(id);
  }

  NodeId new_column(NodeId id) {
    result_.columns.push_back(id);
    return out_.input(PerturbedStep::first_own_input + static_cast<unsigned>(result_.columns.size()) - 1);
  }

  ComplexNode delta(ComplexNode a, Moving moving) { return {delta(a.re, moving), delta(a.im, moving)}; }

  NodeId delta(NodeId id, Moving moving) {
    if (source_[id].constant) return Graph::zero;
    if (const auto known = deltas_.find({id, moving}); known != deltas_.end()) return known->second;
    return deltas_[{id, moving}] = new_delta(id, moving);
  }

  NodeId new_delta(NodeId id, Moving moving) {
    const Node node = source_[id];
    if (node.op == Op::Input) return node.input < 2 && moving == Moving::OnlyC ? Graph::zero : out_.input(node.input);
    const auto [a, b, c] = node.operands;
    if (source_.is_doubling(id) && source_[b].op == Op::Mul && !deltas_.contains({b, moving})) {
      return delta_of_doubled_product(b, moving);
    }
    const NodeId da = delta(a, moving);
    const NodeId db = delta(b, moving);
    if (da == Graph::zero && db == Graph::zero) return Graph::zero;
    switch (node.op) {
      case Op::Neg:
      case Op::Add:
      case Op::Sub: return out_.apply(node.op, da, db);
      case Op::Mul: return a == b ? out_.mul(both_ends(a, da), da) : delta_of_product(a, da, b, db);
      case Op::Div: return delta_of_quotient(id, da, db);
      case Op::Abs: return delta_of_abs(reference(a), da);
      default: throw std::logic_error("an operation has no perturbed form");
    }
  }

  // Gives the reference's value plus the pixel's, which is 2A + da.
  NodeId both_ends(NodeId a, NodeId da) { return out_.add(out_.twice(reference(a)), da); }

  NodeId delta_of_product(NodeId a, NodeId da, NodeId b, NodeId db) {
    const NodeId first = db == Graph::zero ? Graph::zero : out_.mul(reference(a), db);
    return da == Graph::zero ? first : out_.add(first, out_.mul(da, out_.add(reference(b), db)));
  }

  NodeId delta_of_quotient(NodeId quotient, NodeId da, NodeId db) {
    const NodeId divisor = reference(source_[quotient].operands[1]);
    const NodeId dividend = out_.sub(da, out_.mul(reference(quotient), db));
    bound_divisor(divisor, db);
    return out_.div(dividend, out_.add(divisor, db));
  }

  // A quotient is linear while its divisor changes by no more than a BLA tolerates.
  void bound_divisor(NodeId divisor, NodeId moved) {
    result_.folds.push_back({out_.mul(divisor, out_.number(Decimal("1e-7"))), moved});
  }

  // With M for the reference's move and m for its delta, the excess is |M + m|² − T². Where |M| is close to T, rounding
  // would hide the sign of that, so there the reference's own excess is added to (2M + m)·m.
  void derive_excess(ComplexNode move, double tolerance) {
    const auto dot = [](Graph& graph, ComplexNode a, ComplexNode b) {
      const NodeId first = graph.mul(a.re, b.re);
      return graph.add(first, graph.mul(a.im, b.im));
    };
    const NodeId least = source_.parameter(tolerance_index, Decimal(fmt::format("{}", tolerance)));
    const NodeId least_norm = source_.mul(least, least);
    const NodeId own_excess = reference(source_.sub(dot(source_, move, move), least_norm));
    NodeArithmetic on_deltas{out_};
    const ComplexNode moved = on_deltas.sum(result_.next, on_deltas.negative({out_.input(0), out_.input(1)}));
    const ComplexNode whole = on_deltas.sum(reference(move), moved);
    const NodeId change = dot(out_, on_deltas.sum(reference(move), whole), moved);
    const NodeId is_close = out_.sub(out_.twice(out_.abs(own_excess)), reference(least_norm));
    const NodeId if_close = out_.add(own_excess, change);
    result_.excess = out_.select(is_close, if_close, out_.sub(dot(out_, whole, whole), reference(least_norm)));
    result_.folds.push_back({out_.select(own_excess, Graph::zero, own_excess), change});
  }

  // Gives (2A + da) db + (2B + db) da, whose sums a complex square needs for its real part anyway.
  NodeId delta_of_doubled_product(NodeId product, Moving moving) {
    const auto [a, b, c] = source_[product].operands;
    const NodeId da = delta(a, moving);
    const NodeId db = delta(b, moving);
    if (da == Graph::zero || db == Graph::zero) return out_.twice(delta(product, moving));
    if (source_[a].op != Op::Abs || source_[b].op != Op::Abs) return doubled_product(a, b, moving);
    // 2|a||b| is |2ab|, which is folded once. The deltas of |a| and |b| above have recorded their own folds.
    const NodeId x = source_[a].operands[0];
    const NodeId y = source_[b].operands[0];
    return folded(out_.mul(out_.twice(reference(x)), reference(y)), doubled_product(x, y, moving));
  }

  NodeId doubled_product(NodeId a, NodeId b, Moving moving) {
    const NodeId da = delta(a, moving);
    const NodeId db = delta(b, moving);
    const NodeId first = out_.mul(both_ends(a, da), db);
    return out_.add(first, out_.mul(both_ends(b, db), da));
  }

  NodeId delta_of_abs(NodeId value, NodeId moved) {
    const Fold fold{value, moved};
    if (std::ranges::find(result_.folds, fold) == result_.folds.end()) result_.folds.push_back(fold);
    return folded(value, moved);
  }

  // Gives |value + moved| - |value|.
  NodeId folded(NodeId value, NodeId moved) {
    const NodeId size = out_.abs(value);
    const NodeId outward = out_.select(value, out_.neg(moved), moved);
    const NodeId past_fold = out_.neg(out_.add(out_.twice(size), outward));
    return out_.select(out_.add(size, outward), past_fold, outward);
  }

  PerturbedStep& result_;
  Graph& source_;
  Graph& out_;
  std::map<NodeId, NodeId> references_, pixels_;
  std::map<std::pair<NodeId, Moving>, NodeId> deltas_;
};

}  // namespace

PerturbedStep perturbed(StepGraph step, bool has_previous, double tolerance) {
  PerturbedStep result{.step = std::move(step)};
  Derivation(result).run(has_previous, tolerance);
  return result;
}

PerturbedStep perturbed_start(StepGraph start) {
  if (is_polynomial(start)) return perturbed(std::move(start));
  PerturbedStep result{.step = std::move(start)};
  Derivation(result).run_as_series();
  return result;
}

}  // namespace escapade
