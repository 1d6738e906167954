#include "render/render.hpp"

#include <optional>

#include "render/delivery.hpp"
#include "render/painter.hpp"
#include "render/pipeline.hpp"
#include "render/survey.hpp"

namespace escapade {

Report render(Device& device, const Problem& problem, const Execution& execution, std::span<Sink* const> sinks,
              const Progress& progress) {
  const Size size = problem.view.size;
  const std::uint64_t limit = problem.limit();
  const unsigned compiled_before = device.programs_compiled();
  Report report{device.info().name, size, limit, make_plan(problem, execution, device.info())};
  const Plan& plan = report.plan;

  Pipeline pipeline(device, problem, plan);
  std::optional<Painter> painter;
  if (any_wants(sinks, Content::Colors)) {
    Survey survey;
    pipeline.timeline().charge_to(Stage::Survey, [&] { survey = take_survey(pipeline, problem); });
    painter.emplace(device, problem, survey, plan, pipeline.timeline());
  }
  Delivery delivery(device, sinks, {size}, plan.band_pixels);

  for (const Band& band : plan.bands(size)) {
    const auto advance = [&](double share) {
      progress(Stage::Iterate, (band.top + share * band.size.height) / size.height);
    };
    const Escapes escapes =
        pipeline.compute(problem.view, band, {limit, painter ? Record::Details : Record::Counts, advance});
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
