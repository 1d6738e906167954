// Reports a sequence's progress and the time left, and stops all its threads when one fails.
#pragma once

#include <map>
#include <mutex>

#include "base/progress.hpp"

namespace escapade {

// This map counts the points to iterate at each station. A zoom's stations are its whole depths.
using PointsByDepth = std::map<int, double>;
// This map holds the effort, which is the mean number of steps a point, at some stations.
using EffortByDepth = std::map<int, double>;

// Samples the effort at up to a dozen depths of the work, most densely where it changes most.
EffortByDepth sample_effort(const PointsByDepth& work, const std::function<double(int)>& effort);

// A forecast estimates the time left. Frames may differ in cost by thousands of times, so it assumes that iteration
// keeps its recent rate in steps, and that all other work keeps its recent rate in frames.
class Forecast {
 public:
  void plan(PointsByDepth work, EffortByDepth effort);
  [[nodiscard]] bool has_plan() const { return !effort_.empty(); }

  // `took` is wall time, divided by the number of devices that work at once. It is 0 for points that were loaded.
  void add_work(int depth, double points, Seconds took);
  // `elapsed` counts from any fixed moment.
  void add_frames(std::uint64_t frames, Seconds elapsed);

  // The result is empty until there is a plan and a measured rate.
  [[nodiscard]] std::optional<Seconds> time_left(std::uint64_t frames_left) const;

 private:
  [[nodiscard]] double effort_at(int depth) const;

  PointsByDepth planned_, done_;
  EffortByDepth effort_;
  PointsByDepth recent_points_;
  Seconds recent_iterating_{};
  double recent_frames_ = 0;
  Seconds recent_other_time_{};
  // This moment is the last write of frames, plus the time spent iterating since. It starts empty, because the work
  // before the first frames, such as compiling, does not recur.
  std::optional<Seconds> accounted_until_;
};

// Several threads may use one monitor.
class SequenceMonitor {
 public:
  explicit SequenceMonitor(const Progress& progress) : progress_(progress) {}

  void begin(std::uint64_t frames, std::uint64_t pixels_a_frame);
  // Returns the Progress for iterating these points while `devices` devices work at once. Reporting to it rethrows the
  // failure of any thread.
  Progress progress_of(PointsByDepth work = {}, std::size_t devices = 1);
  void add_loaded(int depth, double points);
  void add_written(std::size_t frames);
  // Makes the forecast once, and only for a long run whose progress is observed.
  void forecast(const std::function<PointsByDepth()>& all_work, const std::function<double(int)>& effort);

  // Only the first failure is kept, since the others follow from it.
  void fail(std::exception_ptr failure);
  void throw_if_failed();
  // The token is stopped by the first failure, which wakes the threads that wait for each other.
  [[nodiscard]] std::stop_token stop_token() const { return stop_.get_token(); }

 private:
  void report();

  const Progress& progress_;
  std::recursive_mutex mutex_;
  std::uint64_t frames_ = 0;
  std::uint64_t pixels_ = 0;
  std::uint64_t written_ = 0;
  std::exception_ptr failure_;
  std::stop_source stop_;
  bool has_begun_forecast_ = false;
  Forecast forecast_;
  Stopwatch running_;
  Stopwatch since_report_;
};

}  // namespace escapade
