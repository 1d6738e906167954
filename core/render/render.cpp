#include "render/render.hpp"

#include <map>
#include <memory>

#include "render/delivery.hpp"
#include "render/drawing.hpp"
#include "render/shortage.hpp"
#include "render/survey.hpp"

namespace escapade {
namespace {

// What outlasts an attempt that runs out of device memory.
struct Picture {
  Job job;
  std::span<Sink* const> sinks;
  Report report;
  std::optional<Delivery> delivery;
  std::map<std::uint32_t, StepCounts> tallies;  // By the tops of their bands.
};

void draw_rest(Device& device, Picture& picture, const Plan& plan, const StageProgress& progress) {
  Job& job = picture.job;
  Scene& scene = job.scene;
  std::optional<Delivery>& delivery = picture.delivery;
  // The canvases of an earlier attempt go before anything is allocated.
  std::vector<Band> bands = delivery ? delivery->bands_left(plan) : std::vector<Band>();
  Pipeline pipeline(device, job, plan, [&](double share) { progress(Stage::Reference, share); });

  const bool in_color = any_wants(picture.sinks, Content::Colors) || any_wants(picture.sinks, Content::Records);
  if (!scene.survey && (in_color || !scene.iteration.max_iter)) {
    scene.survey = take_survey(
        pipeline, job, [&](double share) { progress(Stage::Survey, share); }, picture.report.warnings);
  }
  if (scene.survey) pipeline.expect(*scene.survey);
  DeviceLook look(device, job);
  std::unique_ptr<Painter> painter;
  if (in_color) {
    look.tint(std::array{Tint{*scene.survey, job.limit(), scene.look.palette_offset}});
    painter = std::make_unique<Painter>(device, look, plan, pipeline.timer());
  }
  if (!delivery) bands = delivery.emplace(device, picture.sinks, job).bands_left(plan);

  const std::array subject{Subject{job.view, job.limit()}};
  for (const Band& band : bands) {
    const auto advance = [&](double share) {
      progress(Stage::Iterate, (band.top + share * band.size.height) / job.view.size.height);
    };
    picture.tallies.erase(picture.tallies.lower_bound(band.top), picture.tallies.end());
    picture.tallies[band.top] =
        draw_band(pipeline, painter.get(), subject, band, delivery->next_canvas(), advance).front();
    delivery->send(band);
  }
  picture.report.stages = pipeline.timer().take();
  picture.report.stages += delivery->finish();
  picture.report.launches = pipeline.launches();
}

}  // namespace

Report render(Device& device, const Job& wanted, const Execution& execution, std::span<Sink* const> sinks,
              const StageProgress& progress) {
  const unsigned compiled_before = device.programs_compiled();
  Picture picture{fitted_to(device.info(), wanted), sinks};
  Job& job = picture.job;
  Report& report = picture.report;
  job.records_distances |= any_wants(sinks, Content::Records);
  const auto plan_for = [&](const Execution& how) { return make_plan(job, how, device.info()); };
  const std::vector<std::string> shrunk = shrink_bands_to_fit(
      std::array{&device}, execution, [&](const Execution& how) { return plan_for(how).band_pixels; },
      [&](const Execution& how) {
        report.plan = plan_for(how);
        draw_rest(device, picture, report.plan, progress);
      });

  report.device = device.info().name;
  report.size = job.view.size;
  report.max_iter = job.limit();
  for (const auto& [top, tally] : picture.tallies) report.tally += tally;
  report.warnings.insert(report.warnings.end(), shrunk.begin(), shrunk.end());
  report.programs_compiled = device.programs_compiled() - compiled_before;
  return report;
}

Job with_limit(Device& device, const Job& wanted, const ShareDone& progress) {
  Job job = fitted_to(device.info(), wanted);
  if (!job.scene.iteration.max_iter && !job.scene.survey) {
    const Plan plan = make_plan(job, {.band_pixels = survey_band_pixels}, device.info());
    Pipeline pipeline(device, job, plan);
    job.scene.survey = take_survey(pipeline, job, progress, job.warnings);
  }
  job.scene.iteration.max_iter = job.limit();
  return job;
}

}  // namespace escapade
