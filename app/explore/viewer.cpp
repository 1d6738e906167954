#include "explore/viewer.hpp"

#include "base/input_file.hpp"
#include "cli/console.hpp"
#include "compare/findings.hpp"

namespace escapade {
namespace {

// Passes a picture on as a PNG in memory.
struct MemoryPng {
  std::string bytes;
  std::unique_ptr<Sink> sink = make_png_sink(OutputFile(&bytes));
};

// The coarse picture keeps the full one's method and reference, which are thus ready for that.
Job coarse_job(Job job, const DeviceInfo& device) {
  const double pixels = device.kind == DeviceKind::Gpu ? 480 * 270 : 240 * 135;
  const Size full = job.view.size;
  const double scale = std::min(1.0, std::sqrt(pixels / static_cast<double>(full.area())));
  const auto side = [&](std::uint32_t length) { return static_cast<std::uint32_t>(std::ceil(length * scale)); };
  job.view = job.view.resampled({side(full.width), side(full.height)});
  Look look = job.scene.look;
  look.line_width *= scale;
  return with_look(std::move(job), look);
}

}  // namespace

Viewer::Viewer(Execution execution)
    : execution_(std::move(execution)),
      engine_(
          execution_.device, [this](std::string_view warning) { warnings_.emplace_back(warning); },
          [this](bool has_started) { is_compiling_ = has_started; }) {
  engine_.renderer().readback().pin_staging_buffers();
  for (const std::string& warning : warnings_) log_warning(warning);
}

Progress Viewer::take_over() {
  const std::lock_guard lock(status_mutex_);
  std::exchange(latest_, {}).request_stop();
  stage_ = "starting";
  share_ = 0;
  const auto note = [this](const Status& status) {
    const std::lock_guard later_lock(status_mutex_);
    stage_ = status.stage;
    share_ = status.share;
  };
  return Progress(note, latest_.get_token());
}

template <class Work>
auto Viewer::in_turn(const Work& work) {
  const Progress progress = take_over();
  const std::lock_guard lock(engine_mutex_);
  progress.throw_if_stopped();
  warnings_.clear();
  return work(progress);
}

nlohmann::ordered_json Viewer::status() {
  const std::lock_guard lock(status_mutex_);
  return {{"stage", is_compiling_ ? "compiling" : stage_}, {"share", is_compiling_ ? 0 : share_}};
}

Quality Viewer::best_without_iteration(const Job& job) {
  const Scene& scene = job.scene;
  if (!scene.survey) return Quality::Coarse;
  DeviceRenderer& renderer = engine_.renderer();
  const std::uint32_t samples =
      renderer.record_cache().whole_samples(job, make_plan(job, execution_, renderer.device().info(), {only_colors}),
                                            scene.iteration.max_iter.value_or(scene.survey->max_iter));
  if (samples == 0) return Quality::Coarse;
  return samples >= scene.look.samples.value_or(most_samples) ? Quality::Fine : Quality::Full;
}

Drawing Viewer::draw(const Scene& scene, Quality least) {
  return in_turn([&](const Progress& progress) {
    const Stopwatch whole;
    warn_about_look(scene, [&](std::string_view warning) { warnings_.emplace_back(warning); });
    Job job = engine_.prepare(job_of(scene), execution_);
    Quality quality = std::max(least, best_without_iteration(job));
    if (quality == Quality::Full && scene.look.samples == 1) quality = Quality::Fine;
    if (quality < Quality::Fine) job.scene.look.samples = 1;
    if (quality == Quality::Coarse) job = coarse_job(std::move(job), engine_.renderer().device().info());
    Execution execution = execution_;
    execution.caches_records = quality > Quality::Coarse;

    MemoryPng png;
    Report report = engine_.render(job, execution, std::array{png.sink.get()}, progress);
    report.stages[Stage::Open] = {};
    report.total = whole.elapsed();
    Drawing drawing{
        scene,
        {{"quality", name_of(quality_names, quality)}, {"report", json_of(report)}, {"warnings", warnings_}},
        std::move(png.bytes)};
    drawing.scene.survey = report.survey;
    return drawing;
  });
}

bool Viewer::is_center_inside(Scene scene, std::uint64_t limit, const Progress& progress) {
  const std::lock_guard lock(engine_mutex_);
  scene.iteration.max_iter = limit;
  Job job = engine_.prepare(job_of(scene));
  job.view.size = {1, 1};
  std::string count;
  return engine_.render(job, {}, std::array{make_npy_sink(OutputFile(&count)).get()}, progress).steps.iterations ==
         limit;
}

Drawing Viewer::draw_idle_lanes(const Scene& scene, const std::map<std::string, std::string>& ordering) {
  Execution execution = execution_;
  {
    const FilesRefused refused;
    apply_settings(execution_settings(), ordering, execution);
  }
  return in_turn([&](const Progress& progress) {
    const Job job = engine_.prepare(job_of(scene), execution);
    check_execution(job, execution);
    DeviceRenderer& renderer = engine_.renderer();
    const Study study{renderer, job, batch_with_limit(renderer, job, progress, warnings_), progress};
    const Trial trial = study.run_trial(execution);
    const LaneUse lanes = study.count_lanes(execution, true);
    const std::uint64_t limit = study.batch.frames.front().limit;
    MemoryPng png;
    idle_picture_of(lanes.map, static_cast<double>(limit)).send_to(*png.sink);
    const nlohmann::ordered_json figures{{"order", order_name(renderer.plan())},
                                         {"schedule", name_of(schedule_names, renderer.plan().schedule)},
                                         {"compute_ms", trial.stages.compute().count()},
                                         {"busy", lanes.busy()},
                                         {"max_iter", limit}};
    return Drawing{scene, {{"lanes", figures}, {"warnings", warnings_}}, std::move(png.bytes)};
  });
}

}  // namespace escapade
