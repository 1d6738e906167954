#include "render/recolor.hpp"

#include <map>
#include <numeric>

#include "render/delivery.hpp"
#include "render/drawing.hpp"
#include "render/shortage.hpp"
#include "scene/toml.hpp"

namespace escapade {

bool has_same_records(const Scene& recorded, const Scene& scene) {
  return scene.survey && survey_key(recorded) == survey_key(scene) &&
         view_of(recorded.framing).size == view_of(scene.framing).size;
}

Report recolor(Device& device, const Job& job, const Execution& execution, RecordFile& file,
               std::span<Sink* const> sinks, const StageProgress& progress) {
  const unsigned compiled_before = device.programs_compiled();
  const Size size = job.view.size;
  StageTimer timer;
  DeviceLook look(device, job);
  look.tint(std::array{Tint{job.scene.survey.value(), job.limit(), job.scene.look.palette_offset}});
  Delivery delivery(device, sinks, job);
  const bool in_color = any_wants(sinks, Content::Colors) || any_wants(sinks, Content::Records);

  Report report{device.info().name, size, job.limit()};
  std::map<std::uint32_t, StepSum> sums;  // By the tops of their bands.
  const auto plan_for = [&](const Execution& how) { return make_plan(job, how, device.info()); };
  const auto color_rest = [&](const Execution& how) {
    report.plan = plan_for(how);
    const std::vector<Band> bands = delivery.bands_left(report.plan);
    Painter painter(device, look, report.plan, timer);
    Escapes escapes = allocate_escapes(device, report.plan.band_pixels);
    std::vector<std::int64_t> counts;
    std::vector<RecordDetail> details;
    for (const Band& band : bands) {
      escapes.count = band.size.area();
      counts.resize(escapes.count);
      details.resize(escapes.count);
      file.read(band.top, band.size.height, counts, details);
      sums.erase(sums.lower_bound(band.top), sums.end());
      sums[band.top] = std::accumulate(counts.begin(), counts.end(), StepSum{0});
      device.queue().enqueueWriteBuffer(escapes.counts, CL_TRUE, 0, std::span(counts).size_bytes(), counts.data());
      device.queue().enqueueWriteBuffer(escapes.details, CL_TRUE, 0, std::span(details).size_bytes(), details.data());
      const Canvas& canvas = delivery.next_canvas();
      if (in_color) painter.color(escapes, band, 0, canvas);
      copy_records(device, escapes, 1, canvas);
      delivery.send(band);
      progress(Stage::Color, static_cast<double>(band.top + band.size.height) / size.height);
    }
    report.stages = timer.take();
    report.stages += delivery.finish();
  };
  // Reading is the slow part, and small bands let encoding overlap it.
  report.warnings = shrink_bands_to_fit(
      std::array{&device}, {.band_pixels = execution.band_pixels.value_or(1U << 21)},
      [&](const Execution& how) { return plan_for(how).band_pixels; }, color_rest);

  for (const auto& [top, sum] : sums) report.tally.iterations += sum;
  report.programs_compiled = device.programs_compiled() - compiled_before;
  return report;
}

}  // namespace escapade
