#include "render/rounding.hpp"

#include <algorithm>
#include <bit>
#include <cmath>
#include <complex>
#include <random>

#include "formula/evaluate.hpp"
#include "formula/lower.hpp"

namespace escapade {
namespace {

// The first two channels of a value are its derivatives by the pixel's column and row. Each of the others is a sample
// of its error, to first order, in which every rounding has a random sign.
constexpr std::size_t pixel_channels = 2;
constexpr std::size_t error_channels = 6;
using Sensitivities = std::array<double, pixel_channels + error_channels>;

struct Traced {
  double value = 0;
  Sensitivities channels{};
};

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

// Iterates in doubles, and models the errors that the given precision would make.
class TracedOrbit {
 public:
  TracedOrbit(const Formula& formula, Precision precision)
      : precision_(precision), typical_error_(precision == Precision::Double ? 0x1p-54 : 0x1p-25) {
    for (const Tree& tree : formula.steps) phases_.push_back(phase_of(graph_of(tree)));
    if (formula.julia)
      julia_ = {constant({formula.julia->re, constant_bits}), constant({formula.julia->im, constant_bits})};
    for (Sensitivities& signs : signs_) {
      for (std::size_t k = pixel_channels; k < signs.size(); ++k) signs[k] = random_() >> 31 == 0 ? 1 : -1;
    }
  }

  // The offset is in pixels from the view's center.
  void start(const View& view, double across, double up) {
    const double unit = std::ldexp(1, static_cast<int>(view.exponent));
    const auto part = [&](const BigFloat& center, double by_column, double by_row) {
      Traced point{center.to_double() + unit * (by_column * across + by_row * up), {unit * by_column, unit * by_row}};
      add_rounding(point);
      return point;
    };
    z_ = {part(view.center.re, view.matrix.xx, view.matrix.xy), part(view.center.im, view.matrix.yx, view.matrix.yy)};
    const std::array<Traced, 2>& c = julia_ ? *julia_ : z_;
    for (Phase& phase : phases_)
      std::tie(phase.values[phase.step.c.re], phase.values[phase.step.c.im]) = std::tie(c[0], c[1]);
    phase_ = 0;
  }

  void step() {
    auto& [step, work, values] = phases_[std::exchange(phase_, (phase_ + 1) % phases_.size())];
    std::tie(values[step.z.re], values[step.z.im]) = std::tie(z_[0], z_[1]);
    for (const NodeId id : work) values[id] = evaluated(step.graph, id, values);
    z_ = {values[step.next.re], values[step.next.im]};
    // A derivative that underflowed could never show that the orbit expands again.
    constexpr double least_spread = 1e-100;
    if (spread() < least_spread) z_[0].channels[0] = z_[1].channels[1] = least_spread;
  }

  [[nodiscard]] std::complex<double> z() const { return {z_[0].value, z_[1].value}; }
  [[nodiscard]] bool is_in_first_phase() const { return phase_ == 0; }
  // These two tell how far the orbit is from those of the neighboring pixels, and from the true one.
  [[nodiscard]] double spread() const { return mean_length(z_[0], z_[1], 0, pixel_channels); }
  [[nodiscard]] double error() const { return mean_length(z_[0], z_[1], pixel_channels, error_channels); }
  [[nodiscard]] double typical_error() const { return typical_error_; }

 private:
  struct Phase {
    StepGraph step;
    std::vector<NodeId> work;
    std::vector<Traced> values;
  };

  // A constant is off by the same amount at every step.
  [[nodiscard]] Traced constant(BigFloat exact) const {
    Traced traced{exact.to_double()};
    mpfr_sub_d(exact.get(), exact.get(),
               precision_ == Precision::Double ? traced.value : mpfr_get_flt(exact.get(), MPFR_RNDN), MPFR_RNDN);
    std::fill(traced.channels.begin() + pixel_channels, traced.channels.end(), -exact.to_double());
    return traced;
  }

  [[nodiscard]] Phase phase_of(StepGraph step) const {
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

  Traced evaluated(const Graph& graph, NodeId id, const std::vector<Traced>& values) {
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

  void add_rounding(Traced& traced) {
    const Sensitivities& signs = signs_[random_() >> 24];
    const double size = typical_error_ * traced.value;
    for (std::size_t k = 0; k < signs.size(); ++k) traced.channels[k] += size * signs[k];
  }

  Precision precision_;
  double typical_error_;  // One rounding makes this error, relative to its result.
  std::vector<Phase> phases_;
  std::optional<std::array<Traced, 2>> julia_;
  std::linear_congruential_engine<std::uint32_t, 1664525, 1013904223, 0> random_;
  std::array<Sensitivities, 256> signs_{};
  std::array<Traced, 2> z_;
  std::size_t phase_ = 0;
};

// A probe's place is in pixels from the view's center.
struct RoundingProbe {
  double across = 0;
  double up = 0;
  double displacement = 0;
  double distance = HUGE_VAL;  // This estimates the distance to the set, in pixels.
};

// Probes the view evenly, and then climbs from the worst probes. Displacement rises steadily towards a point whose
// orbit meets a critical point, so the climb finds harmed patches far smaller than the gaps between the probes.
class RoundingSearch {
 public:
  explicit RoundingSearch(const RoundingQuestion& question)
      : question_(question), orbit_(question.formula, question.precision) {}

  double run() {
    search_around({}, 1);
    // Views are often centered on a critical point. A pixel that lies there stands for the points within the tolerance.
    const Size size = question_.view.size;
    if (size.width % 2 == 1 && size.height % 2 == 1) followed({0.8 * question_.tolerated, 0.6 * question_.tolerated});
    search_for_scattered_pixels();
    return worst_;
  }

 private:
  static constexpr int probes_a_side = 8;

  // Searches a window that has this share of the view's width and height.
  void search_around(RoundingProbe middle, double share) {
    constexpr int climbs = 3;
    const double gap = gap_in(share);
    std::vector<RoundingProbe> probes(probes_a_side * probes_a_side);
    for (int k = 0; k < probes_a_side * probes_a_side; ++k) probes[k] = even_probe(middle, share, k);
    std::ranges::stable_sort(probes, std::greater(), &RoundingProbe::displacement);
    const bool may_pay = may_reach_tolerance(probes.front().displacement, gap);
    for (int k = 0; may_pay && k < climbs; ++k) climb_from(probes[k], gap / 2);

    // Where the set is a small part of the window, the probes may all have missed it.
    const auto near = std::ranges::count_if(probes, [gap](const RoundingProbe& each) { return each.distance < gap; });
    if (near < probes_a_side && gap > 2)
      search_around(std::ranges::min(probes, {}, &RoundingProbe::distance), share / 3);
  }

  // Orbits that meet a critical point late leave harmed pixels that are scattered, and that no climb leads to. A larger
  // sample looks for those if some probe was moved far more than one rounding would move it.
  void search_for_scattered_pixels() {
    constexpr int all_probes = 512;
    constexpr double suspect_roundings = 256;
    const double one_rounding = orbit_.typical_error() / std::exp2(question_.view.log2_spacing());
    if (worst_ < suspect_roundings * one_rounding || !may_reach_tolerance(worst_, gap_in(1))) return;
    for (int k = probes_a_side * probes_a_side; k < all_probes; ++k) even_probe({}, 1, k);
  }

  [[nodiscard]] double gap_in(double share) const {
    return share * std::max(question_.view.size.width, question_.view.size.height) / probes_a_side;
  }

  // Steps by the plastic ratio and its square cover a window evenly, and start in its middle.
  RoundingProbe even_probe(RoundingProbe middle, double share, int number) {
    return probe(middle.across + share * question_.view.size.width * std::remainder(number * 0.7548776662466927, 1),
                 middle.up + share * question_.view.size.height * std::remainder(number * 0.5698402909980532, 1));
  }

  // The result tells whether a pixel between probes so far apart may be moved by the tolerance. Near a critical point
  // of degree d, displacement goes with the distance to the power 1 - d. This allows one more.
  [[nodiscard]] bool may_reach_tolerance(double displacement, double gap) const {
    double gain = 1;
    for (unsigned power = 0; power < question_.degree && gain < 1e100; ++power) gain *= 2 * gap;
    return displacement * gain >= question_.tolerated;
  }

  void climb_from(RoundingProbe best, double stride) {
    for (auto pixels = static_cast<int>(stride); pixels > 0; pixels = pixels * 2 / 3) {
      const RoundingProbe from = best;
      for (const auto& [across, up] : {std::pair(pixels, 0), {-pixels, 0}, {0, pixels}, {0, -pixels}}) {
        const RoundingProbe next = probe(from.across + across, from.up + up);
        if (next.displacement > best.displacement) best = next;
      }
    }
  }

  RoundingProbe probe(double across, double up) {
    // A point on a critical point itself, or on an axis, would not stand for the pixels around it.
    const auto off_lattice = [](double pixels, std::uint32_t side, double shift) {
      return std::round(std::clamp(pixels, side / -2.0, side / 2.0)) + shift;
    };
    return followed(
        {off_lattice(across, question_.view.size.width, 0.4), off_lattice(up, question_.view.size.height, 0.3)});
  }

  RoundingProbe followed(RoundingProbe probe) {
    if (worst_ >= question_.tolerated) return probe;
    orbit_.start(question_.view, probe.across, probe.up);
    const double displacement = follow_orbit();
    // An orbit that overflows or meets a pole says nothing.
    probe.displacement = std::isfinite(displacement) ? displacement : 0;
    worst_ = std::max(worst_, probe.displacement);
    const double size = std::sqrt(std::norm(orbit_.z()));
    const double distance = size > question_.bailout ? size * (std::logb(size) + 1) / orbit_.spread() : 0;
    if (std::isfinite(distance)) probe.distance = distance;
    return probe;
  }

  double follow_orbit() {
    // Most orbits that do any harm start to do so early. One that has lost its pixel is followed for longer.
    constexpr std::uint64_t usual_steps = 1024;
    std::complex<double> checkpoint = HUGE_VAL;
    double checkpoint_spread = 0;
    for (std::uint64_t steps = 1; steps <= question_.limit; ++steps) {
      orbit_.step();
      const double norm = std::norm(orbit_.z());
      const double size = std::sqrt(std::max(1.0, norm));
      const double spread = orbit_.spread();
      const double error = orbit_.error();
      // An orbit may land on the bailout circle itself, where even the least error decides the count.
      if (std::abs(std::sqrt(norm) - question_.bailout) < 4 * error && error < size / 64) return error / spread;
      if (!(norm <= question_.bailout * question_.bailout) || std::max(error, spread * 0x1p-16) > size / 64) break;
      if (steps > usual_steps) {
        if (error < spread * 0x1p-10 || spare_steps_ == 0) break;
        // An error that has grown far when the budget ends is taken to be harmful.
        if (--spare_steps_ == 0 && error > 0x1p16 * orbit_.typical_error()) return error / spread;
      }
      if (!orbit_.is_in_first_phase()) continue;
      if (std::norm(orbit_.z() - checkpoint) < 1e-20 && spread <= checkpoint_spread * (1 + 1e-6)) break;
      if (std::has_single_bit(steps / question_.formula.steps.size()))
        std::tie(checkpoint, checkpoint_spread) = std::pair(orbit_.z(), spread);
    }
    // Where neighboring pixels end this close together the picture is flat, and a smaller error cannot show.
    const double flat_spread = question_.precision == Precision::Double ? 0x1p-10 : 0x1p-6;
    return orbit_.error() / std::max(orbit_.spread(), flat_spread * std::sqrt(std::max(1.0, std::norm(orbit_.z()))));
  }

  const RoundingQuestion& question_;
  TracedOrbit orbit_;
  double worst_ = 0;
  std::uint64_t spare_steps_ = 1U << 20;  // All probes together may take so many past their usual ones.
};

}  // namespace

double rounding_displacement(const RoundingQuestion& question) { return RoundingSearch(question).run(); }

}  // namespace escapade
