#include "render/job.hpp"

#include <algorithm>
#include <cmath>

#include "base/error.hpp"
#include "formula/emit.hpp"
#include "render/method.hpp"

namespace escapade {
namespace {

// A short center, such as -2,0 or 0,1, is meant exactly. A long one was most likely cut off.
std::optional<std::string> shortage_of_digits(const Job& job) {
  const std::optional<ExactComplex>& center = job.scene.framing.center;
  if (!center || std::max(center->re.digits().size(), center->im.digits().size()) < 6) return std::nullopt;
  const std::int64_t given = -std::min(center->re.exponent(), center->im.exponent());
  const auto needed = static_cast<std::int64_t>(std::floor(-job.view.log2_radius() * std::log10(2.0)));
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

Job job_of(const Scene& scene) {
  Job job{scene, View(), checked_formula(scene.formula)};
  job.traits = traits_of(job.formula);
  job.scene.framing = framing_of(scene);
  job.view = view_of(job.scene.framing);
  if (const auto warning = shortage_of_digits(job)) job.warnings.push_back(*warning);
  if (method_by_depth(job, job.view) == Method::Perturb || orbits_need_perturbation(job, job.view)) {
    add_reference(job);
  } else if (const auto warning = rounding_warning(job, job.view)) {
    job.warnings.push_back(*warning);
  }
  return job;
}

void add_reference(Job& job) {
  const IterationSettings& iteration = job.scene.iteration;
  job.perturbation = perturbation_of(job.formula);
  ReferenceRequest request{job.formula, *job.perturbation, job.view, iteration.bailout};
  request.mantissa_bits = job.precision() == Precision::Single ? 24 : 53;
  // A stored survey does not shorten the reference, so that a picture drawn again has the very same one.
  request.limit = iteration.max_iter.value_or(affordable_limit(request));
  job.reference = std::make_shared<ReferenceTask>(std::move(request));
}

const FoundDevice& device_for(const DeviceList& list, std::string_view choice, const Job& job) {
  if (const std::optional<Precision> asked = job.scene.iteration.precision) {
    return choose_device(list, choice, asked == Precision::Double ? Need::Double : Need::Single);
  }
  const FoundDevice& usual = choose_device(list, choice);
  try {
    std::ignore = fitted_to(usual.info, job);
    return usual;
  } catch (const InputError&) {
    return choose_device(list, choice, Need::Double);
  }
}

Job fitted_to(const DeviceInfo& device, const Job& job) {
  if (device.has_double || job.precision() == Precision::Single) return job;
  const std::string other =
      device.other_with_double.empty() ? "a device that has FP64" : "--device " + device.other_with_double;
  if (job.scene.iteration.precision) {
    throw InputError("--precision double: {} has no FP64; use --precision single, or {}", device.name, other);
  }
  Scene scene = job.scene;
  scene.iteration.precision = Precision::Single;
  try {
    Job fitted = job_of(scene);
    // A constant of the formula may be too large for a float.
    emit_step(fitted.formula, Precision::Single);
    fitted.records_distances = job.records_distances;
    return fitted;
  } catch (const InputError& error) {
    throw InputError("{} has no FP64, and {}; or use {}", device.name, error.what(), other);
  }
}

}  // namespace escapade
