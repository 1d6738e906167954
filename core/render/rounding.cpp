#include "render/rounding.hpp"

#include <algorithm>
#include <bit>
#include <cmath>
#include <complex>

#include "render/traced_orbit.hpp"

namespace escapade {
namespace {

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
      if (!(norm <= question_.bailout * question_.bailout) || orbit_.move() < question_.formula.converge ||
          std::max(error, spread * 0x1p-16) > size / 64)
        break;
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
