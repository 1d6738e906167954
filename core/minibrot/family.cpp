#include "minibrot/family.hpp"

#include "formula/evaluate.hpp"
#include "formula/traits.hpp"

namespace escapade {
namespace {

// Under a conformal step, the first column of a Jacobian gives the second.
RoughGraph perturbed_with_jacobians(PerturbedStep step, bool is_conformal) {
  const std::array next{step.next.re, step.next.im};
  std::vector<NodeId> outputs(next.begin(), next.end());
  for (unsigned input = 0; input < StepGraph::previous_input; input += is_conformal ? 2 : 1) {
    std::array<NodeId, StepGraph::inputs> seeds{};
    seeds.at(input) = Graph::one;
    for (const NodeId id : tangents(step.deltas, next, seeds)) outputs.push_back(id);
  }
  return {std::move(step.deltas), std::move(outputs)};
}

double escape_radius_of(const Formula& formula) {
  constexpr double ample = 128;
  for (const double radius : {2, 4, 16}) {
    if (escape_is_final(formula, radius)) return radius;
  }
  return std::max(ample, usual_rule_of(formula.text).bailout);
}

}  // namespace

// Two polynomials that agree to thousands of bits at a transcendental point are the same.
std::optional<unsigned> multibrot_power(const Tree& step) {
  constexpr mpfr_prec_t bits = 8192;
  const FormulaTraits traits = traits_of({{step}, std::nullopt});
  const double degree = traits.growth[0].degree;
  if (!traits.polynomial || !traits.conformal || traits.uses_previous || degree < 2 || degree > largest_whole_exponent)
    return std::nullopt;
  const auto power = static_cast<unsigned>(degree);

  std::vector<BigFloat> inputs(4, BigFloat(bits));
  for (std::size_t k = 0; k < inputs.size(); ++k) mpfr_log_ui(inputs[k].get(), std::array{2, 3, 5, 7}[k], MPFR_RNDN);
  const StepGraph graph = graph_of(step);
  const std::vector<BigFloat> values = evaluate(graph.graph, inputs, bits);
  const auto value = [&](ComplexNode node) { return BigComplex{values[node.re], values[node.im]}; };
  const BigComplex gap = value(graph.next) - raised(value(graph.z), power) - value(graph.c);
  return complex_of(gap).exponent < -bits / 2 ? std::optional(power) : std::nullopt;
}

Family::Family(CriticalPoint point, const Formula& formula) : point_(std::move(point)), tolerance_(formula.converge) {
  const Formula& cycle = point_.cycle();
  if (phases() == 1 && multibrot_power(cycle.steps[0])) return;
  is_conformal_ = traits_of(cycle).conformal;
  escape_radius_ = escape_radius_of(formula) + std::abs(point_.near());
  perturbation_ = perturbation_of(cycle);
  lists_marked_point_ = !perturbation_.critical_at_zero || !point_.is_zero();
  if (lists_marked_point_) {
    perturbation_.critical_at_zero = false;
    ++perturbation_.critical_points;
  }
  for (const PerturbedStep& step : perturbation_.steps) {
    steps_.push_back(
        {perturbed_with_jacobians(step, is_conformal_), step.columns.size(), RemainderBound::of(step.step)});
  }
  inputs_.resize(PerturbedStep::first_own_input + perturbation_.columns());
}

Dynamics Family::dynamics_at(const BigComplex& c, std::complex<double> near) const {
  Dynamics dynamics{c, true, c.re.bits()};
  const BigComplex marked = point_.at(c, near);
  for (std::size_t phase = 0; phase < phases(); ++phase) {
    std::vector<BigComplex>& points = dynamics.critical_points.emplace_back(1, marked);
    if (!lists_marked_point_) continue;
    for (const BigComplex& point :
         critical_points(point_.cycle(), phase, c, dynamics.bits, perturbation_.critical_points - 1))
      points.push_back(rounded_to(point, dynamics.bits));
  }
  return dynamics;
}

StepJacobian Family::step(std::size_t phase, const FloatExp* entry, ComplexExp& delta, ComplexExp offset) {
  set_inputs(inputs_.data(), delta);
  set_inputs(&inputs_[StepGraph::c_input], offset);
  std::copy_n(entry, 2, &inputs_[PerturbedStep::x_input]);
  std::copy_n(entry + perturbation_.first_own_column(), steps_[phase].own_columns,
              &inputs_[PerturbedStep::first_own_input]);
  RoughGraph& graph = steps_[phase].perturbed;
  graph.evaluate(inputs_);
  delta = graph.complex_output(0);
  if (is_conformal_) return {matrix_of(graph.complex_output(2)), matrix_of(graph.complex_output(4))};
  const auto matrix_at = [&](std::size_t k) {
    return matrix_of(graph.output(k), graph.output(k + 2), graph.output(k + 1), graph.output(k + 3));
  };
  return {matrix_at(2), matrix_at(6)};
}

std::vector<Family> families_of(const Formula& formula, const BigComplex& c) {
  std::vector<Family> families;
  for (CriticalPoint& point : followed_critical_points(formula, c)) families.emplace_back(std::move(point), formula);
  return families;
}

}  // namespace escapade
