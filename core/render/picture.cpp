#include "render/picture.hpp"

#include "base/parallel.hpp"
#include "render/stages/smoothing.hpp"
#include "render/survey.hpp"
#include "scene/scene_file.hpp"

namespace escapade {
namespace {

// Reading stored records is the slow part of recoloring, and small bands let encoding overlap it.
constexpr std::uint64_t recoloring_band_pixels = 1U << 20;

Batch batch_of(const Job& job) {
  const std::optional<Survey>& survey = job.scene.survey;
  const std::uint64_t limit = job.scene.iteration.max_iter.value_or(survey ? survey->max_iter : 0);
  return {job.method(), bound_of(job.view), {{{job.view}, limit, survey, job.scene.look.palette_offset}}};
}

bool needs_survey(const DeviceRenderer& renderer) {
  const Scene& scene = renderer.job().scene;
  return !scene.survey && (renderer.plan().workload.channels.needs_shading() || !scene.iteration.max_iter);
}

void add_survey(Batch& batch, DeviceRenderer& renderer, const Progress& progress, std::vector<std::string>& warnings) {
  FrameParams& frame = batch.frames.front();
  frame.survey = take_survey(renderer, batch, progress, warnings);
  frame.limit = renderer.job().scene.iteration.max_iter.value_or(frame.survey->max_iter);
}

// Gives the records of an iteration. The first are made by a call that `around_first` is given to make.
class WrappedIteration final : public RecordSource {
 public:
  using Wrapper = std::function<void(const std::function<void()>&)>;

  WrappedIteration(Iteration iteration, Wrapper around_first)
      : iteration_(std::move(iteration)), around_first_(std::move(around_first)) {}

  Records records(const Band& band, std::uint32_t sample, const Progress& progress) override {
    if (!around_first_) return iteration_.records(band, sample, progress);
    Records first;
    around_first_([&] { first = iteration_.records(band, sample, progress); });
    around_first_ = nullptr;
    return first;
  }
  Records listed(const Band& band, const SampleList& list, const Progress& progress) override {
    return iteration_.listed(band, list, progress);
  }

 private:
  Iteration iteration_;
  Wrapper around_first_;
};

}  // namespace

ImageHeader header_of(const Job& job, Scene scene, const FrameParams& frame, const Channels& channels) {
  scene.survey = frame.survey;
  ImageHeader header{job.view.size, scene.look.depth, to_toml(scene), frame.limit,
                     smooth_shift(job.traits.growth, scene.iteration.bailout)};
  header.may_converge = job.formula.converge > 0;
  header.statistics = job.statistics;
  header.has_alpha = scene.look.is_transparent();
  if (channels[Channel::LaterSamples]) header.kept_samples = scene.look.samples.value();
  return header;
}

Channels with_kept_samples(Channels channels, const Execution& execution) {
  // Only an EXR asks for linear colors.
  channels[Channel::LaterSamples] = channels[Channel::LinearRgb] && execution.keeps_samples;
  return channels;
}

Report render_picture(DeviceRenderer& renderer, const Job& job, const Execution& execution,
                      std::span<Sink* const> sinks, const Progress& progress, const RecordFile* stored) {
  const Execution recoloring{
      .band_pixels = execution.band_pixels.value_or(recoloring_band_pixels / job.scene.look.typical_samples())};
  const Channels channels = with_kept_samples(channels_of(sinks), execution);
  renderer.begin(job, stored != nullptr ? recoloring : execution, {channels});
  std::vector<std::string> warnings;
  Batch batch = batch_of(job);
  const auto begin_sinks = [&] {
    const ImageHeader header = header_of(job, job.scene, batch.frames.front(), channels);
    for (Sink* sink : sinks) sink->begin(header);
  };
  WrappedIteration::Wrapper survey_during;
  if (needs_survey(renderer) && stored == nullptr && !execution.caches_records &&
      may_survey_meanwhile(job, renderer.device().info())) {
    survey_during = [&](const std::function<void()>& work) {
      batch.frames.front().survey = take_survey_during(work, renderer, batch, progress, warnings);
      begin_sinks();
    };
  } else {
    if (needs_survey(renderer)) add_survey(batch, renderer, progress, warnings);
    begin_sinks();
  }

  StageTimes times;
  const RowWriter write = [&](std::uint64_t /*first_row*/, const Rows& rows) {
    const Stopwatch encoding;
    // No one sink keeps many cores busy with a few rows.
    parallel_for(sinks.size(), [&](std::size_t i) { sinks[i]->write(rows); });
    times[Stage::Encode] += encoding.elapsed();
  };
  const auto draw = [&](auto source) { return renderer.render(batch, source, write, progress).front(); };
  StepCounts steps;
  try {
    steps = stored != nullptr ? draw(StoredRecords(renderer.workspace(), *stored))
                              : draw(WrappedIteration(renderer.iteration(batch, progress), survey_during));
    times[Stage::Download] = renderer.readback().finish();
  } catch (...) {
    renderer.readback().abandon();
    throw;
  }
  const Stopwatch finishing;
  for (Sink* sink : sinks) sink->finish();
  times[Stage::Encode] += finishing.elapsed();

  Report report = renderer.take_report();
  report.max_iter = batch.frames.front().limit;
  report.survey = batch.frames.front().survey;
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
  Batch batch = batch_of(job);
  if (needs_survey(renderer)) add_survey(batch, renderer, progress, warnings);
  return batch;
}

}  // namespace escapade
