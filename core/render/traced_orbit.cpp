#include "render/traced_orbit.hpp"

#include <utility>

#include "formula/evaluate.hpp"

namespace escapade {
namespace {

// Returns the root mean square of some channels, over both parts of a complex number.
double mean_length(const Traced& x, const Traced& y, std::size_t first, std::size_t count) {
  double sum = 0;
  for (std::size_t k = first; k < first + count; ++k)
    sum += x.channels[k] * x.channels[k] + y.channels[k] * y.channels[k];
  return std::sqrt(sum / static_cast<double>(count));
}

// A linearized operation has its value, and its derivatives by its two operands.
struct Linearized {
  double value, by_a, by_b;
};

Linearized linearized(Op op, double a, double b) {
  switch (op) {
    case Op::Add: return {a + b, 1, 1};
    case Op::Sub: return {a - b, 1, -1};
    case Op::Mul: return {a * b, b, a};
    case Op::Div: return {a / b, 1 / b, -a / b / b};
    case Op::Neg: return {-a, -1, 0};
    case Op::Abs: return {std::abs(a), a < 0 ? -1.0 : 1.0, 0};
    case Op::Sqrt: return {std::sqrt(a), 0.5 / std::sqrt(a), 0};
    case Op::Exp: return {std::exp(a), std::exp(a), 0};
    case Op::Log: return {std::log(a), 1 / a, 0};
    case Op::Sin: return {std::sin(a), std::cos(a), 0};
    case Op::Cos: return {std::cos(a), -std::sin(a), 0};
    case Op::Sinh: return {std::sinh(a), std::cosh(a), 0};
    case Op::Cosh: return {std::cosh(a), std::sinh(a), 0};
    case Op::Atan2: return {std::atan2(a, b), b / (a * a + b * b), -a / (a * a + b * b)};
    case Op::Hypot: return {std::hypot(a, b), a / std::hypot(a, b), b / std::hypot(a, b)};
    default: throw std::logic_error("an operation has no derivative");
  }
}

}  // namespace

TracedOrbit::TracedOrbit(const Formula& formula, Precision precision)
    : precision_(precision), typical_error_(precision == Precision::Double ? 0x1p-54 : 0x1p-25) {
  for (const Tree& tree : formula.steps) phases_.push_back(phase_of(graph_of(tree)));
  if (formula.start) start_ = phase_of(graph_of(*formula.start));
  if (formula.julia)
    julia_ = {constant({formula.julia->re, constant_bits}), constant({formula.julia->im, constant_bits})};
  for (Sensitivities& signs : signs_) {
    for (std::size_t k = pixel_channels; k < signs.size(); ++k) signs[k] = random_() >> 31 == 0 ? 1 : -1;
  }
}

void TracedOrbit::start(const View& view, double across, double up) {
  const double unit = std::ldexp(1, static_cast<int>(view.exponent));
  const auto part = [&](const BigFloat& center, double by_column, double by_row) {
    Traced point{center.to_double() + unit * (by_column * across + by_row * up), {unit * by_column, unit * by_row}};
    add_rounding(point);
    return point;
  };
  start({part(view.center.re, view.matrix.xx, view.matrix.xy), part(view.center.im, view.matrix.yx, view.matrix.yy)});
}

void TracedOrbit::start(const Parts& point) {
  z_ = point;
  c_ = julia_.value_or(point);
  if (start_) apply(*start_);
  previous_ = {};
  phase_ = 0;
}

void TracedOrbit::step() {
  apply(phases_[std::exchange(phase_, (phase_ + 1) % phases_.size())]);
  // A derivative that underflowed could never show that the orbit expands again.
  constexpr double least_spread = 1e-100;
  if (spread() < least_spread) z_[0].channels[0] = z_[1].channels[1] = least_spread;
}

double TracedOrbit::spread() const { return mean_length(z_[0], z_[1], 0, pixel_channels); }
double TracedOrbit::error() const { return mean_length(z_[0], z_[1], pixel_channels, error_channels); }

void TracedOrbit::apply(Phase& phase) {
  auto& [step, work, values] = phase;
  std::tie(values[step.z.re], values[step.z.im]) = std::tie(z_[0], z_[1]);
  std::tie(values[step.c.re], values[step.c.im]) = std::tie(c_[0], c_[1]);
  std::tie(values[step.previous.re], values[step.previous.im]) = std::tie(previous_[0], previous_[1]);
  for (const NodeId id : work) values[id] = evaluated(step.graph, id, values);
  previous_ = std::exchange(z_, {values[step.next.re], values[step.next.im]});
}

// A constant is off by the same amount at every step.
Traced TracedOrbit::constant(BigFloat exact) const {
  Traced traced{exact.to_double()};
  mpfr_sub_d(exact.get(), exact.get(),
             precision_ == Precision::Double ? traced.value : mpfr_get_flt(exact.get(), MPFR_RNDN), MPFR_RNDN);
  std::fill(traced.channels.begin() + pixel_channels, traced.channels.end(), -exact.to_double());
  return traced;
}

TracedOrbit::Phase TracedOrbit::phase_of(StepGraph step) const {
  const std::vector<BigFloat> constants = fold_constants(step.graph);
  const std::vector<unsigned> uses = use_counts(step.graph, step.outputs());
  Phase phase{std::move(step), {}, std::vector<Traced>(constants.size())};
  for (NodeId id = 0; id < uses.size(); ++id) {
    const Node& node = phase.step.graph[id];
    if (node.constant) phase.values[id] = constant(constants[id]);
    if (uses[id] > 0 && !node.constant && node.op != Op::Input) phase.work.push_back(id);
  }
  return phase;
}

Traced TracedOrbit::evaluated(const Graph& graph, NodeId id, const std::vector<Traced>& values) {
  const Node& node = graph[id];
  const Traced& a = values[node.operands[0]];
  const Traced& b = values[node.operands[1]];
  if (node.op == Op::Select) return a.value < 0 ? b : values[node.operands[2]];
  const auto [value, by_a, by_b] = linearized(node.op, a.value, b.value);
  Traced result{value};
  for (std::size_t k = 0; k < result.channels.size(); ++k)
    result.channels[k] = by_a * a.channels[k] + by_b * b.channels[k];
  if (node.op != Op::Neg && node.op != Op::Abs && !graph.is_doubling(id)) add_rounding(result);
  return result;
}

void TracedOrbit::add_rounding(Traced& traced) {
  const Sensitivities& signs = signs_[random_() >> 24];
  const double size = typical_error_ * traced.value;
  for (std::size_t k = 0; k < signs.size(); ++k) traced.channels[k] += size * signs[k];
}

}  // namespace escapade
