#include "render/render.hpp"

#include <optional>

#include "render/delivery.hpp"
#include "render/painter.hpp"
#include "render/pipeline.hpp"
#include "render/survey.hpp"

namespace escapade {
namespace {

// All that the survey runs counts as the survey, and not as the picture's compute time.
Survey timed_survey(Pipeline& pipeline, const Problem& problem, StageTimes& times) {
  times += pipeline.timeline().take();
  Survey survey = take_survey(pipeline, problem);
  const StageTimes surveying = pipeline.timeline().take();
  for (const auto& [name, stage] : stage_names) times[Stage::Survey] += surveying[stage];
  return survey;
}

}  // namespace

Report render(Device& device, const Problem& problem, const Execution& execution, std::span<Sink* const> sinks,
              const Progress& progress) {
  const Size size = problem.view.size;
  const std::uint64_t limit = problem.scene.iteration.max_iter;
  const unsigned compiled_before = device.programs_compiled();
  Report report{device.info().name, size, limit, make_plan(problem, execution, device.info())};
  const Plan& plan = report.plan;

  Pipeline pipeline(device, problem, plan);
  std::optional<Painter> painter;
  if (any_wants(sinks, Content::Colors)) {
    painter.emplace(device, problem, timed_survey(pipeline, problem, report.stages), plan, pipeline.timeline());
  }
  Delivery delivery(device, sinks, {size}, plan.band_pixels);

  for (const Band& band : plan.bands(size)) {
    const auto advance = [&](double share) {
      progress(Stage::Iterate, (band.top + share * band.size.height) / size.height);
    };
    const Escapes escapes = pipeline.compute(problem.view, band, {limit, painter.has_value(), advance});
    const Delivery::Parcel& parcel = delivery.next_parcel();
    if (painter) painter->color(escapes, parcel.colors);
    if (parcel.counts() != nullptr) {
      device.queue().enqueueCopyBuffer(escapes.counts, parcel.counts, 0, 0, escapes.count * sizeof(std::int64_t));
    }
    delivery.send(band.size.height);
    report.tally += pipeline.tally();
  }

  report.stages += delivery.finish();
  report.stages += pipeline.timeline().take();
  report.launches = pipeline.launches();
  report.programs_compiled = device.programs_compiled() - compiled_before;
  return report;
}

}  // namespace escapade
