// Hands frames from any device to the outlets, and keeps the account of them.
#pragma once

#include <condition_variable>

#include "sequence/forecast.hpp"
#include "sequence/frame_queue.hpp"
#include "sequence/run.hpp"

namespace escapade {

// Threads may share it.
class FrameWriter {
 public:
  FrameWriter(const Sequence& sequence, std::span<FrameOutput* const> outputs, bool reports_frames,
              const SequenceProgress& progress);

  // Before the first of so many frames, with the report that is to be added to.
  void begin(std::size_t frames, SequenceReport blank);
  // Once all threads have ended, forgets their failure. Returns those of the frames that are yet to be written, by
  // which batches are ranked from then on.
  std::vector<std::uint32_t> resume(std::vector<std::uint32_t> frames);

  // Of a pixel; 0 when no outlet wants it.
  [[nodiscard]] std::size_t color_bytes() const { return color_bytes_; }
  [[nodiscard]] std::size_t count_bytes() const { return count_bytes_; }

  // Waits, where an outlet wants its frames in order, until the batches before have been written.
  void write(const Batch& batch, const std::uint8_t* colors, const std::int64_t* counts,
             std::vector<FrameReport> reports);
  // These two throw the failure of any thread, so that all stop soon.
  void tell_of_reference(double share);
  void tell_of_work(int depth, double points, Seconds took);
  // Only a run that someone watches, and that is long, is worth a forecast.
  [[nodiscard]] bool wants_forecast();
  void plan_forecast(PointsByDepth work, EffortByDepth effort);
  // Adds to the report under the lock.
  void account(const std::function<void(SequenceReport&)>& add);
  SequenceReport take_report();

  // Ends all waiting. The first failure is the one that counts, since the others follow from it. Only a shortage of
  // device memory gives way, so that a retry hides no other.
  void fail(std::exception_ptr failure);
  void throw_if_failed();

 private:
  void tell_of_status();

  const Sequence& sequence_;
  std::span<FrameOutput* const> outputs_;
  std::size_t frames_ = 0;
  bool reports_frames_;
  const SequenceProgress& progress_;
  std::size_t color_bytes_ = 0;
  std::size_t count_bytes_ = 0;
  std::mutex mutex_;
  std::condition_variable turn_passed_;
  std::size_t next_rank_ = 0;
  // By frame number. A prepared frame has reached the outlets that take any order, and a written one all of them.
  enum class Step : std::uint8_t { Due, Prepared, Written };
  std::vector<Step> steps_;
  std::exception_ptr failure_;
  SequenceReport report_;
  Forecast forecast_;
  Stopwatch running_;
  Stopwatch since_status_;
};

// Runs `work`, and makes its failure that of the whole sequence. Returns whether it went well.
template <class Work>
bool reporting_failure(FrameWriter& dispatch, const Work& work) {
  try {
    work();
    return true;
  } catch (...) {
    dispatch.fail(std::current_exception());
    return false;
  }
}

}  // namespace escapade
