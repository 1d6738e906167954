#include "render/render.hpp"

#include <memory>

#include "render/delivery.hpp"
#include "render/drawing.hpp"
#include "render/survey.hpp"

namespace escapade {

Report render(Device& device, const Problem& wanted, const Execution& execution, std::span<Sink* const> sinks,
              const Progress& progress) {
  const unsigned compiled_before = device.programs_compiled();
  Problem problem = fitted_to(device.info(), wanted);
  problem.records_distances |= any_wants(sinks, Content::Records);
  Scene& scene = problem.scene;
  const Size size = problem.view.size;
  const Plan plan = make_plan(problem, execution, device.info());
  if (problem.reference) problem.reference->start();
  Pipeline pipeline(device, problem, plan, [&](double share) { progress(Stage::Reference, share); });

  std::vector<std::string> warnings;
  const bool in_color = any_wants(sinks, Content::Colors) || any_wants(sinks, Content::Records);
  if (!scene.survey && (in_color || !scene.iteration.max_iter)) {
    scene.survey = take_survey(
        pipeline, problem, [&](double share) { progress(Stage::Survey, share); }, warnings);
  }
  DeviceLook look(device, problem);
  std::unique_ptr<Painter> painter;
  if (in_color) {
    look.tint(std::array{Tint{*scene.survey, problem.limit(), scene.look.palette_offset}});
    painter = std::make_unique<Painter>(device, look, plan, pipeline.timeline());
  }
  const std::array picture{Subject{problem.view, problem.limit()}};
  Delivery delivery(device, sinks, problem, plan.band_pixels);

  Report report{device.info().name, size, problem.limit(), plan};
  for (const Band& band : plan.bands(size)) {
    const auto advance = [&](double share) {
      progress(Stage::Iterate, (band.top + share * band.size.height) / size.height);
    };
    report.tally += draw_band(pipeline, painter.get(), picture, band, delivery.next_canvas(), advance).front();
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
