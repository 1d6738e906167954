#include "render/picture.hpp"

#include "render/stages/smoothing.hpp"
#include "render/survey.hpp"
#include "scene/scene_file.hpp"

namespace escapade {
namespace {

// Reading stored records is the slow part of recoloring, and small bands let encoding overlap it.
constexpr std::uint64_t recoloring_band_pixels = 1U << 20;

Batch surveyed_batch(DeviceRenderer& renderer, const Progress& progress, std::vector<std::string>& warnings) {
  const Job& job = renderer.job();
  const std::optional<std::uint64_t> max_iter = job.scene.iteration.max_iter;
  Batch batch{job.method(), bound_of(job.view), {{job.view, 0, job.scene.survey, job.scene.look.palette_offset}}};
  FrameParams& frame = batch.frames.front();
  if (!frame.survey && (renderer.plan().workload.channels.needs_shading() || !max_iter)) {
    frame.survey = take_survey(renderer, batch, progress, warnings);
  }
  frame.limit = max_iter ? *max_iter : frame.survey.value().max_iter;
  return batch;
}

ImageHeader header_of(const Job& job, const FrameParams& frame) {
  Scene scene = job.scene;
  scene.survey = frame.survey;
  ImageHeader header{job.view.size, scene.look.depth, to_toml(scene), frame.limit,
                     smooth_shift(job.traits.growth, scene.iteration.bailout)};
  for (const OrbitStatistic& statistic : job.statistics) header.statistics.push_back(statistic.name);
  return header;
}

}  // namespace

Report render_picture(DeviceRenderer& renderer, const Job& job, const Execution& execution,
                      std::span<Sink* const> sinks, const Progress& progress, const RecordFile* stored) {
  const Execution recoloring{.band_pixels = execution.band_pixels.value_or(recoloring_band_pixels)};
  renderer.begin(job, stored != nullptr ? recoloring : execution, {channels_of(sinks)});
  std::vector<std::string> warnings;
  const Batch batch = surveyed_batch(renderer, progress, warnings);
  ImageHeader header = header_of(job, batch.frames.front());
  if (stored != nullptr) header.statistics.clear();  // Stored records are read without their statistics.
  for (Sink* sink : sinks) sink->begin(header);

  StageTimes times;
  const RowWriter write = [&](std::uint64_t /*first_row*/, const Rows& rows) {
    const Stopwatch encoding;
    for (Sink* sink : sinks) sink->write(rows);
    times[Stage::Encode] += encoding.elapsed();
  };
  const auto draw = [&](auto source) { return renderer.render(batch, source, write, progress).front(); };
  StepCounts steps;
  try {
    steps = stored != nullptr ? draw(StoredRecords(renderer.workspace(), *stored))
                              : draw(renderer.iteration(batch, progress));
    times[Stage::Download] = renderer.readback().finish();
  } catch (...) {
    renderer.readback().abandon();
    throw;
  }
  const Stopwatch finishing;
  for (Sink* sink : sinks) sink->finish();
  times[Stage::Encode] += finishing.elapsed();

  Report report = renderer.take_report();
  report.max_iter = header.limit;
  report.steps = steps;
  report.stages += times;
  report.warnings.insert(report.warnings.begin(), warnings.begin(), warnings.end());
  if (const auto advice = precision_advice(report, renderer.device().info()); advice && !job.scene.iteration.precision)
    report.warnings.push_back(*advice);
  return report;
}

Batch batch_with_limit(DeviceRenderer& renderer, const Job& job, const Progress& progress,
                       std::vector<std::string>& warnings) {
  renderer.begin(job, {.band_pixels = survey_band_pixels}, {});
  return surveyed_batch(renderer, progress, warnings);
}

}  // namespace escapade
