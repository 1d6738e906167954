#include "render/attractors.hpp"

#include <numeric>

#include "render/traced_orbit.hpp"

namespace escapade {
namespace {

// Tells whether the orbit converges within so many steps, and stays within the bailout.
bool converges(TracedOrbit& orbit, double tolerance, double bailout, std::uint64_t steps) {
  for (; steps > 0 && std::norm(orbit.z()) <= bailout * bailout; --steps) {
    orbit.step();
    if (orbit.move() < tolerance) return true;
  }
  return false;
}

// Points that lie side by side get hues that lie far apart.
std::vector<std::complex<double>> in_order_of_hues(std::vector<std::complex<double>> points) {
  // Rounding noise must not decide the order, nor move a point on the real axis from the first place to the last.
  const auto place = [](std::complex<double> z) {
    const long angle = std::abs(z) < 1e-4 ? 0 : std::lround(std::arg(z) * 500 / std::numbers::pi);
    return std::pair((angle + 1000) % 1000, std::abs(z));
  };
  std::ranges::sort(points, {}, place);
  const std::size_t count = points.size();
  std::size_t stride = count <= 6 ? 1 : count * 3 / 8;
  while (std::gcd(stride, count) > 1) ++stride;
  std::vector<std::complex<double>> spread(count);
  for (std::size_t k = 0; k < count; ++k) spread[k * stride % count] = points[k];
  return spread;
}

}  // namespace

Attractors attractors_of(const Formula& formula, double bailout) {
  constexpr std::size_t most_attractors = 64;
  constexpr int starts = 320;
  const auto uses_c = [](const Tree& step) { return step.mentions(Term::C); };
  if (formula.converge == 0 || (!formula.julia && std::ranges::any_of(formula.steps, uses_c))) return {};
  // A record keeps 11 bits of each part, and an orbit that converges slowly ends many tolerances from its limit.
  const auto blur = [&](std::complex<double> z) { return std::abs(z) / 512 + 64 * formula.converge; };
  std::vector<std::complex<double>> points;
  TracedOrbit orbit(formula, Precision::Double);
  for (int k = 0; k < starts && points.size() < most_attractors; ++k) {
    // The starts lie on a spiral from 1/16 to 64.
    orbit.start(std::polar(std::exp2(10.0 * k / starts - 4), 2.4 * k));
    if (!converges(orbit, formula.converge, bailout, 200)) continue;
    const auto is_here = [&](std::complex<double> point) { return std::abs(point - orbit.z()) < blur(point); };
    if (std::ranges::none_of(points, is_here)) points.push_back(orbit.z());
  }
  double radius = 1;
  for (std::size_t j = 0; j < points.size(); ++j) {
    for (std::size_t k = 0; k < j; ++k) radius = std::min(radius, std::abs(points[j] - points[k]) / 2);
  }
  return {in_order_of_hues(std::move(points)), radius};
}

std::optional<std::string> convergence_warning(const Job& job) {
  constexpr int side = 7;
  const IterationSettings& iteration = job.scene.iteration;
  if (iteration.converge || job.method() != Method::Direct || job.scene.look.coloring == Coloring::Period) return {};
  // Where infinity does not attract, the orbits that escape are only those that leave a small bailout on their way.
  const bool only_converges = !job.traits.polynomial && !job.traits.infinity_attracts();
  int failures_left = only_converges ? side * side / 10 : 0;
  TracedOrbit orbit(job.formula, Precision::Double);
  for (int k = 0; k < side * side; ++k) {
    const auto offset = [&](int place, std::uint32_t pixels) { return (place / (side - 1.0) - 0.5) * pixels + 0.3; };
    orbit.start(job.view, offset(k % side, job.view.size.width), offset(k / side, job.view.size.height));
    const double bailout = only_converges ? std::max(iteration.bailout, 1e10) : iteration.bailout;
    // An orbit that lingers beside a repelling point makes short moves too, but they do not shrink.
    const bool is_attracted =
        converges(orbit, 1e-6, bailout, 200) && converges(orbit, orbit.move() / 1024 + 1e-15, bailout, 200);
    if (!is_attracted && failures_left-- == 0) return {};
  }
  return fmt::format("the orbits of this view converge, and those that do are drawn as interior; add --converge 1e-6{}",
                     only_converges && iteration.bailout < 1e6 ? " --bailout 1e10" : "");
}

}  // namespace escapade
