#include "minibrot/find.hpp"

#include <map>

#include "formula/evaluate.hpp"
#include "formula/lower.hpp"
#include "formula/traits.hpp"
#include "minibrot/component.hpp"

namespace escapade {
namespace {

struct RoughNucleus {
  std::uint64_t period = 0;
  ComplexExp offset;  // The offset is the nucleus minus the view's center, in double precision.
};

using PlaneVector = std::complex<double>;  // A vector's unit is 2^exponent of the view.

// A cell is the parallelogram middle ± across ± up.
struct Cell {
  PlaneVector middle;
  PlaneVector across;
  PlaneVector up;

  [[nodiscard]] double radius() const { return std::max(std::abs(across + up), std::abs(across - up)); }

  // A point on an edge counts as inside, in spite of rounding.
  [[nodiscard]] bool holds(PlaneVector point) const {
    const auto area = [](PlaneVector a, PlaneVector b) { return std::abs((std::conj(a) * b).imag()); };
    return std::max(area(point - middle, up), area(point - middle, across)) <= area(across, up) * (1 + 1e-12);
  }

  [[nodiscard]] Cell half(double side) const {
    if (std::abs(across) > std::abs(up)) return {middle + across * (side / 2), across / 2.0, up};
    return {middle + up * (side / 2), across, up / 2.0};
  }
};

Cell cell_of(const View& view) {
  const Mat2& m = view.matrix;
  return {{}, PlaneVector(m.xx, m.yx) * (view.size.width / 2.0), PlaneVector(m.xy, m.yy) * (view.size.height / 2.0)};
}

mpfr_prec_t bits_of(const View& view) { return std::max<mpfr_prec_t>(0, -view.exponent) + 128; }

// Cells wait in the order of the lowest period that they may still hold, so the first minibrot found has the lowest.
class PeriodSearch {
 public:
  PeriodSearch(const View& view, unsigned power, const ProcessorsFor& processors_for)
      : power_(power),
        unit_(view.exponent),
        whole_(cell_of(view)),
        orbits_(view.center, power, bits_of(view), processors_for(bits_of(view))) {
    enqueue(whole_, 1);
  }

  // The reported progress is the share of the periods that are ruled out.
  RoughNucleus run(std::uint64_t max_period, const Progress& progress) {
    // Along the edge of a large component, ever more cells stay undecided for ever longer.
    const std::uint64_t most_work = 200 * std::max<std::uint64_t>(max_period, 100'000);
    while (!waiting_.empty() && (!best_ || waiting_.begin()->first <= best_->period)) {
      auto node = waiting_.extract(waiting_.begin());
      const std::uint64_t period = node.key();
      if (period > max_period || (work_ > most_work && !best_)) {
        throw InputError("no minibrot in the view has a period up to {}; zoom out, or raise --max-period", period - 1);
      }
      progress.report("periods", static_cast<double>(period) / static_cast<double>(max_period));
      examine(node.mapped(), period, best_ ? period : std::min(max_period, period + period / 16 + 16));
    }
    if (best_) return *best_;
    throw InputError(
        "the view holds no minibrot: it lies wholly outside the set or wholly inside it; zoom out, or move to the "
        "set's edge");
  }

 private:
  struct Probe {
    Cell cell;
    OrbitBall ball;
    OrbitBall::Verdict verdict = OrbitBall::Verdict::NoRoot;  // The verdict is that of the ball's last step.
  };

  void enqueue(const Cell& cell, std::uint64_t period) {
    const OrbitBall ball(complex_of(cell.middle.real(), cell.middle.imag(), unit_), floatexp_of(cell.radius(), unit_),
                         power_);
    waiting_.emplace(period, Probe{cell, ball});
  }

  // Decides `period` for this cell, and steps on to the next period that it may hold, but no further than `horizon`.
  void examine(Probe& probe, std::uint64_t period, std::uint64_t horizon) {
    using enum OrbitBall::Verdict;
    OrbitBall& ball = probe.ball;
    if (ball.steps() == period && probe.verdict == OneRoot) identify_root(probe);
    if (probe.verdict == Undecided) {
      // Offsets are doubles, so finer cells could not be told apart.
      if (probe.cell.radius() < whole_.radius() * 0x1p-44) return;
      for (const double side : {-1, 1}) enqueue(probe.cell.half(side), period);
      return;
    }
    while (ball.steps() < horizon) {
      probe.verdict = ball.step(orbits_);
      ++work_;
      if (probe.verdict == Finished) return;
      if (probe.verdict == Undecided || (probe.verdict == OneRoot && ball.steps() >= period)) {
        waiting_.emplace(std::max(period, ball.steps()), probe);
        return;
      }
    }
    waiting_.emplace(horizon + 1, probe);
  }

  // Refines the ball's root by Newton's method in low precision. Its true period may be a divisor of the ball's.
  void identify_root(const Probe& probe) {
    const std::uint64_t period = probe.ball.steps();
    const auto explains = [&](const RoughNucleus& seen) {
      return period % seen.period == 0 && probe.ball.covers(seen.offset);
    };
    if (std::ranges::any_of(seen_, explains)) return;

    const FloatExp close = floatexp_of(std::max(probe.cell.radius() * 0x1p-30, whole_.radius() * 0x1p-48), unit_);
    ComplexExp offset = probe.ball.root();
    constexpr int most_rounds = 8;
    for (int round = 1;; ++round) {
      NearbyOrbit orbit;
      orbit.offset = offset;
      ComponentShape shape(power_);
      for (std::uint64_t steps = 1; steps <= period; ++steps, ++work_) {
        if (steps > 1) shape.add(orbit.z);
        orbits_.step(orbit);
        if (period % steps != 0) continue;
        const ComplexExp miss = orbit.z / shape.derivative();
        if (is_less(length_of(miss), close) || (steps == period && round == most_rounds)) {
          return note({steps, offset - miss}, shape);
        }
        if (steps == period) offset = offset - miss;
      }
    }
  }

  void note(const RoughNucleus& nucleus, const ComponentShape& shape) {
    seen_.push_back(nucleus);
    if (!whole_.holds(in_units(nucleus.offset, unit_)) || is_bulb(orbits_, nucleus.offset, nucleus.period, shape))
      return;
    if (!best_ || is_less(length_of(nucleus.offset), length_of(best_->offset))) best_ = nucleus;
  }

  unsigned power_;
  std::int64_t unit_;
  Cell whole_;
  NearbyOrbits orbits_;
  std::multimap<std::uint64_t, Probe> waiting_;
  std::vector<RoughNucleus> seen_;
  std::optional<RoughNucleus> best_;
  std::uint64_t work_ = 0;  // The work is the number of steps of all orbits.
};

struct NewtonPass {
  BigComplex c;
  BigComplex z;  // z is the orbit of 0 after one period.
  ComponentShape shape;
};

NewtonPass newton_pass(const BigComplex& c, unsigned power, std::uint64_t period, std::string_view stage,
                       const Progress& progress, const Processors& processors) {
  CriticalOrbit orbit(c, power, c.re.bits(), processors);
  ComponentShape shape(power);
  for (std::uint64_t steps = 1; steps < period; ++steps) {
    shape.add(orbit.next());
    if (steps % 1024 == 0) progress.report(stage, static_cast<double>(steps) / static_cast<double>(period));
  }
  orbit.next();
  return {c, rounded_to(orbit.position(), c.re.bits()), shape};
}

// A derivative in doubles gains some 45 bits a pass. The secant through the last two passes is as precise as they are
// close, so with it the gain grows by half each time, and still no derivative is carried in long numbers.
BigComplex newton_derivative(const NewtonPass& pass, const std::optional<NewtonPass>& before) {
  const ComplexExp rough = pass.shape.derivative();
  if (before) {
    BigComplex secant = (pass.z - before->z) / (pass.c - before->c);
    if (log2_length(complex_of(secant) - rough) < log2_length(rough) - 20) return secant;
  }
  return big_of(rough);
}

Minibrot refined(const View& view, unsigned power, const RoughNucleus& rough, const Progress& progress,
                 const ProcessorsFor& processors_for) {
  constexpr int most_passes = 64;
  constexpr double finer_than_size = 80;
  constexpr double guard_bits = 64;
  const double depth = std::max(0.0, -view.log2_radius());
  BigComplex c = rounded_to(view.center, static_cast<mpfr_prec_t>(depth) + 256) + big_of(rough.offset);
  std::optional<NewtonPass> before;
  for (int count = 1; count <= most_passes; ++count) {
    NewtonPass pass = newton_pass(c, power, rough.period, fmt::format("period {}, pass {}", rough.period, count),
                                  progress, processors_for(c.re.bits()));
    const BigComplex miss = pass.z / newton_derivative(pass, before);
    c = c - miss;

    const ComplexExp size = pass.shape.size();
    const double wanted = std::max(depth, -log2_length(size)) + finer_than_size;
    const double reached = -log2_length(complex_of(miss));
    if (reached >= wanted && static_cast<double>(c.re.bits()) >= wanted + guard_bits / 2) {
      return {power, rough.period, std::move(c), size};
    }
    // The next pass may have twice the bits that this one has gained on the view, and its secant needs twice those.
    const double bits = std::min(wanted, depth + 4 * std::max(reached - depth, 0.0)) + guard_bits;
    c = rounded_to(c, std::max(c.re.bits(), static_cast<mpfr_prec_t>(bits)));
    before = std::move(pass);
  }
  throw RunError("Newton's method does not settle on the nucleus of period {}; zoom in, and try again", rough.period);
}

unsigned searchable_power(const Formula& formula) {
  std::string obstacle = fmt::format("the formula is {}", shown(formula.text));
  if (formula.julia) {
    obstacle = "a Julia set has none";
  } else if (formula.start || formula.converge > 0) {
    obstacle = "the scene has a --start or --converge";
  } else if (formula.steps.size() > 1) {
    obstacle = fmt::format("the formula is a hybrid of {} steps", formula.steps.size());
  } else if (const std::optional<unsigned> power = multibrot_power(formula.steps[0])) {
    return *power;
  }
  throw InputError("find looks for the minibrots of z^p + c, and {}; use --pixel X,Y to move about in this picture",
                   obstacle);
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

Minibrot find_minibrot(const Formula& formula, const View& view, std::uint64_t max_period, const Progress& progress,
                       const ProcessorsFor& processors_for) {
  const unsigned power = searchable_power(formula);
  const ProcessorsFor for_power = [&](mpfr_prec_t bits) { return power == 2 ? processors_for(bits) : Processors(); };
  const RoughNucleus rough = PeriodSearch(view, power, for_power).run(max_period, progress);
  return refined(view, power, rough, progress, for_power);
}

}  // namespace escapade
