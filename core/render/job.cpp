#include "render/job.hpp"

#include <algorithm>
#include <cmath>

#include "render/attractors.hpp"
#include "render/method.hpp"
#include "scene/scene_file.hpp"

namespace escapade {
namespace {

// A short center, such as -2,0 or 0,1, is meant exactly. A long one was most likely cut off.
std::optional<std::string> missing_digits_warning(const Job& job) {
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

void work_out_look(Job& job) {
  job.shader = shader_of(job.scene.look, job.traits.infinity_attracts() || job.formula.converge == 0);
  job.statistics = job.shader.statistics;
  if (job.shader.needs_attractors && job.attractors.points.empty())
    job.attractors = attractors_of(job.formula, job.scene.iteration.bailout);
}

}  // namespace

Job job_of(const Scene& scene) {
  Job job{with_usual_look(scene), View(), formula_of(scene)};
  if (scene.formula.start && scene.formula.julia)
    job.warnings.emplace_back("--start is ignored, since each orbit of a Julia set starts at its point");
  job.traits = traits_of(job.formula);
  job.scene.framing = framing_with_home(scene);
  job.view = view_of(job.scene.framing);
  if (const auto warning = missing_digits_warning(job)) job.warnings.push_back(*warning);
  if (method_by_depth(job, job.view) == Method::Perturb || orbits_need_perturbation(job, job.view)) {
    job.reference = reference_for(job);
  } else if (const auto warning = rounding_warning(job, job.view)) {
    job.warnings.push_back(*warning);
  }
  if (const double least = job.precision() == Precision::Double ? 1e-15 : 1e-7;
      scene.iteration.converge.value_or(least) < least)
    job.warnings.push_back(
        fmt::format("rounding hides moves below {:g}, so the counts are noisy; raise --converge", least));
  if (const auto warning = convergence_warning(job)) job.warnings.push_back(*warning);
  work_out_look(job);
  if (job.statistics.describes_cycles() && !job.measures_cycles())
    job.warnings.emplace_back(
        "under zprev no multiplier and no interior distance are found, so the inside stays plain");
  return job;
}

Job with_look(Job job, const Look& look) {
  job.scene.look = look;
  work_out_look(job);
  return job;
}

ReferenceRequest reference_for(const Job& job) {
  const IterationSettings& iteration = job.scene.iteration;
  ReferenceRequest request{job.formula, perturbation_of(job.formula), job.view, iteration.bailout};
  request.precision = job.precision();
  request.period = job.scene.period;
  // The view has rounded its center to suit its size, and pictures of all sizes should share their orbits.
  if (const Framing& framing = job.scene.framing; framing.center && !framing.extent)
    request.view.center = big_of(*framing.center, reference_bits(request) + 128);
  // A stored survey does not shorten the reference, so that a picture drawn again has the very same one.
  request.limit = iteration.max_iter.value_or(automatic_limit(request));
  request.limit_is_automatic = !iteration.max_iter;
  request.cache_key = fmt::format("{}{}x{} {}", survey_key(job.scene), job.view.size.width, job.view.size.height,
                                  request.mantissa_bits());
  return request;
}

}  // namespace escapade
