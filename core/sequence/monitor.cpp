#include "sequence/monitor.hpp"

#include <algorithm>
#include <cmath>
#include <utility>

namespace escapade {
namespace {

// Starting and storing an orbit takes about as long as this many steps.
constexpr double steps_a_point = 50;
// Rates are averaged over about this long, because they change with the method. The weight of older work halves each
// time that the window fills.
constexpr Seconds rate_window(4);

}  // namespace

EffortByDepth sample_effort(const PointsByDepth& work, const std::function<double(int)>& effort) {
  constexpr std::size_t most_depths = 12;
  EffortByDepth samples;
  for (const int depth : {work.begin()->first, work.rbegin()->first}) samples[depth] = effort(depth);
  while (samples.size() < most_depths) {
    // An interval's uncertainty is its width times the sum of the change across it and a share of its ends' effort.
    std::pair<double, int> least_certain{0, 0};
    for (auto near = samples.begin(), far = std::next(near); far != samples.end(); ++near, ++far) {
      const double change = std::abs(far->second - near->second) + (far->second + near->second + steps_a_point) / 4;
      least_certain =
          std::max(least_certain, {(far->first - near->first - 1) * change, (near->first + far->first) / 2});
    }
    if (least_certain.first <= 0) break;
    samples[least_certain.second] = effort(least_certain.second);
  }
  return samples;
}

void Forecast::plan(PointsByDepth work, EffortByDepth effort) {
  planned_ = std::move(work);
  effort_ = std::move(effort);
}

void Forecast::add_work(int depth, double points, Seconds took) {
  done_[depth] += points;
  if (took > Seconds(0)) recent_points_[depth] += points;
  recent_iterating_ += took;
  if (accounted_until_) *accounted_until_ += took;
  if (recent_iterating_ < rate_window) return;
  recent_iterating_ /= 2;
  for (auto& [other, recent] : recent_points_) recent /= 2;
}

void Forecast::add_frames(std::uint64_t frames, Seconds elapsed) {
  const std::optional<Seconds> before = std::exchange(accounted_until_, elapsed);
  if (!before) return;
  recent_frames_ += static_cast<double>(frames);
  recent_other_time_ += elapsed - *before;
  if (recent_other_time_ < rate_window) return;
  recent_frames_ /= 2;
  recent_other_time_ /= 2;
}

// Effort changes by factors, so it is interpolated by its logarithm.
double Forecast::effort_at(int depth) const {
  const auto far = effort_.lower_bound(std::min(depth, effort_.rbegin()->first));
  if (far->first <= depth || far == effort_.begin()) return far->second + steps_a_point;
  const auto near = std::prev(far);
  const double part = static_cast<double>(depth - near->first) / (far->first - near->first);
  return std::pow(near->second + steps_a_point, 1 - part) * std::pow(far->second + steps_a_point, part);
}

std::optional<Seconds> Forecast::time_left(std::uint64_t frames_left) const {
  if (!has_plan()) return std::nullopt;
  double steps_done = 0;
  for (const auto& [depth, points] : recent_points_) steps_done += points * effort_at(depth);
  double steps_left = 0;
  for (const auto& [depth, points] : planned_) {
    const auto done = done_.find(depth);
    steps_left += std::max(0.0, points - (done != done_.end() ? done->second : 0)) * effort_at(depth);
  }
  if (steps_done <= 0 && recent_frames_ <= 0) return std::nullopt;
  const Seconds a_step = steps_done > 0 ? recent_iterating_ / steps_done : Seconds(0);
  const Seconds a_frame = recent_frames_ > 0 ? std::max(Seconds(0), recent_other_time_) / recent_frames_ : Seconds(0);
  return a_step * steps_left + a_frame * static_cast<double>(frames_left);
}

void SequenceMonitor::begin(std::uint64_t frames, std::uint64_t pixels_a_frame) {
  frames_ = frames;
  pixels_ = frames * pixels_a_frame;
}

Progress SequenceMonitor::progress_of(PointsByDepth work, std::size_t devices) {
  return progress_.observed_by(
      [this, work = std::move(work), devices, share = 0.0, since = Stopwatch()](const Status& status) mutable {
        const std::lock_guard lock(mutex_);
        throw_if_failed();
        if (status.work == Work::ReferenceSteps) return progress_.report(status);
        if (status.work == Work::Preparation) return;
        const Seconds took = std::exchange(since, {}).elapsed();
        // The time before the first pass, such as that of compiling, says nothing about the rate.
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
  if (!progress_.is_observed() || !is_long || std::exchange(has_begun_forecast_, true)) return;
  lock.unlock();
  PointsByDepth work = all_work();
  EffortByDepth efforts = sample_effort(work, effort);
  lock.lock();
  forecast_.plan(std::move(work), std::move(efforts));
}

void SequenceMonitor::fail(std::exception_ptr failure) {
  const std::lock_guard lock(mutex_);
  if (!failure_) failure_ = std::move(failure);
  stop_.request_stop();
}

void SequenceMonitor::throw_if_failed() {
  const std::lock_guard lock(mutex_);
  if (failure_) std::rethrow_exception(failure_);
}

}  // namespace escapade
