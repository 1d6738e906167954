// Hands the frames of all devices to the outputs, and adds up their reports.
#pragma once

#include <condition_variable>

#include "sequence/frame_queue.hpp"
#include "sequence/run.hpp"

namespace escapade {

// Threads may share it.
class FrameWriter {
 public:
  // The report lists each of the run's `reported_frames`, which are all of them or none.
  FrameWriter(const Sequence& sequence, std::span<FrameOutput* const> outputs, std::size_t devices,
              std::size_t reported_frames, std::stop_token stop)
      : sequence_(sequence),
        outputs_(outputs),
        stop_(std::move(stop)),
        report_{.reuse = sequence.reuse,
                .devices = std::vector<DeviceShare>(devices),
                .frames = std::vector<FrameReport>(reported_frames)} {}

  // Writes whole frames of the batch, and returns how many. Where an output wants its frames in order, this waits until
  // the earlier ones have been written.
  std::size_t write(const FrameBatch& batch, std::uint64_t first_row, const Rows& rows);
  // Enters a batch that was drawn, whose times are shared among its frames by their steps.
  void enter(const FrameBatch& batch, std::uint32_t device, std::span<const StepCounts> steps, const StageTimes& times);
  void enter_strip(std::uint32_t device, bool was_loaded);
  SequenceReport take_report() { return std::move(report_); }

 private:
  const Sequence& sequence_;
  std::span<FrameOutput* const> outputs_;
  std::stop_token stop_;
  std::mutex mutex_;
  std::condition_variable_any turn_passed_;
  std::size_t next_rank_ = 0;
  SequenceReport report_;  // Its frames, if it has them, are listed by rank.
};

}  // namespace escapade
