#include "minibrot/misiurewicz.hpp"

#include <map>

#include "minibrot/listing.hpp"
#include "minibrot/period_search.hpp"
#include "minibrot/surroundings.hpp"

namespace escapade {
namespace {

double log2_multiplier(const RoughRoot& root) { return log2_scale(root.derivatives.gain()); }

// A guess is where a seed's orbit would stay on a cycle that it follows for a while.
struct CycleGuess {
  OrbitType type;
  ComplexExp offset;
  double log2_multiplier = 0;
  bool is_centered = false;  // A view that is centered on a point finds that point again.
  bool is_in_dust = false;

  // Spirals and branch points repel weakly, and the tips of filaments strongly.
  [[nodiscard]] bool is_preferred() const { return !is_in_dust && log2_multiplier < 0.6; }
  // A short orbit has a large pattern.
  [[nodiscard]] auto rank() const { return std::tuple(!is_centered, !is_preferred(), is_in_dust, type.steps()); }
};

// Follows the orbits of seeds that are spread over a cell.
class CycleSearch {
 public:
  CycleSearch(NearbyOrbits& orbits, const Cell& cell, std::uint64_t max_steps, const Progress& progress)
      : orbits_(orbits),
        cell_(cell),
        radius_(floatexp_of(cell.radius(), cell.unit)),
        max_steps_(max_steps),
        progress_(progress) {}

  // Gives the guesses, the most prominent first. Where orbits are long, fewer seeds are tried.
  std::vector<CycleGuess> run(int least_seeds) {
    const int most_seeds = 32 * least_seeds;
    const std::uint64_t last_work = orbits_.work() + 20'000 * static_cast<std::uint64_t>(least_seeds);
    if (cell_.is_whole_view()) follow(cell_.at(0x1p-14, 0x1p-15));
    for (int seed = 1; seed <= least_seeds || (seed <= most_seeds && orbits_.work() < last_work); ++seed) {
      share_ = std::min(1.0, static_cast<double>(seed) / least_seeds);
      // The powers of the plastic number spread any number of seeds evenly.
      follow(
          cell_.at(std::remainder(2 * 0.7548776662466927 * seed, 2), std::remainder(2 * 0.5698402909980532 * seed, 2)));
    }
    std::ranges::stable_sort(guesses_, {}, &CycleGuess::rank);
    return guesses_;
  }

 private:
  struct Visit {
    std::uint64_t step = 0;
    ComplexExp z;
    FloatExp length;
    OrbitDerivatives derivatives;
  };

  // Only a seed whose orbit ends has guesses, since the picture round any other may be plain.
  void follow(ComplexExp seed) {
    NearbyOrbit orbit = orbits_.start(seed);
    OrbitDerivatives derivatives(0, orbits_.point_derivative(orbit));
    const std::size_t first = guesses_.size();
    stack_.clear();
    for (std::uint64_t step = 1; step <= max_steps_; ++step) {
      if (step % 4096 == 1) progress_.report("cycles", share_);
      const ComplexExp before = orbit.z;
      derivatives.add(orbits_.step(orbit));
      const std::int64_t growth = derivatives.by_c().exponent + radius_.exponent;
      if (orbits_.has_ended(orbit, before)) {
        for (CycleGuess& guess : std::span(guesses_).subspan(first))
          guess.is_in_dust = orbits_.family().is_dust(growth);
        return;
      }
      // The orbit is caught by an attracting cycle, or is chaotic.
      if (derivatives.gain().exponent < -64 || growth > 256) break;
      // Rounding hides the difference of two z until the cell's image has grown.
      if (orbit.phase == 0 && growth > orbit.z.exponent - 20 && guesses_.size() < first + 8)
        visit(seed, {step, orbit.z, length_of(orbit.z), derivatives});
    }
    guesses_.resize(first);
  }

  // The stack holds the visits that no later one has undercut in |z|, as in Nivasch's search for cycles. When a cycle's
  // least z comes round again, its last visit is on top, or is the last to be taken off.
  void visit(ComplexExp seed, const Visit& now) {
    constexpr std::ptrdiff_t most_visits = 4096;
    std::optional<Visit> taken_off;
    for (; !stack_.empty() && is_less(now.length, stack_.back().length); stack_.pop_back()) taken_off = stack_.back();
    if (taken_off) compare(seed, *taken_off, now);
    if (!stack_.empty()) compare(seed, stack_.back(), now);
    if (std::ssize(stack_) == most_visits) stack_.erase(stack_.begin(), stack_.begin() + most_visits / 2);
    stack_.push_back(now);
  }

  void compare(ComplexExp seed, const Visit& earlier, const Visit& later) {
    const ComplexExp gap = later.z - earlier.z;
    if (!is_less(length_of(gap), later.length * floatexp_of(0.25))) return;
    const ComplexExp offset = seed - inverse_of(later.derivatives.by_c() - earlier.derivatives.by_c()) * gap;
    const double log2_multiplier = log2_scale(later.derivatives.gain()) - log2_scale(earlier.derivatives.gain());
    const bool is_centered = cell_.is_whole_view() && offset.exponent < radius_.exponent - 10;
    if (log2_multiplier > 0 && cell_.holds(offset))
      guesses_.push_back({{earlier.step, later.step - earlier.step}, offset, log2_multiplier, is_centered});
  }

  NearbyOrbits& orbits_;
  Cell cell_;
  FloatExp radius_;
  std::uint64_t max_steps_;
  const Progress& progress_;
  double share_ = 0;
  std::vector<Visit> stack_;
  std::vector<CycleGuess> guesses_;
};

// Runs Newton's method on a cell's guesses, until one gives a point of a family that is not yet listed. The points of a
// family land on the same cycle, and differ only in the way there.
std::optional<Sighting<RoughRoot>> new_point_in(ViewOrbits& view_orbits, const Cell& cell,
                                                const std::vector<RoughRoot>& listed, std::uint64_t max_steps,
                                                const Progress& progress) {
  NearbyOrbits& orbits = view_orbits[0];
  const std::uint64_t first_work = orbits.work();
  std::vector<CycleGuess> guesses = CycleSearch(orbits, cell, max_steps, progress).run(cell.is_whole_view() ? 64 : 8);
  const std::uint64_t last_work = orbits.work() + (cell.is_whole_view() ? 8 : 2) * (orbits.work() - first_work);
  std::map<std::uint64_t, int> tries;
  for (CycleGuess& guess : guesses) {
    if (orbits.work() > last_work) break;
    if (++tries[guess.type.period] > 4) continue;
    progress.throw_if_stopped();
    const auto root = rough_root(orbits, guess.type, guess.offset, floatexp_of(cell.radius(), cell.unit - 26), 10);
    // A nucleus solves the same equation, but its cycle attracts.
    if (!root || !root->has_converged || log2_least_singular_value(root->derivatives.gain()) < 1e-3) continue;
    guess.log2_multiplier = log2_multiplier(*root);
    const auto is_of_its_family = [&](const RoughRoot& other) {
      return root->type.period == other.type.period && std::abs(guess.log2_multiplier - log2_multiplier(other)) < 1e-3;
    };
    if (!cell.holds(root->offset) || std::ranges::any_of(listed, is_of_its_family)) continue;
    if (converges_within(orbits, root->offset, root->type.steps(), progress)) continue;
    if (!orbits.family().is_conformal()) {
      const MatrixExp pattern = inverse_of(root->derivatives.by_c()) * matrix_of(complex_of(1, 0, -6));
      const Surroundings round =
          surroundings_of(orbits, {root->offset, pattern, 50 * root->type.steps() + 500}, progress);
      if (round.endless > 0 && !guess.is_centered) continue;
      guess.is_in_dust = round.dust > 0.2;
    }
    if (view_orbits.is_shown(0, *root)) return Sighting<RoughRoot>{*root, guess.is_preferred()};
  }
  return std::nullopt;
}

// The search sees a cycle only some time after the orbit has landed on it. Two z agree if a tiny move of c joins them.
std::uint64_t least_preperiod(const Refinement& refinement, const BigComplex& c, OrbitType type, double log2_tiny,
                              const Progress& progress) {
  CriticalOrbit behind = refinement.orbit_at(c);
  CriticalOrbit ahead = refinement.orbit_at(c);
  OrbitDerivatives derivatives(0, {});
  for (std::uint64_t steps = 0; steps < type.steps(); ++steps) {
    if (steps % 1024 == 0) progress.report("preperiod", static_cast<double>(steps) / static_cast<double>(type.steps()));
    if (steps >= type.period) {
      const double log2_gap = log2_tiny + static_cast<double>(std::max<std::int64_t>(derivatives.by_c().exponent, 0));
      const bool is_near = (ahead.z() - behind.z()).exponent < ahead.z().exponent - 24;
      if (is_near && log2_length(complex_of(ahead.position() - behind.position())) < log2_gap)
        return steps - type.period;
      behind.step();
    }
    derivatives.add(ahead.jacobian());
    ahead.step();
  }
  return type.preperiod;
}

MisiurewiczPoint refined_point(Family& family, const View& view, const RoughRoot& rough, double log2_magnification,
                               const Progress& progress, const ProcessorsFor& processors_for) {
  Refinement refinement(family, rough, progress, processors_for);
  const double log2_size = std::min(0.0, view.log2_radius() - std::max(0.0, log2_magnification));
  NewtonPass last = refinement.solve(view, [&](const NewtonPass& /*pass*/) { return log2_size; });
  const std::uint64_t preperiod = least_preperiod(refinement, last.c, rough.type, log2_size - 64, progress);
  return {preperiod, rough.type.period, std::move(last.c), last.reach};
}

}  // namespace

std::vector<MisiurewiczPoint> list_misiurewicz_points(const Formula& formula, const View& view, std::size_t count,
                                                      double log2_magnification, std::uint64_t max_steps,
                                                      const Progress& progress, const ProcessorsFor& processors_for) {
  ViewOrbits orbits(formula, view, processors_for);
  std::vector<RoughRoot> listed;
  const auto look = [&](const Cell& tile) {
    std::optional<Sighting<RoughRoot>> seen = new_point_in(orbits, tile, listed, max_steps, progress);
    if (seen) listed.push_back(seen->rough);
    return seen;
  };
  std::vector points = list_places<RoughRoot, MisiurewiczPoint>(orbits, view, count, look, [&](const RoughRoot& root) {
    return refined_point(orbits[0].family(), view, root, log2_magnification, progress, processors_for);
  });
  if (!points.empty()) return points;
  throw InputError(
      "no Misiurewicz point was seen in the view; zoom out, move to the set's edge, or raise --max-period");
}

}  // namespace escapade
