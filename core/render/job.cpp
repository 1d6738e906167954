#include "render/job.hpp"

#include <algorithm>
#include <cmath>

#include "base/error.hpp"
#include "formula/emit.hpp"
#include "render/method.hpp"

namespace escapade {
namespace {

// A short center, such as -2,0 or 0,1, is meant exactly. A long one was most likely cut off.
std::optional<std::string> shortage_of_digits(const Problem& problem) {
  const std::optional<ExactComplex>& center = problem.scene.framing.center;
  if (!center || std::max(center->re.digits().size(), center->im.digits().size()) < 6) return std::nullopt;
  const std::int64_t given = -std::min(center->re.exponent(), center->im.exponent());
  const auto needed = static_cast<std::int64_t>(std::floor(-problem.view.log2_radius() * std::log10(2.0)));
  if (given + 1 >= needed) return std::nullopt;
  return fmt::format(
      "the center has {} decimal places, and at this zoom it takes about {} to name the view; the picture may not "
      "show the place that you mean",
      given, needed + 1);
}

// A home zoom suits a picture that is wider than high.
Decimal zoom_to_fit(const Home& home, std::optional<Size> size) {
  const double narrowing = size ? size->width / (1.1 * size->height) : 1;
  return narrowing >= 1 ? home.zoom : Decimal(fmt::format("{:.3g}", home.zoom.to_double() * narrowing));
}

Formula checked_formula(const FormulaChoice& choice) {
  try {
    return make_formula(choice);
  } catch (const InputError& error) {
    throw InputError("--formula: {}", error.what());
  }
}

}  // namespace

Framing framing_of(const Scene& scene) {
  Framing framing = scene.framing;
  if (framing.extent || (framing.center && framing.zoom)) return framing;
  const Home home = home_of(checked_formula(scene.formula));
  framing.center = framing.center.value_or(home.center);
  framing.zoom = framing.zoom.value_or(zoom_to_fit(home, framing.size));
  return framing;
}

Problem problem_of(const Scene& scene) {
  Problem problem{scene, View(), checked_formula(scene.formula)};
  problem.traits = traits_of(problem.formula);
  problem.scene.framing = framing_of(scene);
  problem.view = view_of(problem.scene.framing);
  if (const auto warning = shortage_of_digits(problem)) problem.warnings.push_back(*warning);
  if (method_by_depth(problem, problem.view) == Method::Perturb || orbits_need_perturbation(problem, problem.view)) {
    add_reference(problem);
  } else if (const auto warning = rounding_warning(problem, problem.view)) {
    problem.warnings.push_back(*warning);
  }
  return problem;
}

void add_reference(Problem& problem) {
  const Iteration& iteration = problem.scene.iteration;
  problem.perturbation = perturbation_of(problem.formula);
  ReferenceRequest request{problem.formula, *problem.perturbation, problem.view, iteration.bailout};
  request.mantissa_bits = problem.precision() == Precision::Single ? 24 : 53;
  // A stored survey does not shorten the reference, so that a picture drawn again has the very same one.
  request.limit = iteration.max_iter.value_or(affordable_limit(request));
  problem.reference = std::make_shared<ReferenceTask>(std::move(request));
}

const FoundDevice& device_for(const DeviceList& list, std::string_view choice, const Problem& problem) {
  if (const std::optional<Precision> asked = problem.scene.iteration.precision) {
    return choose_device(list, choice, asked == Precision::Double ? Need::Double : Need::Single);
  }
  const FoundDevice& usual = choose_device(list, choice);
  try {
    std::ignore = fitted_to(usual.info, problem);
    return usual;
  } catch (const InputError&) {
    return choose_device(list, choice, Need::Double);
  }
}

Problem fitted_to(const DeviceInfo& device, const Problem& problem) {
  if (device.has_double || problem.precision() == Precision::Single) return problem;
  const std::string other =
      device.other_with_double.empty() ? "a device that has FP64" : "--device " + device.other_with_double;
  if (problem.scene.iteration.precision) {
    throw InputError("--precision double: {} has no FP64; use --precision single, or {}", device.name, other);
  }
  Scene scene = problem.scene;
  scene.iteration.precision = Precision::Single;
  try {
    Problem fitted = problem_of(scene);
    // A constant of the formula may be too large for a float.
    emit_step(fitted.formula, Precision::Single);
    fitted.records_distances = problem.records_distances;
    return fitted;
  } catch (const InputError& error) {
    throw InputError("{} has no FP64, and {}; or use {}", device.name, error.what(), other);
  }
}

}  // namespace escapade
