// Tells of a sequence's progress, and stops all its threads when one fails.
#pragma once

#include <mutex>

#include "base/progress.hpp"
#include "sequence/forecast.hpp"

namespace escapade {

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

 private:
  void report();

  const Progress& progress_;
  std::recursive_mutex mutex_;
  std::uint64_t frames_ = 0;
  std::uint64_t pixels_ = 0;
  std::uint64_t written_ = 0;
  std::exception_ptr failure_;
  Forecast forecast_;
  Stopwatch running_;
  Stopwatch since_report_;
};

}  // namespace escapade
