#include "render/render.hpp"

#include <optional>

#include "render/delivery.hpp"
#include "render/painter.hpp"
#include "render/pipeline.hpp"
#include "render/survey.hpp"
#include "scene/scene_file.hpp"

namespace escapade {
namespace {

// Computes each sample of a band, and leaves in the parcel the colors of all and the counts of the first.
Tally draw_band(Pipeline& pipeline, std::optional<Painter>& painter, const Problem& problem, Band band,
                const Delivery::Parcel& parcel, const ShareDone& progress) {
  const std::uint32_t samples = painter ? problem.scene.look.samples : 1;
  Tally tally;
  for (std::uint32_t sample = 0; sample < samples; ++sample) {
    const Request request{.limit = problem.limit(),
                          .record = painter ? Record::Details : Record::Counts,
                          .progress = [&](double share) { progress((sample + share) / samples); },
                          .sample = sample};
    const Escapes escapes = pipeline.compute(problem.view, band, request);
    if (painter) painter->color(escapes, band, sample, parcel.colors);
    if (sample == 0 && parcel.counts() != nullptr) {
      pipeline.device().queue().enqueueCopyBuffer(escapes.counts, parcel.counts, 0, 0,
                                                  escapes.count * sizeof(std::int64_t));
    }
    const Tally taken = pipeline.tally();
    tally += {sample == 0 ? taken.iterations : 0, taken.steps};
  }
  return tally;
}

}  // namespace

Report render(Device& device, const Problem& wanted, const Execution& execution, std::span<Sink* const> sinks,
              const Progress& progress) {
  const unsigned compiled_before = device.programs_compiled();
  Problem problem = fitted_to(device.info(), wanted);
  Scene& scene = problem.scene;
  const Size size = problem.view.size;
  const Plan plan = make_plan(problem, execution, device.info());
  if (problem.reference) problem.reference->start();
  Pipeline pipeline(device, problem, plan, [&](double share) { progress(Stage::Reference, share); });

  std::vector<std::string> warnings;
  const bool in_color = any_wants(sinks, Content::Colors);
  if (!scene.survey && (in_color || !scene.iteration.max_iter)) {
    scene.survey = take_survey(
        pipeline, problem, [&](double share) { progress(Stage::Survey, share); }, warnings);
  }
  std::optional<Painter> painter;
  if (in_color) painter.emplace(device, problem, plan, pipeline.timeline());
  Delivery delivery(device, sinks, {size, scene.look.depth, to_toml(scene)}, plan.band_pixels);

  Report report{device.info().name, size, problem.limit(), plan};
  for (const Band& band : plan.bands(size)) {
    const auto advance = [&](double share) {
      progress(Stage::Iterate, (band.top + share * band.size.height) / size.height);
    };
    report.tally += draw_band(pipeline, painter, problem, band, delivery.next_parcel(), advance);
    delivery.send(band.size.height);
  }

  report.stages = delivery.finish();
  report.stages += pipeline.timeline().take();
  report.warnings = std::move(warnings);
  report.launches = pipeline.launches();
  report.programs_compiled = device.programs_compiled() - compiled_before;
  return report;
}

Problem with_limit(Device& device, const Problem& wanted, const ShareDone& progress) {
  Problem problem = fitted_to(device.info(), wanted);
  if (!problem.scene.iteration.max_iter && !problem.scene.survey) {
    const Plan plan = make_plan(problem, {.band_pixels = survey_size(problem).area()}, device.info());
    Pipeline pipeline(device, problem, plan);
    problem.scene.survey = take_survey(pipeline, problem, progress, problem.warnings);
  }
  problem.scene.iteration.max_iter = problem.limit();
  return problem;
}

}  // namespace escapade
