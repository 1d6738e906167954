#include "sequence/monitor.hpp"

#include <utility>

namespace escapade {

void SequenceMonitor::begin(std::uint64_t frames, std::uint64_t pixels_a_frame) {
  frames_ = frames;
  pixels_ = frames * pixels_a_frame;
}

Progress SequenceMonitor::progress_of(PointsByDepth work, std::size_t devices) {
  return progress_.observed_by(
      [this, work = std::move(work), devices, share = 0.0, since = Stopwatch()](const Status& status) mutable {
        const std::lock_guard lock(mutex_);
        throw_if_failed();
        if (status.stage == "reference") return progress_.report(status);
        const Seconds took = std::exchange(since, {}).elapsed();
        // What comes before the first pass, such as compiling, says nothing of the pace.
        if (status.share == 0) return;
        const double gained = std::max(0.0, status.share - share);
        share += gained;
        for (const auto& [depth, points] : work)
          forecast_.add_work(depth, gained * points, took / (work.size() * devices));
        report();
      });
}

void SequenceMonitor::add_loaded(int depth, double points) {
  const std::lock_guard lock(mutex_);
  forecast_.add_work(depth, points, {});
}

void SequenceMonitor::add_written(std::size_t frames) {
  const std::lock_guard lock(mutex_);
  written_ += frames;
  forecast_.add_frames(frames, running_.elapsed());
  report();
}

void SequenceMonitor::report() {
  if (frames_ == 0 || (since_report_.elapsed() < Milliseconds(50) && written_ < frames_)) return;
  since_report_ = {};
  const double share = static_cast<double>(written_) / static_cast<double>(frames_);
  progress_.report({"frames", share, written_, frames_, forecast_.time_left(frames_ - written_)});
}

void SequenceMonitor::forecast(const std::function<PointsByDepth()>& all_work,
                               const std::function<double(int)>& effort) {
  constexpr std::uint64_t many_pixels = 1U << 25;
  std::unique_lock lock(mutex_);
  const bool is_long = pixels_ > many_pixels || running_.elapsed() > Seconds(0.5);
  if (!progress_.is_observed() || !is_long || forecast_.has_plan()) return;
  lock.unlock();
  PointsByDepth work = all_work();
  EffortByDepth efforts = sample_effort(work, effort);
  lock.lock();
  forecast_.plan(std::move(work), std::move(efforts));
}

void SequenceMonitor::fail(std::exception_ptr failure) {
  const std::lock_guard lock(mutex_);
  if (!failure_) failure_ = std::move(failure);
}

void SequenceMonitor::throw_if_failed() {
  const std::lock_guard lock(mutex_);
  if (failure_) std::rethrow_exception(failure_);
}

}  // namespace escapade
