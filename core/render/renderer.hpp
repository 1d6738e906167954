// Declares the render loop of one device. Pictures, recoloring, surveys, comparisons and sequences all go through it.
#pragma once

#include "image/record_file.hpp"
#include "render/readback.hpp"
#include "render/record_cache.hpp"
#include "render/stages/stages.hpp"

namespace escapade {

class RecordSource {
 public:
  virtual ~RecordSource() = default;

  // The records are in reading order, and last until the next call. A band's samples come one after another, from 0.
  virtual Records records(const Band& band, std::uint32_t sample, const Progress& progress) = 0;
  // Only a source that iterates can give any samples that are asked for.
  virtual Records listed(const Band& /*band*/, const SampleList& /*list*/, const Progress& /*progress*/) {
    throw std::logic_error("these records have no further samples");
  }
};

// Computes the records of one batch. It is cheap to make, and all its arguments must outlive it.
class Iteration final : public RecordSource {
 public:
  // `progress` is told of the reference orbit and of probes.
  Iteration(Workspace& work, ReferenceCache& references, const Batch& batch, const Progress& progress)
      : work_(work), references_(references), batch_(batch), progress_(progress) {}

  Records records(const Band& band, std::uint32_t sample, const Progress& progress) override;
  Records listed(const Band& band, const SampleList& list, const Progress& progress) override;
  // Gives the records of so many points of the plan's strip, which is laid over the batch's first frame.
  Records strip(std::uint32_t first, std::uint32_t count, const Progress& progress);
  // Gives the batch's first frame under another grid of the same center and units.
  [[nodiscard]] FrameParams frame_on(const View& grid, std::uint64_t limit) const {
    return {{grid, batch_.frames.front().offset}, limit};
  }
  // Gives the records of a small grid of the renderer's own.
  Records probe(const Band& band);
  // These two tell more of the latest records. The second needs an instrumented plan, and puts the meter's "ISSUED"
  // or "COST" in place of counts.
  std::vector<StepCounts> steps() { return count_steps(work_, points_); }
  Records metered(std::string_view name) { return unpermute(work_, measure(work_, points_, only_counts, name)); }

  // Estimates, from the scene and never by timing, how many steps a lone orbit takes in a second.
  std::uint64_t long_probe_steps();
  // No pixel can be iterated further than this.
  std::uint64_t greatest_limit();
  [[nodiscard]] Method method() const { return batch_.method; }
  [[nodiscard]] const Plan& plan() const { return work_.plan; }
  Device& device() { return work_.device; }

 private:
  Workspace& prepared();
  Records iterated(Points points, const Channels& channels, const Progress& progress);

  Workspace& work_;
  ReferenceCache& references_;
  const Batch& batch_;
  const Progress& progress_;
  Points points_;
};

// Reads the records that an EXR has kept. It must have the job's samples, and its statistics if the job has any.
class StoredRecords final : public RecordSource {
 public:
  StoredRecords(Workspace& work, const RecordFile& file) : work_(work), file_(file) {}

  Records records(const Band& band, std::uint32_t sample, const Progress& progress) override;

 private:
  Workspace& work_;
  const RecordFile& file_;
  HostArray<std::int64_t> counts_;
  HostArray<RecordDetail> details_;
  HostArray<std::uint32_t> escape_angles_;
  HostArray<float> statistics_;
  std::vector<RecordSpans> samples_;
};

// A renderer keeps kernels, buffers and the reference from run to run, and makes anew only what a run changes.
class DeviceRenderer {
 public:
  DeviceRenderer(Device& device, ReferenceCache& references)
      : work_{device},
        device_beside_(device.beside()),
        work_beside_{device_beside_},
        references_(references),
        readback_(device) {}

  // Starts a run. The job must outlive it, and have a precision that the device has.
  void begin(const Job& job, const Execution& execution, const Workload& workload);
  // Goes on with another job, whose scene differs in continuous settings alone. What the two share is kept.
  void change_job(std::shared_ptr<const Job> next);

  // Both return while the last rows are still being written. The first returns the steps of each frame.
  std::vector<StepCounts> render(const Batch& batch, RecordSource& source, const RowWriter& write,
                                 const Progress& progress);
  // Each frame is so many doublings wider than the base, and the workspace holds the strips that it shows.
  void resample(const Batch& batch, std::span<const double> depths, const StripShape& shape, const View& base,
                const RowWriter& write);

  // Calls `work` until it gets through, with bands a quarter as large each time that device memory runs short. When
  // they can shrink no further, the failure is passed on.
  void within_memory(const std::function<void()>& work);

  Iteration iteration(const Batch& batch, const Progress& progress) { return {work_, references_, batch, progress}; }
  // Calls `work`, and meanwhile `probe` on another thread and queue, with an iteration of the batch that has bands of
  // up to `probes` points. Its time counts as the survey's.
  void probe_during(const std::function<void()>& work, const Batch& batch, std::uint64_t probes,
                    const Progress& progress, const std::function<void(Iteration&)>& probe);
  // Calls `work` on so many threads, each with a renderer of this run that has its own queue and buffers. Their times
  // count as this one's. They do not shrink their bands, since fewer queues cure a lack of memory better.
  void on_queues(unsigned count, const std::function<void(DeviceRenderer&)>& work);
  // Tells of the run so far, but for its steps and its limit. The times of its stages start afresh.
  Report take_report();

  [[nodiscard]] const Job& job() const { return *work_.job; }
  [[nodiscard]] const Plan& plan() const { return work_.plan; }
  Workspace& workspace() { return work_; }
  Device& device() { return work_.device; }
  StageTimer& timer() { return work_.timer; }
  ReferenceCache& references() { return references_; }
  Readback& readback() { return readback_; }
  [[nodiscard]] const RecordCache& record_cache() const { return record_cache_; }

 private:
  Records records_from(RecordSource& source, const Band& band, std::uint32_t sample, const Progress& progress);
  std::vector<StepCounts> for_each_band(const Batch& batch, const RowWriter& write,
                                        const std::function<void(const Band&, Film&)>& draw);

  void add_figures_of(Workspace& other);
  [[nodiscard]] bool holds_reference_of(const Job& job) const;

  Workspace work_;
  Device device_beside_;
  Workspace work_beside_;
  ReferenceCache& references_;
  Readback readback_;
  RecordCache record_cache_;
  Execution execution_;
  std::shared_ptr<const Job> changed_job_;
  bool has_shrunk_ = false;
  unsigned compiled_before_ = 0;
};

}  // namespace escapade
