#include "minibrot/critical_point.hpp"

#include "formula/evaluate.hpp"

namespace escapade {
namespace {

constexpr mpfr_prec_t root_bits = 768;
// No formula makes this point special.
constexpr std::complex<double> typical_point(0x1.2788cp-1, 0x1.a4f97p-1);

BigComplex big_point(std::complex<double> z, mpfr_prec_t bits) {
  return rounded_to({big_of(z.real()), big_of(z.imag())}, bits);
}

BigComplex image_under(const StepGraph& step, const BigComplex& z, const BigComplex& c) {
  const std::vector<BigFloat> values = evaluate(step.graph, std::array{z.re, z.im, c.re, c.im}, c.re.bits());
  return {values[step.next.re], values[step.next.im]};
}

bool agree(const BigComplex& a, const BigComplex& b) {
  const std::int64_t size = complex_of(a).exponent;
  return size < -zero_exponent / 2 && complex_of(a - b).exponent < std::max<std::int64_t>(size, 0) - 160;
}

// Halving a small move of z divides that of its image by 2^power.
unsigned local_degree(const Tree& tree, const BigComplex& z, const BigComplex& c) {
  const StepGraph step = graph_of(tree);
  const auto log2_move = [&](int exponent) {
    const BigComplex moved = z + big_of(complex_of(typical_point, exponent));
    return log2_length(complex_of(image_under(step, moved, c) - image_under(step, z, c)));
  };
  const double degree = log2_move(-16) - log2_move(-17);
  return degree > 1 && degree < highest_degree ? std::lround(degree) : 1;
}

unsigned greatest_degree(const Formula& formula) {
  unsigned greatest = 0;
  for (const Tree& step : formula.steps) {
    for (const std::optional<unsigned> degree : node_degrees(graph_of(step)))
      greatest = std::max(greatest, degree.value_or(0));
  }
  return greatest;
}

// A cycle of steps that repeats a shorter one has the periods of that.
Formula with_shortest_cycle(Formula formula) {
  StepGraph shared = graph_of(formula.steps[0]);
  std::vector<ComplexNode> steps;
  steps.reserve(formula.steps.size());
  for (const Tree& step : formula.steps) steps.push_back(lower(shared.graph, step, shared).back().value);
  std::size_t length = 1;
  while (steps.size() % length != 0 || !std::equal(steps.begin() + length, steps.end(), steps.begin())) ++length;
  formula.steps.resize(length);
  return formula;
}

void check_searchable(const Formula& formula) {
  std::string cause;
  if (formula.julia) {
    cause = "a Julia set has no minibrots; drop it with --julia off";
  } else if (!formula.mentions(Term::C)) {
    cause = "a formula without c draws a Julia set, which has no minibrots; add c to it";
  } else if (formula.mentions(Term::Previous)) {
    cause = "a step with zprev has no critical point, so the picture has no minibrots; choose another formula";
  } else if (const std::string obstacle = obstacle_to_perturbation(formula); !obstacle.empty()) {
    cause = fmt::format("find needs a formula that can be perturbed, and {}; choose another", obstacle);
  }
  if (!cause.empty()) throw InputError("{}, or use --pixel X,Y to move about in this picture", cause);
}

}  // namespace

CriticalPoint::CriticalPoint(const Formula& formula, std::size_t phase, const std::optional<Tree>& expression,
                             const BigComplex& c, std::complex<double> near)
    : formula_(formula), cycle_{formula.steps}, phase_(phase) {
  std::ranges::rotate(cycle_.steps, cycle_.steps.begin() + static_cast<std::ptrdiff_t>(phase));
  if (expression) {
    expression_ = graph_of(*expression);
    rough_.emplace(expression_->graph, std::vector{expression_->next.re, expression_->next.im});
    // The digits of a start may end before those of a deep place do, so a root that it stands for takes its place.
    const BigComplex value = image_under(*expression_, c, c);
    is_root_ = complex_of(value).exponent != zero_exponent && agree(value, at(c, {}));
  } else {
    StepGraph step = graph_of(cycle_.steps[0]);
    std::vector<NodeId> slope = tangents(step.graph, step.outputs(), std::array{Graph::one});
    rough_.emplace(std::move(step.graph), std::move(slope));
  }
  const BigComplex point = at(c, near);
  near_ = rounded_point(point);
  moves_ = !agree(point, at(c + big_of(complex_of(typical_point, -24)), near_));
  power_ = local_degree(cycle_.steps[0], point, c);
}

BigComplex CriticalPoint::at(const BigComplex& c, std::complex<double> near) const {
  if (!is_root_) return image_under(*expression_, c, c);
  if (expression_) near = rounded_point(image_under(*expression_, c, c));
  const auto distance = [&](const BigComplex& root) { return std::abs(rounded_point(root) - near); };
  const std::vector<BigComplex> roots = critical_points(cycle_, 0, c, c.re.bits(), most_critical_points);
  return rounded_to(std::ranges::min(roots, {}, distance), c.re.bits());
}

// The secant method follows a root.
std::complex<double> CriticalPoint::roughly_at(std::complex<double> c, std::complex<double> near) {
  if (!moves_) return near_;
  std::array<FloatExp, StepGraph::inputs> inputs;
  set_inputs(&inputs[StepGraph::c_input], complex_of(c));
  const auto value_at = [&](std::complex<double> z) {
    set_inputs(inputs.data(), complex_of(z));
    rough_->evaluate(inputs);
    return in_units(rough_->complex_output(0), 0);
  };
  if (expression_) return value_at(0);
  std::complex<double> move = 0x1p-16;
  std::complex<double> before = value_at(near + move);
  for (int round = 0; round < 32 && std::abs(move) > 0x1p-40; ++round) {
    const std::complex<double> slope = value_at(near);
    move *= slope / (std::exchange(before, slope) - slope);
    if (!std::isfinite(std::abs(move))) break;
    near -= move;
  }
  return near;
}

MatrixExp CriticalPoint::derivative_at(std::complex<double> c, std::complex<double> near) {
  if (!moves_) return {};
  const auto along = [&](std::complex<double> direction) {
    return (roughly_at(c + direction * 0x1p-20, near) - roughly_at(c - direction * 0x1p-20, near)) * 0x1p19;
  };
  const std::complex<double> by_x = along(1);
  const std::complex<double> by_y = along({0, 1});
  return matrix_of(Mat2{by_x.real(), by_y.real(), by_x.imag(), by_y.imag()});
}

bool CriticalPoint::is_followed_at(const BigComplex& c, std::complex<double> near) const {
  constexpr std::size_t compared = 3;
  const std::size_t phases = formula_.steps.size();
  const auto orbit_from = [&](const BigComplex& z, std::size_t phase) {
    std::vector orbit{z};
    while (orbit.size() < compared)
      orbit.push_back(image_under(graph_of(formula_.steps[phase++ % phases]), orbit.back(), c));
    return orbit;
  };
  const std::vector<BigComplex> own = orbit_from(at(c, near), phase_);
  const std::vector<BigComplex> pixel =
      orbit_from(formula_.start ? image_under(graph_of(*formula_.start), c, c) : c, 0);
  for (std::size_t j = 0; j < compared; ++j) {
    for (std::size_t k = 0; k < compared; ++k) {
      if ((phase_ + j) % phases == k % phases && agree(own[j], pixel[k])) return true;
    }
  }
  return false;
}

std::vector<CriticalPoint> followed_critical_points(const Formula& formula, const BigComplex& c) {
  check_searchable(formula);
  const Formula shortest = with_shortest_cycle(formula);
  std::vector<CriticalPoint> points;
  const auto consider = [&](CriticalPoint point, const BigComplex& at) {
    if (point.power() > 1 && point.is_followed_at(at, point.near())) points.push_back(std::move(point));
  };
  // The move by which a point's degree is measured is raised to that degree, and must not be rounded away.
  const BigComplex typical = big_point(typical_point, root_bits + 18 * greatest_degree(shortest));
  const BigComplex beside = rounded_to(c, root_bits) + big_of(complex_of(typical_point, -10));
  // Where several points lead to the same value, each has minibrots of its own.
  for (std::size_t tried = 0; tried < shortest.steps.size() && points.empty(); ++tried) {
    const std::size_t phase = (shortest.steps.size() - tried) % shortest.steps.size();
    const Tree start = shortest.start.value_or(Tree{Term::C});
    if (phase == 0 && is_polynomial(graph_of(start))) consider({shortest, 0, start, typical}, typical);
    if (points.empty()) consider({shortest, phase, Tree{Term::Number}, typical}, typical);
    std::vector<BigComplex> seen;
    if (!points.empty()) seen.push_back(points[0].at(beside, {}));
    for (const BigComplex& root : critical_points(shortest, phase, beside, root_bits, most_critical_points)) {
      const auto is_root = [&](const BigComplex& other) { return agree(root, other); };
      if (std::ranges::any_of(seen, is_root) || complex_of(root).exponent == zero_exponent) continue;
      seen.push_back(root);
      consider({shortest, phase, std::nullopt, beside, rounded_point(root)}, beside);
    }
  }
  if (!points.empty()) return points;
  throw InputError(
      "the orbits do not start from a critical point, so the picture has no minibrots; add --start critical, or use "
      "--pixel X,Y to move about in this picture");
}

}  // namespace escapade
