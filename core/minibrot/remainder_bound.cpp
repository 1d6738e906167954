#include "minibrot/remainder_bound.hpp"

namespace escapade {

std::optional<RemainderBound> RemainderBound::of(const StepGraph& step) {
  const auto degrees = node_degrees(step);
  std::vector<NodeId> values;
  for (const Subterm& subterm : step.subterms) {
    if (!degrees[subterm.value.re] || !degrees[subterm.value.im]) return std::nullopt;
    values.insert(values.end(), {subterm.value.re, subterm.value.im});
  }
  return RemainderBound(step, std::move(values));
}

RemainderBound::RemainderBound(const StepGraph& step, std::vector<NodeId> values)
    : subterms_(step.subterms), values_(step.graph, std::move(values)), moves_(subterms_.size()) {
  for (std::size_t place = 0; place < subterms_.size(); ++place) {
    if (!is_constant(step.graph, subterms_[place].value)) moving_.push_back(place);
  }
}

[[gnu::flatten, gnu::noinline]] FloatExp RemainderBound::at(ComplexExp z, ComplexExp c, FloatExp extent,
                                                            FloatExp radius) {
  std::array<FloatExp, StepGraph::inputs> inputs;
  set_inputs(inputs.data(), z);
  set_inputs(&inputs[StepGraph::c_input], c);
  values_.evaluate(inputs);
  for (const std::size_t place : moving_) {
    const Subterm& subterm = subterms_[place];
    moves_[place] = arity(subterm.term) > 0 ? move_of(subterm) : Move{subterm.term == Term::Z ? extent : radius, {}};
  }
  return moves_.back().remainder;
}

RemainderBound::Move RemainderBound::move_of(const Subterm& subterm) const {
  const auto [first, second] = subterm.operands;
  const Move& a = moves_[first];
  if (arity(subterm.term) == 1) return a;
  const Move& b = moves_[second];
  if (subterm.term == Term::Add || subterm.term == Term::Sub) {
    const auto is_across = [&](std::size_t real, std::size_t imaginary) {
      return subterms_[real].value.im == Graph::zero && subterms_[imaginary].value.re == Graph::zero;
    };
    const bool at_right_angles = is_across(first, second) || is_across(second, first);
    return {at_right_angles ? length_of(complex_of(a.linear, b.linear)) : a.linear + b.linear,
            a.remainder + b.remainder};
  }
  const FloatExp size = size_of(first);
  const FloatExp whole = a.linear + a.remainder;
  if (subterm.term == Term::Pow) {
    const auto power = static_cast<unsigned>(subterm.exponent.value_or(1));
    if (power < 2) return a;
    const FloatExp slope = floatexp_of(power) * raised(size, power - 1);
    const FloatExp bend = floatexp_of(power * (power - 1) / 2.0) * whole * whole;
    return {slope * a.linear, slope * a.remainder + (power > 2 ? bend * raised(size + whole, power - 2) : bend)};
  }
  // A polynomial divides only by constants.
  const FloatExp other = size_of(second);
  if (subterm.term == Term::Div) return {a.linear / other, a.remainder / other};
  return {size * b.linear + other * a.linear,
          size * b.remainder + other * a.remainder + whole * (b.linear + b.remainder)};
}

}  // namespace escapade
