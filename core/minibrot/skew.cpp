#include "minibrot/skew.hpp"

#include <numbers>

#include "formula/evaluate.hpp"
#include "formula/perturbation.hpp"
#include "formula/traits.hpp"
#include "minibrot/cell.hpp"

namespace escapade {
namespace {

// A jet holds the inputs of a step, and then their derivatives by the pixel's x and by its y.
using InputJet = std::vector<BigFloat>;

// Takes a jet through a step in MPFR, which unlike perturbation serves every formula.
class JetStep {
 public:
  JetStep(const Tree& tree, mpfr_prec_t bits) : step_(graph_of(tree)), outputs_{step_.next.re, step_.next.im} {
    for (const unsigned first : {StepGraph::inputs, 2 * StepGraph::inputs}) {
      std::array<NodeId, StepGraph::inputs> seeds{};
      for (unsigned k = 0; k < seeds.size(); ++k) seeds[k] = step_.graph.input(first + k);
      for (const NodeId id : tangents(step_.graph, step_.outputs(), seeds)) outputs_.push_back(id);
    }
    values_ = evaluate(step_.graph, {}, bits);
    const std::vector<unsigned> uses = use_counts(step_.graph, outputs_);
    for (NodeId id = 0; id < uses.size(); ++id) {
      if (uses[id] > 0 && !step_.graph[id].constant) work_.push_back(id);
    }
  }

  void apply(InputJet& jet) {
    for (const NodeId id : work_) {
      const Node& node = step_.graph[id];
      if (node.op == Op::Input) mpfr_set(values_[id].get(), jet[node.input].get(), MPFR_RNDN);
      evaluate_node(node, values_, values_[id]);
    }
    for (std::size_t k = 0; k < outputs_.size(); ++k) {
      BigFloat* const part = &jet[k / 2 * StepGraph::inputs + k % 2];
      mpfr_swap(part->get(), part[StepGraph::previous_input].get());
      mpfr_set(part->get(), values_[outputs_[k]].get(), MPFR_RNDN);
    }
  }

 private:
  StepGraph step_;
  std::vector<NodeId> outputs_, work_;
  std::vector<BigFloat> values_;
};

InputJet first_jet(const Formula& formula, const BigComplex& center) {
  const mpfr_prec_t bits = center.re.bits();
  InputJet jet(3 * StepGraph::inputs, BigFloat(bits));
  const auto place_pixel = [&](unsigned input) {
    std::tie(jet[input], jet[input + 1]) = std::tie(center.re, center.im);
    for (const unsigned part : {0, 1})
      mpfr_set_ui(jet[(part + 1) * StepGraph::inputs + input + part].get(), 1, MPFR_RNDN);
  };
  if (formula.julia) {
    jet[StepGraph::c_input] = {formula.julia->re, bits};
    jet[StepGraph::c_input + 1] = {formula.julia->im, bits};
  } else {
    place_pixel(StepGraph::c_input);
  }
  if (formula.start) {
    JetStep(*formula.start, bits).apply(jet);
  } else {
    place_pixel(0);
  }
  return jet;
}

MatrixExp derivative_in(const InputJet& jet) {
  const auto at = [&](unsigned by, unsigned part) { return floatexp_of(jet[by * StepGraph::inputs + part]); };
  return matrix_of(at(1, 0), at(2, 0), at(1, 1), at(2, 1));
}

// Lists each phase's critical points. Where they are not known, 0 stands in.
std::vector<std::vector<BigComplex>> critical_points_by_phase(const Formula& formula, const BigComplex& c) {
  std::vector points(formula.steps.size(), std::vector<BigComplex>(1));
  if (formula.mentions(Term::Previous) || !obstacle_to_perturbation(formula).empty()) return points;
  const unsigned count = perturbation_of(formula).critical_points;
  for (std::size_t phase = 0; phase < points.size(); ++phase)
    points[phase] = critical_points(formula, phase, c, c.re.bits(), count);
  return points;
}

// The picture is a piece of the plane of z, seen through the derivative at the last step at which the view's image is
// still linear: that is, until it meets a critical point, or grows as large as the set.
MatrixExp last_linear_derivative(const Scene& scene, const Formula& formula, const View& view,
                                 const Progress& progress) {
  const BigComplex center = rounded_to(view.center, search_bits_of(view));
  const double log2_radius = log2_scale(matrix_of(view.matrix, view.exponent)) + std::log2(view.size.height / 2.0);
  InputJet jet = first_jet(formula, center);
  const auto points = critical_points_by_phase(formula, {jet[StepGraph::c_input], jet[StepGraph::c_input + 1]});
  std::vector<JetStep> steps;
  steps.reserve(formula.steps.size());
  for (const Tree& step : formula.steps) steps.emplace_back(step, center.re.bits());

  MatrixExp last = identity_matrix;
  std::pair<ComplexExp, double> checkpoint;
  const std::uint64_t limit = scene.iteration.max_iter.value_or(1'000'000);
  for (std::uint64_t count = 0; count <= limit; steps[count++ % steps.size()].apply(jet)) {
    if (count % 256 == 0) progress.report("skew", static_cast<double>(count) / static_cast<double>(limit));
    const ComplexExp z = complex_of(floatexp_of(jet[0]), floatexp_of(jet[1]));
    const MatrixExp derivative = derivative_in(jet);
    const double scale = log2_scale(derivative);
    if (std::max(z.exponent, derivative.exponent) > -zero_exponent / 2) break;
    if (std::isfinite(scale)) last = derivative;
    const auto is_met = [&](const BigComplex& point) {
      const double log2_distance =
          log2_length(floatexp_of(difference(jet[0], point.re)), floatexp_of(difference(jet[1], point.im)));
      return std::min(log2_distance, 0.0) < scale + log2_radius;
    };
    if (std::ranges::any_of(points[count % steps.size()], is_met)) break;
    // An orbit that an attracting cycle has caught shows nothing new.
    const bool repeats = (z - checkpoint.first).exponent < -30 && std::abs(scale - checkpoint.second) < 1e-6;
    if (repeats || log2_length(z) > std::log2(scene.iteration.bailout)) break;
    if (std::has_single_bit(count)) checkpoint = {z, scale};
  }
  return last;
}

}  // namespace

Stretch stretch_of(const Mat2& matrix) {
  const double exact = matrix.greatest_singular_value() / std::sqrt(std::abs(matrix.determinant()));
  const double factor = exact < most_stretch ? Decimal(fmt::format("{:.6g}", exact)).to_double() : most_stretch;
  if (factor == 1) return {};
  const double degrees = std::arg(matrix.conformal() * matrix.anticonformal()) * (90 / std::numbers::pi);
  const int places = 4 + static_cast<int>(2 * std::log10(factor));
  return {factor, Decimal(fmt::format("{:.{}f}", degrees, places)).to_double() + 0.0};
}

Scene unskewed(const Scene& scene, const Progress& progress) {
  Scene result = scene;
  Framing& framing = result.framing = restated(scene.framing);
  const Formula formula = formula_of(result);
  Stretch stretch;
  if (!traits_of(formula).conformal) {
    const View view = view_of(framing_with_home(result));
    stretch = stretch_of(inverse_of(last_linear_derivative(result, formula, view, progress)).mantissa);
  }
  if (stretch.factor != framing.stretch || stretch.degrees != framing.stretch_angle || framing.stretch_is_automatic)
    result.survey.reset();
  framing.stretch = stretch.factor;
  framing.stretch_angle = stretch.degrees;
  framing.stretch_is_automatic = false;
  return result;
}

}  // namespace escapade
