// Tells of a sequence's progress, and stops all its threads when one fails.
#pragma once

#include <map>
#include <mutex>

#include "base/progress.hpp"

namespace escapade {

// Numbers of points to iterate, by the whole depth whose survey stands for them.
using PointsByDepth = std::map<int, double>;
// The steps that a point takes, at some depths.
using EffortByDepth = std::map<int, double>;

// Measures the effort at a dozen depths of the work, most closely where it changes most.
EffortByDepth sample_effort(const PointsByDepth& work, const std::function<double(int)>& effort);

// Iterating is taken to go on at its recent pace in steps, and all else at its recent pace in frames.
class Forecast {
 public:
  void plan(PointsByDepth work, EffortByDepth effort);
  [[nodiscard]] bool has_plan() const { return !effort_.empty(); }

  // `took` is wall time, divided among the devices that work at once. Points that took none were not iterated.
  void add_work(int depth, double points, Seconds took);
  // `elapsed` counts from any fixed moment.
  void add_frames(std::uint64_t frames, Seconds elapsed);

  // Gives nothing until there is a plan and a pace.
  [[nodiscard]] std::optional<Seconds> time_left(std::uint64_t frames_left) const;

 private:
  [[nodiscard]] double effort_at(int depth) const;

  PointsByDepth planned_, done_;
  EffortByDepth effort_;
  PointsByDepth recent_points_;
  Seconds recent_iterating_{};
  double recent_frames_ = 0;
  Seconds recent_other_time_{};
  // When frames were last written, plus the time spent iterating since. What comes before the first frames, such as
  // compiling, does not come again.
  std::optional<Seconds> accounted_until_;
};

// Threads may share it.
class SequenceMonitor {
 public:
  explicit SequenceMonitor(const Progress& progress) : progress_(progress) {}

  void begin(std::uint64_t frames, std::uint64_t pixels_a_frame);
  // Gives the progress of iterating these points, which throws the failure of any thread. So many `devices` work at
  // once.
  Progress progress_of(PointsByDepth work = {}, std::size_t devices = 1);
  void add_loaded(int depth, double points);
  void add_written(std::size_t frames);
  // Makes the forecast, once. Only a run that someone watches, and that is long, is worth one.
  void forecast(const std::function<PointsByDepth()>& all_work, const std::function<double(int)>& effort);

  // The first failure is the one that counts, since the others follow from it.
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
  Forecast forecast_;
  Stopwatch running_;
  Stopwatch since_report_;
};

}  // namespace escapade
