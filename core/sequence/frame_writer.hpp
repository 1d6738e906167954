// Passes the frames of all devices to the outputs, and sums up their reports.
#pragma once

#include <condition_variable>

#include "render/plan.hpp"
#include "sequence/frame_queue.hpp"
#include "sequence/run.hpp"

namespace escapade {

// Several threads may use one writer.
class FrameWriter {
 public:
  // `reported_frames` is the number of frames in the run, or 0 for a report that lists none.
  FrameWriter(const Sequence& sequence, std::span<FrameOutput* const> outputs, Workload workload, std::size_t devices,
              std::size_t reported_frames, std::stop_token stop)
      : sequence_(sequence),
        outputs_(outputs),
        workload_(std::move(workload)),
        stop_(std::move(stop)),
        report_{.reuse = sequence.reuses(),
                .devices = std::vector<DeviceShare>(devices),
                .frames = std::vector<FrameReport>(reported_frames)} {}

  // Writes whole frames of the batch, and returns their number. If any output is ordered, the call waits until the
  // earlier frames have been written, and returns 0 once `stop` has been requested.
  std::size_t write(const FrameBatch& batch, std::uint64_t first_row, const Rows& rows);
  // Adds a rendered batch to the report. Its times are divided among its frames in proportion to their steps.
  void add_batch(const FrameBatch& batch, std::uint32_t device, std::span<const StepCounts> steps,
                 const StageTimes& times);
  void add_strip(std::uint32_t device, bool was_loaded);
  SequenceReport take_report() { return std::move(report_); }

 private:
  const Sequence& sequence_;
  std::span<FrameOutput* const> outputs_;
  Workload workload_;
  std::stop_token stop_;
  std::mutex mutex_;
  std::condition_variable_any advanced_;
  std::size_t next_index_ = 0;
  SequenceReport report_;  // The report lists its frames in the order of the queue.
};

}  // namespace escapade
