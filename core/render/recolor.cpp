#include "render/recolor.hpp"

#include <numeric>

#include "render/delivery.hpp"
#include "render/drawing.hpp"
#include "scene/scene_file.hpp"

namespace escapade {

bool has_same_records(const Scene& recorded, const Scene& scene) {
  return scene.survey && survey_basis(recorded) == survey_basis(scene) &&
         view_of(recorded.framing).size == view_of(scene.framing).size;
}

Report recolor(Device& device, const Problem& problem, const Execution& execution, RecordFile& file,
               std::span<Sink* const> sinks, const Progress& progress) {
  const unsigned compiled_before = device.programs_compiled();
  const Size size = problem.view.size;
  // Reading is the slow part, and small bands let encoding overlap it.
  const Plan plan = make_plan(problem, {.band_pixels = execution.band_pixels.value_or(1U << 21)}, device.info());
  Timeline timeline;
  DeviceLook look(device, problem);
  look.tint(std::array{Tint{problem.scene.survey.value(), problem.limit(), problem.scene.look.palette_offset}});
  Painter painter(device, look, plan, timeline);
  Delivery delivery(device, sinks, problem, plan.band_pixels);
  const bool in_color = any_wants(sinks, Content::Colors) || any_wants(sinks, Content::Records);

  Report report{device.info().name, size, problem.limit(), plan};
  Escapes escapes = allocate_escapes(device, plan.band_pixels);
  std::vector<std::int64_t> counts;
  std::vector<EscapeDetail> details;
  for (const Band& band : plan.bands(size)) {
    escapes.count = band.size.area();
    counts.resize(escapes.count);
    details.resize(escapes.count);
    file.read(band.top, band.size.height, counts, details);
    report.tally.iterations = std::accumulate(counts.begin(), counts.end(), report.tally.iterations);
    device.queue().enqueueWriteBuffer(escapes.counts, CL_TRUE, 0, std::span(counts).size_bytes(), counts.data());
    device.queue().enqueueWriteBuffer(escapes.details, CL_TRUE, 0, std::span(details).size_bytes(), details.data());
    const Canvas& canvas = delivery.next_canvas();
    if (in_color) painter.color(escapes, band, 0, canvas);
    copy_records(device, escapes, 1, canvas);
    delivery.send(band.size.height);
    progress(Stage::Color, static_cast<double>(band.top + band.size.height) / size.height);
  }

  report.stages = delivery.finish();
  report.stages += timeline.take();
  report.programs_compiled = device.programs_compiled() - compiled_before;
  return report;
}

}  // namespace escapade
