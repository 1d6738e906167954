#include "minibrot/period_search.hpp"

#include <map>

#include "minibrot/ball.hpp"

namespace escapade {
namespace {

// Cells wait in the order of the lowest period that they may still hold, so the first minibrot found has the lowest.
class PeriodSearch {
 public:
  PeriodSearch(ViewOrbits& orbits, const Cell& whole, const SearchBounds& bounds, const Progress& progress)
      : orbits_(orbits), whole_(whole), bounds_(bounds), progress_(progress) {
    for (std::size_t family = 0; family < orbits.size(); ++family) enqueue(family, whole_, 1);
  }

  RoughNucleus run() {
    const std::uint64_t first_work = orbits_.work();
    while (!waiting_.empty() && (!best_ || waiting_.begin()->first <= best_->root.type.period)) {
      auto node = waiting_.extract(waiting_.begin());
      const std::uint64_t period = node.key();
      const bool is_spent = orbits_.work() - first_work > bounds_.most_work + bounds_.work_per_period * period;
      const bool is_chaotic = shows_chaos(orbits_.work() - first_work, period);
      if (best_ && (is_spent || is_chaotic)) break;
      if (period > bounds_.max_period || is_spent)
        throw InputError("no minibrot in the view has a period up to {}; zoom out, or raise --max-period", period - 1);
      if (is_chaotic) {
        throw InputError(
            "no minibrot stands out up to period {}, and past that the orbits spread too fast to follow; "
            "move to another part of the set's edge",
            period - 1);
      }
      share_ = static_cast<double>(period) / static_cast<double>(bounds_.max_period);
      progress_.report("periods", share_);
      examine(node.mapped(), period, best_ ? period : std::min(bounds_.max_period, period + period / 16 + 16));
    }
    if (best_) return *best_;
    throw InputError(
        "the view holds no minibrot: it lies wholly outside the set or wholly inside it; zoom out, or move to the "
        "set's edge");
  }

 private:
  struct Probe {
    std::size_t family = 0;
    Cell cell;
    OrbitBall ball;
    OrbitBall::Verdict verdict = OrbitBall::Verdict::NoRoot;  // The verdict is that of the ball's last step.
  };

  // In a chaotic region, or along an edge whose orbits never return, the cells multiply with every step. z^p + c has
  // neither.
  [[nodiscard]] bool shows_chaos(std::uint64_t work, std::uint64_t period) const {
    const Family& family = orbits_[0].family();
    return !family.is_multibrot() && work > 8'000'000 + 200 * period * family.cost(0);
  }

  // A conformal map keeps a disc round. Under any other the ellipse of the cell's own shape serves better.
  void enqueue(std::size_t family, const Cell& cell, std::uint64_t period) {
    const bool is_conformal = orbits_[family].family().is_conformal();
    const MatrixExp shape = is_conformal ? matrix_of(Mat2() * cell.radius(), cell.unit) : cell.ellipse();
    waiting_.emplace(period, Probe{family, cell, {orbits_[family], cell.at(0, 0), shape}});
  }

  // Decides `period` for this cell, and steps on to the next period that it may hold, but no further than `horizon`.
  void examine(Probe& probe, std::uint64_t period, std::uint64_t horizon) {
    using enum OrbitBall::Verdict;
    OrbitBall& ball = probe.ball;
    if (ball.steps() == period && probe.verdict == OneRoot) identify_root(probe);
    if (probe.verdict == Undecided) return split(probe, period);
    NearbyOrbits& orbits = orbits_[probe.family];
    while (ball.steps() < horizon) {
      probe.verdict = ball.step(orbits);
      if (ball.steps() % 4096 == 0) progress_.report("periods", share_);
      if (probe.verdict == Finished) return;
      if (probe.verdict == Undecided || (probe.verdict == OneRoot && ball.steps() >= period)) {
        waiting_.emplace(std::max(period, ball.steps()), probe);
        return;
      }
    }
    waiting_.emplace(horizon + 1, probe);
  }

  void split(const Probe& probe, std::uint64_t period) {
    const Family& family = orbits_[probe.family].family();
    // Offsets are doubles, so finer cells could not be told apart. Beside a pole, rounding swamps half of their bits.
    if (probe.cell.radius() < whole_.radius() * (family.is_multibrot() ? 0x1p-44 : 0x1p-22)) return;
    // The identity keeps a singular derivative from cutting the same side for ever.
    const Mat2 map = family.is_conformal() ? Mat2() : probe.ball.derivative().mantissa + Mat2() * 0x1p-24;
    for (const double side : {-1, 1}) enqueue(probe.family, probe.cell.half(side, map), period);
  }

  void identify_root(const Probe& probe) {
    const std::uint64_t period = probe.ball.steps();
    const auto explains = [&](const SeenRoot& seen) {
      return period % seen.period == 0 && seen.family == probe.family && probe.ball.covers(seen.offset);
    };
    // Under folds a view may have very many roots. To miss one that is known costs only a run of Newton's method.
    constexpr std::size_t most_compared = 512;
    if (std::ranges::any_of(std::span(seen_).last(std::min(seen_.size(), most_compared)), explains)) return;

    NearbyOrbits& orbits = orbits_[probe.family];
    const FloatExp close = floatexp_of(std::max(probe.cell.radius() * 0x1p-30, whole_.radius() * 0x1p-48), whole_.unit);
    const std::optional<RoughRoot> root = rough_root(orbits, {0, period}, probe.ball.root(), close, 8);
    // Only under z^p + c does the ball prove that there is a root. A fold may cut it off.
    if (!root || (!root->has_converged && !orbits.family().is_multibrot())) return;
    seen_.push_back({probe.family, root->type.period, root->offset});
    if (!whole_.holds(root->offset) || (best_ && !is_better(*root, best_->root)) || bounds_.passes_over(*root)) return;
    const ComponentKind kind = kind_of(orbits, *root, progress_);
    if (kind != ComponentKind::Other && orbits_.is_shown(probe.family, *root)) best_ = {probe.family, *root, kind};
  }

  [[nodiscard]] bool is_better(const RoughRoot& a, const RoughRoot& b) const {
    if (a.type != b.type) return a.type < b.type;
    return is_less(length_of(a.offset - whole_.at(0, 0)), length_of(b.offset - whole_.at(0, 0)));
  }

  struct SeenRoot {
    std::size_t family = 0;
    std::uint64_t period = 0;
    ComplexExp offset;
  };

  ViewOrbits& orbits_;
  Cell whole_;
  const SearchBounds& bounds_;
  const Progress& progress_;
  double share_ = 0;
  std::multimap<std::uint64_t, Probe> waiting_;
  std::vector<SeenRoot> seen_;
  std::optional<RoughNucleus> best_;
};

}  // namespace

// A center such as 0 may be a pole of the formula, or a place where critical points meet, so the references avoid it.
ViewOrbits::ViewOrbits(const Formula& formula, const View& view, const ProcessorsFor& processors_for)
    : center_(rounded_to(view.center, 512)) {
  const ComplexExp aside = cell_of(view).at(0.0577, 0.0916);
  families_ = families_of(formula, center_ + big_of(aside));
  for (Family& family : families_) {
    orbits_.emplace_back(family, view.center, family.is_multibrot() ? ComplexExp() : aside, search_bits_of(view),
                         processors_for);
  }
}

std::uint64_t ViewOrbits::work() const {
  std::uint64_t work = 0;
  for (const NearbyOrbits& orbits : orbits_) work += orbits.work();
  return work;
}

bool ViewOrbits::is_shown(std::size_t family, const RoughRoot& root) {
  const CriticalPoint& point = families_[family].point();
  return !point.moves() || point.is_followed_at(center_ + big_of(root.offset), root.point);
}

RoughNucleus lowest_nucleus(ViewOrbits& orbits, const Cell& cell, const SearchBounds& bounds,
                            const Progress& progress) {
  return PeriodSearch(orbits, cell, bounds, progress).run();
}

}  // namespace escapade
