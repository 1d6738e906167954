#include "sequence/frame_writer.hpp"

#include <algorithm>

#include "base/parallel.hpp"
#include "device/opencl_error.hpp"
#include "scene/toml.hpp"

namespace escapade {

FrameWriter::FrameWriter(const Sequence& sequence, std::span<FrameOutput* const> outputs, bool reports_frames,
                         const SequenceProgress& progress)
    : sequence_(sequence),
      outputs_(outputs),
      reports_frames_(reports_frames),
      progress_(progress),
      steps_(sequence.path.frames()) {
  for (const FrameOutput* output : outputs) {
    if (output->content() == Content::Colors) color_bytes_ = 3 * sequence.scene.look.depth / 8;
    if (output->content() == Content::Counts) count_bytes_ = sizeof(std::int64_t);
  }
}

void FrameWriter::begin(std::size_t frames, SequenceReport blank) {
  frames_ = frames;
  report_ = std::move(blank);
}

std::vector<std::uint32_t> FrameWriter::resume(std::vector<std::uint32_t> frames) {
  failure_ = nullptr;
  next_rank_ = 0;
  std::erase_if(frames, [this](std::uint32_t frame) { return steps_[frame] == Step::Written; });
  return frames;
}

void FrameWriter::write(const Batch& batch, const std::uint8_t* colors, const std::int64_t* counts,
                        std::vector<FrameReport> reports) {
  const Size size = sequence_.deepest.view.size;
  std::vector<Frame> frames(batch.shots.size());
  const auto hand_over = [&](std::size_t i, bool in_order) {
    const Stopwatch encoding;
    for (FrameOutput* output : outputs_) {
      if (!in_order) output->prepare(frames[i]);
      if (output->in_order() == in_order) output->write(frames[i]);
    }
    reports[i].encode += encoding.elapsed();
  };
  const Stopwatch encoding;
  parallel_for(frames.size(), [&](std::size_t i) {
    const std::size_t color_length = size.area() * color_bytes_;
    const std::size_t count_length = count_bytes_ > 0 ? size.area() : 0;
    frames[i] = {batch.shots[i].number,
                 {size, sequence_.scene.look.depth, to_toml(sequence_.scene_of(batch.shots[i]))},
                 {size.height, {colors + i * color_length, color_length}, {counts + i * count_length, count_length}}};
    if (std::exchange(steps_[frames[i].number], Step::Prepared) == Step::Due) hand_over(i, false);
  });
  Milliseconds encoded = encoding.elapsed();

  std::unique_lock lock(mutex_);
  if (std::ranges::any_of(outputs_, &FrameOutput::in_order)) {
    turn_passed_.wait(lock, [&] { return next_rank_ == batch.rank || failure_; });
    if (failure_) return;
    lock.unlock();
    const Stopwatch streaming;
    for (std::size_t i = 0; i < frames.size(); ++i) hand_over(i, true);
    encoded += streaming.elapsed();
    lock.lock();
    next_rank_ += frames.size();
    turn_passed_.notify_all();
  }
  report_.whole.stages[Stage::Encode] += encoded;
  report_.frames_rendered += frames.size();
  report_.batch = std::max<std::uint32_t>(report_.batch, sequence_.reuse ? 1 : frames.size());
  for (const FrameReport& frame : reports) {
    steps_[frame.frame] = Step::Written;
    ++report_.devices.at(frame.device).frames;
    report_.whole.tally += frame.tally;
    report_.whole.max_iter = std::max(report_.whole.max_iter, frame.max_iter);
    if (reports_frames_) report_.frames.push_back(frame);
  }
  forecast_.add_frames(frames.size(), running_.elapsed());
  tell_of_status();
}

void FrameWriter::tell_of_status() {
  const std::uint64_t written = report_.frames_rendered;
  if (!progress_ || (since_status_.elapsed() < Milliseconds(50) && written < frames_)) return;
  since_status_ = {};
  progress_({std::nullopt, written, frames_, forecast_.time_left(frames_ - written)});
}

void FrameWriter::tell_of_reference(double share) {
  const std::lock_guard lock(mutex_);
  if (failure_) std::rethrow_exception(failure_);
  if (progress_) progress_({share});
}

void FrameWriter::tell_of_work(int depth, double points, Seconds took) {
  const std::lock_guard lock(mutex_);
  if (failure_) std::rethrow_exception(failure_);
  forecast_.add_work(depth, points, took / report_.devices.size());
  tell_of_status();
}

bool FrameWriter::wants_forecast() {
  const std::lock_guard lock(mutex_);
  constexpr std::uint64_t many_pixels = 1U << 25;
  const bool is_long = frames_ * sequence_.deepest.view.size.area() > many_pixels || running_.elapsed() > Seconds(0.5);
  return progress_ && is_long && !forecast_.has_plan();
}

void FrameWriter::plan_forecast(PointsByDepth work, EffortByDepth effort) {
  const std::lock_guard lock(mutex_);
  forecast_.plan(std::move(work), std::move(effort));
}

void FrameWriter::account(const std::function<void(SequenceReport&)>& add) {
  const std::lock_guard lock(mutex_);
  add(report_);
}

SequenceReport FrameWriter::take_report() {
  std::ranges::sort(report_.frames, {}, &FrameReport::frame);
  return std::move(report_);
}

void FrameWriter::fail(std::exception_ptr failure) {
  const std::lock_guard lock(mutex_);
  if (!failure_ || is_out_of_memory(failure_)) failure_ = std::move(failure);
  turn_passed_.notify_all();
}

void FrameWriter::throw_if_failed() {
  const std::lock_guard lock(mutex_);
  if (failure_) std::rethrow_exception(failure_);
}

}  // namespace escapade
