#include "sequence/run.hpp"

#include <algorithm>
#include <thread>

#include "render/picture.hpp"
#include "sequence/frame_writer.hpp"
#include "sequence/strips/producer.hpp"

namespace escapade {
namespace {

// A frame is held whole on the host.
constexpr std::uint64_t most_frame_pixels = 1U << 28;
// Longer batches would gain nothing, and would keep the encoders waiting for the first frame.
constexpr std::uint32_t usual_batch = 128;
constexpr std::uint32_t usual_resampled_batch = 64;

std::shared_ptr<const StripShape> strip_shape_of(const Sequence& sequence) {
  return std::make_shared<StripShape>(sequence.size(), sequence.deepest().scene.look.typical_samples());
}

unsigned common_yuv_bits(std::span<FrameOutput* const> outputs) {
  std::optional<unsigned> bits;
  for (const FrameOutput* output : outputs) {
    if (output->channels()[Channel::Color])
      bits = bits.value_or(output->yuv_bits()) == output->yuv_bits() ? output->yuv_bits() : 0;
  }
  return bits.value_or(0);
}

// A run holds the state that the threads of all devices share.
class SequenceRun {
 public:
  SequenceRun(std::span<DeviceRenderer* const> renderers, const Sequence& sequence, const FrameSelection& selection,
              std::span<FrameOutput* const> outputs, const Progress& progress)
      : renderers_(renderers),
        sequence_(sequence),
        disk_cache_(selection.strips.empty() ? nullptr : std::make_unique<StripCache>(selection.strips)),
        monitor_(progress),
        surveys_(sequence, disk_cache_.get(), monitor_.progress_of()),
        frames_(frames_of_shard(sequence, selection,
                                [&](int depth) { return surveys_.effort(depth, *renderers.front()); })),
        queue_(sequence, frames_, sequence.reuses() ? 1 : renderers.size()),
        writer_(sequence, outputs, renderers.front()->plan().workload, renderers.size(),
                selection.reports_frames ? frames_.size() : 0, monitor_.stop_token()) {
    monitor_.begin(frames_.size(), sequence.size().area());
    if (sequence.reuses()) strips_.emplace(sequence, frames_, renderers.size(), surveys_, monitor_, disk_cache_.get());
  }

  // Each device iterates frames. With a `resampler` they iterate strips instead, and this thread resamples those.
  SequenceReport run(DeviceRenderer* resampler) {
    std::vector<std::jthread> threads;
    const auto iterate_on = [this](std::uint32_t device) {
      DeviceRenderer& renderer = *renderers_[device];
      run_part(renderer, [&] { strips_ ? strips_->work(renderer, device) : iterate_frames(renderer, device); });
    };
    run_part(resampler != nullptr ? *resampler : *renderers_.front(), [&] {
      if (sequence_.colors() == ColorMotion::Flow && renderers_.front()->plan().workload.channels.needs_shading())
        surveys_.pace_colors(*renderers_.front());
      if (resampler != nullptr) resampler->within_memory([&] { reserve_strips(resampler->workspace(), *shape_); });
      for (std::uint32_t device = resampler != nullptr ? 0 : 1; device < renderers_.size(); ++device)
        threads.emplace_back(iterate_on, device);
      resampler != nullptr ? resample_frames(*resampler) : iterate_frames(*renderers_.front(), 0);
    });
    threads.clear();
    monitor_.throw_if_failed();
    return take_report(resampler);
  }

 private:
  void iterate_frames(DeviceRenderer& renderer, std::uint32_t device) {
    while (const std::shared_ptr<FrameBatch> batch = queue_.take(renderer.plan().workload.frames)) {
      if (device == 0)
        monitor_.forecast([this] { return points_of_all_frames(); },
                          [&](int depth) { return surveys_.effort(depth, renderer); });
      iterate(batch, renderer, device);
    }
  }

  void iterate(const std::shared_ptr<FrameBatch>& batch, DeviceRenderer& renderer, std::uint32_t device) {
    surveys_.survey_for(*batch, renderer);
    surveys_.complete(*batch, renderer.plan().workload.channels);
    PointsByDepth work;
    for (const Pose& pose : batch->poses) add_points(work, pose, 1);
    const Progress progress = monitor_.progress_of(work, renderers_.size());
    renderer.change_job(batch->frames.front().job);
    Iteration iteration = renderer.iteration(*batch, progress);
    const std::vector<StepCounts> steps = renderer.render(*batch, iteration, writer_of(batch), progress);
    writer_.add_batch(*batch, device, steps, renderer.timer().take());
  }

  void resample_frames(DeviceRenderer& renderer) {
    while (const std::shared_ptr<FrameBatch> batch = queue_.take(renderer.plan().workload.frames))
      batch->outermost_strip ? resample(batch, renderer) : iterate(batch, renderer, 0);
  }

  void resample(const std::shared_ptr<FrameBatch>& batch, DeviceRenderer& renderer) {
    // A strip's steps are charged to the first frame that shows it.
    std::vector<StepCounts> steps(batch->frames.size());
    strips_.value().advance_to(batch->outermost_strip.value(), [&](const Strip& strip) {
      hold_strip(renderer.workspace(), strip.depth, strip.records);
      steps.front() += strip.steps;
      renderer.timer().add(strip.times);
      writer_.add_strip(strip.device, strip.was_loaded);
    });
    surveys_.survey_for(*batch, renderer);
    surveys_.complete(*batch, only_colors);
    std::vector<double> depths(batch->poses.size());
    std::ranges::transform(batch->poses, depths.begin(), &Pose::depth);
    renderer.resample(*batch, depths, *shape_, sequence_.deepest().view, writer_of(batch));
    writer_.add_batch(*batch, 0, steps, renderer.timer().take());
  }

  // Runs one thread's work, and waits until its frames are written. A failure fails the whole run.
  void run_part(DeviceRenderer& renderer, const std::function<void()>& work) {
    try {
      work();
      renderer.timer().add(Stage::Download, renderer.readback().finish());
    } catch (...) {
      monitor_.fail(std::current_exception());
      renderer.readback().abandon();
    }
  }

  RowWriter writer_of(const std::shared_ptr<const FrameBatch>& batch) {
    monitor_.throw_if_failed();
    return [this, batch](std::uint64_t first_row, const Rows& rows) {
      try {
        monitor_.add_written(writer_.write(*batch, first_row, rows));
      } catch (...) {
        monitor_.fail(std::current_exception());
      }
    };
  }

  void add_points(PointsByDepth& work, const Pose& pose, std::size_t frames) const {
    const StationPlace place = sequence_.place_of(pose);
    work[place.station_at(static_cast<int>(std::lround(place.distance)))] +=
        static_cast<double>(frames * sequence_.size().area() * sequence_.deepest().scene.look.typical_samples());
  }

  // Computing a pose takes microseconds, so a long sequence is sampled at a stride.
  [[nodiscard]] PointsByDepth points_of_all_frames() const {
    PointsByDepth work;
    const std::size_t stride = divide_up(frames_.size(), 10'000);
    for (std::size_t i = 0; i < frames_.size(); i += stride)
      add_points(work, sequence_.path().pose(frames_[i]), stride);
    return work;
  }

  SequenceReport take_report(DeviceRenderer* resampler) {
    SequenceReport report = writer_.take_report();
    Report& whole = report.whole;
    whole.warnings = surveys_.warnings();
    std::vector<std::string> memory_warnings;
    const auto add = [&](const Report& part) {
      whole.stages += part.stages;
      whole.launches += part.launches;
      if (part.reference.steps > 0) whole.reference = part.reference;
      whole.pixel_time = std::max(whole.pixel_time, part.pixel_time);
      if (memory_warnings.empty()) memory_warnings = part.warnings;
    };
    for (std::size_t device = 0; device < renderers_.size(); ++device) {
      const Report part = renderers_[device]->take_report();
      if (device == 0) whole.plan = part.plan;
      report.devices[device].name = part.device;
      whole.device += (device == 0 ? "" : " + ") + part.device;
      whole.programs_compiled += part.programs_compiled;
      add(part);
    }
    if (resampler != nullptr) add(resampler->take_report());
    whole.size = sequence_.size();
    whole.warnings.insert(whole.warnings.end(), memory_warnings.begin(), memory_warnings.end());
    return report;
  }

  std::span<DeviceRenderer* const> renderers_;
  const Sequence& sequence_;
  std::shared_ptr<const StripShape> shape_ = renderers_.front()->plan().workload.strip;
  std::unique_ptr<StripCache> disk_cache_;
  SequenceMonitor monitor_;
  SurveyCache surveys_;
  std::vector<std::uint32_t> frames_;
  FrameQueue queue_;
  FrameWriter writer_;
  std::optional<StripProducer> strips_;
};

}  // namespace

void check_sequence(const Sequence& sequence, const Execution& execution, std::span<FrameOutput* const> outputs) {
  check_execution(sequence.deepest(), execution, channels_of(outputs));
  const Size size = sequence.size();
  if (size.area() > most_frame_pixels) {
    throw InputError("--size {}x{}: a frame has at most {} pixels, as 16384x16384; lower it", size.width, size.height,
                     most_frame_pixels);
  }
  if (!sequence.reuses()) return;
  strip_shape_of(sequence);  // This call refuses strips of too many points.
  if (channels_of(outputs)[Channel::Count]) {
    throw InputError("--reuse on: frames that are resampled from strips have colors and no counts; use --reuse off");
  }
  if (execution.order == Order::Given) {
    throw InputError("--order {}: it orders a frame's pixels, and strips have other points; use --reuse off",
                     shown(execution.order_file));
  }
}

SequenceReport render_sequence(std::span<DeviceRenderer* const> renderers, const Sequence& sequence,
                               const Execution& execution, const FrameSelection& selection,
                               std::span<FrameOutput* const> outputs, const Progress& progress) {
  check_sequence(sequence, execution, outputs);
  const std::uint32_t most_frames_at_once =
      sequence.reuses() ? usual_resampled_batch : selection.batch.value_or(usual_batch);
  Workload workload{.channels = with_kept_samples(channels_of(outputs), execution),
                    .is_sequence = true,
                    .frames = std::clamp<std::uint32_t>(selection.missing.size(), 1, most_frames_at_once),
                    .yuv_bits = common_yuv_bits(outputs)};
  std::optional<DeviceRenderer> resampler;
  if (sequence.reuses()) {
    resampler.emplace(renderers.front()->device(), renderers.front()->references());
    resampler->begin(sequence.deepest(), {.band_pixels = execution.band_pixels}, workload);
    workload.strip = strip_shape_of(sequence);
  }
  for (DeviceRenderer* renderer : renderers) renderer->begin(sequence.deepest(), execution, workload);
  return SequenceRun(renderers, sequence, selection, outputs, progress).run(resampler ? &*resampler : nullptr);
}

}  // namespace escapade
