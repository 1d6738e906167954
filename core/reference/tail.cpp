#include "reference/tail.hpp"

#include "formula/emit.hpp"
#include "formula/evaluate.hpp"

namespace escapade {
namespace {

// An operation on floats gives the same as one on doubles that is rounded again.
double in_precision(double value, bool is_single) { return is_single ? static_cast<float>(value) : value; }

// Each entry's relative error scales a pixel's delta by about as much. Beside a parabolic point the errors have one
// sign for millions of steps, so their sum is bounded too.
bool allows_bias(std::complex<double> bias, std::uint64_t entries) {
  return std::abs(bias.real()) + std::abs(bias.imag()) <= 0x1p-26 + 0x1p-48 * static_cast<double>(entries);
}

ShadowStep shadow_of(const Perturbation& perturbation, std::size_t phase, Precision precision) {
  const PerturbedStep& own = perturbation.steps[phase];
  ShadowStep step{own.step.graph};
  Graph& graph = step.graph;
  step.inputs = {own.step.z.re, own.step.z.im, own.step.c.re, own.step.c.im};
  for (unsigned part = 0; part < 2 * perturbation.critical_points; ++part)
    step.inputs.push_back(graph.input(StepGraph::inputs + part));
  if (!perturbation.is_plain_polynomial()) {
    step.outputs.resize(perturbation.columns() + 2, Graph::zero);
    step.values.resize(graph.size());
    return step;
  }
  step.outputs = {step.inputs[0], step.inputs[1]};
  for (unsigned column = 2; column < perturbation.first_own_column(); ++column)
    step.outputs.push_back(graph.sub(step.inputs[column % 2], step.inputs[column + 2]));
  step.outputs.insert(step.outputs.end(), own.columns.begin(), own.columns.end());
  step.outputs.resize(perturbation.columns(), Graph::zero);
  step.outputs.insert(step.outputs.end(), {own.step.next.re, own.step.next.im});

  const std::vector<unsigned> uses = use_counts(graph, step.outputs);
  const std::vector<BigFloat> constants = fold_constants(graph);
  for (NodeId id = 0; id < graph.size(); ++id) {
    step.values.push_back(in_precision(constants[id].to_double(), precision == Precision::Single));
    if (uses[id] > 0 && graph[id].constant && graph[id].parametric) step.inputs.push_back(id);
    if (uses[id] > 0 && !graph[id].constant && graph[id].op != Op::Input) step.work.emplace_back(id, graph[id]);
  }
  return step;
}

std::string shadow_body(const ShadowStep& step, std::size_t first_constant, Precision precision) {
  const auto name = [&](NodeId id) {
    const Node& node = step.graph[id];
    const auto input = static_cast<std::size_t>(std::ranges::find(step.inputs, id) - step.inputs.begin());
    if (input < 2) return std::string(input == 0 ? "x" : "y");
    if (input < step.inputs.size()) return fmt::format("real_in(constants[{}], 0)", first_constant + input - 2);
    if (node.constant) return fmt::format("({})", hex_literal(step.values[id], precision));
    return fmt::format("t{}", id);
  };
  const std::map<Op, std::string_view> patterns{
      {Op::Neg, "-{}"}, {Op::Abs, "fabs({})"}, {Op::Add, "{} + {}"}, {Op::Sub, "{} - {}"}, {Op::Mul, "{} * {}"}};
  std::string body;
  for (const auto& [id, node] : step.work) {
    body +=
        fmt::format("  const real {} = {};\n", name(id),
                    fmt::format(fmt::runtime(patterns.at(node.op)), name(node.operands[0]), name(node.operands[1])));
  }
  for (std::size_t k = 0; k < step.outputs.size(); ++k)
    body += fmt::format("  outputs[{}] = {};\n", k, name(step.outputs[k]));
  return body;
}

}  // namespace

std::uint64_t Tail::bytes() const {
  return waypoints.size() * sizeof(FloatExp) + places.size() + first_waypoints.size() * sizeof(std::uint64_t) +
         phases.size();
}

void Tail::add_waypoint(std::span<const FloatExp> entry, std::size_t phase) {
  const std::uint8_t place = entries++ % STRETCH_STEPS;
  if (place == 0) {
    first_waypoints.push_back(places.size());
    phases.push_back(phase);
  }
  places.push_back(place);
  waypoints.append(entry);
}

void Tail::end_at(std::uint64_t stretch, unsigned columns) {
  entries = stretch * STRETCH_STEPS + 1;
  first_waypoints.resize(stretch + 1);
  phases.resize(stretch + 1);
  places.resize(first_waypoints.back() + 1);
  waypoints.resize(places.size() * columns);
}

void Tail::append(Tail other, unsigned columns) {
  if (entries == 0) {
    *this = std::move(other);
  } else {
    entries += other.entries;
    for (const std::uint64_t first : other.first_waypoints) first_waypoints.push_back(places.size() + first);
    phases.insert(phases.end(), other.phases.begin(), other.phases.end());
    places.insert(places.end(), other.places.begin(), other.places.end());
    waypoints.append(other.waypoints);
  }
  const std::vector<FloatExp> zeros(columns);
  while (entries % STRETCH_STEPS != 0) add_waypoint(zeros, 0);
}

std::vector<FloatExp> shadow_constants(const Perturbation& perturbation, const Dynamics& dynamics) {
  std::vector<FloatExp> constants;
  const auto add = [&](const BigComplex& z) {
    constants.insert(constants.end(), {floatexp_of(z.re), floatexp_of(z.im)});
  };
  for (std::size_t phase = 0; phase < perturbation.steps.size(); ++phase) {
    add(dynamics.c);
    std::ranges::for_each(dynamics.critical_points[phase], add);
    const ShadowStep step = shadow_of(perturbation, phase, Precision::Double);
    for (const NodeId id : step.inputs) {
      if (step.graph[id].constant) constants.push_back(floatexp_of(step.values[id]));
    }
  }
  return constants;
}

std::string emit_shadow_step(const Perturbation& perturbation, Precision precision) {
  std::vector<std::string> bodies;
  for (std::size_t phase = 0, first_constant = 0; phase < perturbation.steps.size(); ++phase) {
    const ShadowStep step = shadow_of(perturbation, phase, precision);
    bodies.push_back(shadow_body(step, first_constant, precision));
    first_constant += step.inputs.size() - 2;
  }
  return phased_function("void shadow_step(int phase, real x, real y, global const floatexp* constants, real* outputs)",
                         bodies);
}

// The least value keeps the shadow clear of subnormal numbers, which a device may flush to 0.
Compressor::Compressor(const Perturbation& perturbation, const Dynamics& dynamics, const FormulaTraits& traits,
                       Precision precision)
    : columns_(perturbation.columns()),
      paired_columns_(traits.conformal ? perturbation.first_own_column() : 0),
      has_shadow_(perturbation.is_plain_polynomial()),
      is_single_(precision == Precision::Single),
      is_double_square_(traits.is_quadratic && columns_ == 2 && !is_single_),
      tolerance_(is_single_ ? 0x1p-21 : 0x1p-37),
      least_value_(is_single_ ? 0x1p-60 : 0x1p-500) {
  const std::vector<FloatExp> constants = shadow_constants(perturbation, dynamics);
  auto constant = constants.begin();
  for (std::size_t phase = 0; phase < perturbation.steps.size(); ++phase) {
    ShadowStep& step = steps_.emplace_back(shadow_of(perturbation, phase, precision));
    for (const NodeId input : std::span(step.inputs).subspan(2))
      step.values[input] = in_precision(to_double(*constant++), is_single_);
  }
}

inline bool Compressor::is_close(double error, double size) const {
  return error <= tolerance_ * size && size >= least_value_;
}

inline bool Compressor::gives_z(const FloatExp* entry, std::complex<double> rounded) const {
  // Over millions of steps, floats have no accuracy to spare.
  if (is_single_ && z_ != rounded) return false;
  const double x = std::abs(rounded.real());
  const double x_error = std::abs(z_.real() - rounded.real());
  const double y = std::abs(rounded.imag());
  const double y_error = std::abs(z_.imag() - rounded.imag());
  if (paired_columns_ > 0) return is_close(x_error + y_error, x + y);
  // An orbit may stay on an axis.
  return (is_close(x_error, x) || (x_error == 0 && entry[0].mantissa == 0)) &&
         (is_close(y_error, y) || (y_error == 0 && entry[1].mantissa == 0));
}

// Gives the bias if the shadow's Z is taken for the true one.
inline std::complex<double> Compressor::bias_after(std::complex<double> rounded) const {
  const std::complex<double> error = z_ - rounded;
  const double x = rounded.real();
  const double y = rounded.imag();
  const double scale = 1 / std::max(x * x + y * y, least_value_ * least_value_);
  return bias_ + scale * std::complex(error.real() * x + error.imag() * y, error.imag() * x - error.real() * y);
}

bool Compressor::gives_other_columns(const ShadowStep& step, const FloatExp* entry) const {
  for (unsigned column = 2; column < columns_; ++column) {
    const double exact = to_double(entry[column]);
    const double error = std::abs(step.values[step.outputs[column]] - exact);
    const double size = std::abs(exact) + (column < paired_columns_ ? std::abs(to_double(entry[column ^ 1])) : 0);
    if (!is_close(error, size) && (error != 0 || entry[column].mantissa != 0)) return false;
  }
  return true;
}

inline void Compressor::take_step(ShadowStep& step) {
  double* const values = step.values.data();
  // These are the operations of the graph of z² + c, which would take longer to look up than to do.
  if (const double x = z_.real(), y = z_.imag(); is_double_square_) {
    z_ = {(x * x - y * y) + values[step.inputs[2]], 2 * (x * y) + values[step.inputs[3]]};
    return;
  }
  values[step.inputs[0]] = z_.real();
  values[step.inputs[1]] = z_.imag();
  if (is_single_) {
    for (const auto& [id, node] : step.work) values[id] = in_precision(rational_value(node, values), true);
  } else {
    for (const auto& [id, node] : step.work) values[id] = rational_value(node, values);
  }
  z_ = {values[step.outputs[columns_]], values[step.outputs[columns_ + 1]]};
}

void Compressor::add(Tail& tail, const FloatExp* entry, std::complex<double> rounded, std::size_t phase,
                     bool must_be_exact) {
  ShadowStep& step = steps_[phase];
  rounded = {in_precision(rounded.real(), is_single_), in_precision(rounded.imag(), is_single_)};
  const std::complex<double> bias = bias_after(rounded);
  if (has_shadow_ && !must_be_exact && tail.entries % STRETCH_STEPS != 0 && gives_z(entry, rounded) &&
      allows_bias(bias, tail.entries)) {
    take_step(step);
    if (columns_ == 2 || gives_other_columns(step, entry)) {
      bias_ = bias;
      ++tail.entries;
      return;
    }
  }
  z_ = rounded;
  take_step(step);
  tail.add_waypoint({entry, columns_}, phase);
}

}  // namespace escapade
