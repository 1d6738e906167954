#include "render/problem.hpp"

#include <algorithm>
#include <cmath>

#include "base/error.hpp"

namespace escapade {
namespace {

// Orbits are about 1 in size wherever they start, and pixels closer than a few of their roundings would merge.
void check_depth(const View& view, Precision precision) {
  const bool single = precision == Precision::Single;
  const double size = std::max({1.0, std::abs(view.center.re.to_double()), std::abs(view.center.im.to_double())});
  const double missing_bits = std::log2(size) - (single ? 22 : 50) - view.log2_spacing();
  if (missing_bits <= 0) return;
  throw InputError(
      "the view is too deep for {} precision, which cannot tell its pixels apart; "
      "lower --zoom, or widen --extent, by a factor of 1e{:.0f}",
      single ? "single" : "double", std::ceil(missing_bits * std::log10(2.0)));
}

Formula checked_formula(const FormulaChoice& choice) {
  try {
    return make_formula(choice);
  } catch (const InputError& error) {
    throw InputError("--formula: {}", error.what());
  }
}

}  // namespace

Problem problem_of(const Scene& scene) {
  Problem problem{scene, View(), checked_formula(scene.formula)};
  problem.traits = traits_of(problem.formula);
  if (Framing& framing = problem.scene.framing; !framing.extent) {
    const Home home = home_of(problem.formula);
    framing.center = framing.center.value_or(home.center);
    framing.zoom = framing.zoom.value_or(home.zoom);
  }
  problem.view = view_of(problem.scene.framing);
  check_depth(problem.view, problem.precision());
  return problem;
}

Problem fitted_to(const DeviceInfo& device, const Problem& problem) {
  if (device.has_double || problem.precision() == Precision::Single) return problem;
  if (problem.scene.iteration.precision) {
    throw InputError("--precision double: {} has no FP64; use --precision single, or another --device", device.name);
  }
  Scene scene = problem.scene;
  scene.iteration.precision = Precision::Single;
  return problem_of(scene);
}

}  // namespace escapade
