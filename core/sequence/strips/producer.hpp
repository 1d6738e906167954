// Computes or loads the strips that frames need, on every device, a little ahead of the frames.
#pragma once

#include <atomic>
#include <condition_variable>
#include <set>

#include "device/buffer.hpp"
#include "sequence/monitor.hpp"
#include "sequence/survey_cache.hpp"

namespace escapade {

struct Strip {
  int depth = 0;
  PerChannel<HostArray<std::byte>> arrays;
  PerChannel<std::span<std::byte>> records;  // These are the shaded channels, which lie in the arrays.
  bool was_loaded = false;
  std::uint32_t device = 0;
  StepCounts steps;
  StageTimes times;
  bool is_ready = false;  // The producer's mutex guards this flag.
};

// A strip's tail is the time that its last few orbits take, while most of a GPU is idle. A low limit keeps that short.
bool may_have_long_tails(const Sequence& sequence);

class StripProducer {
 public:
  // `disk_cache` may be null.
  StripProducer(const Sequence& sequence, std::span<const std::uint32_t> frames, std::size_t devices,
                SurveyCache& surveys, SequenceMonitor& monitor, const StripCache* disk_cache);

  // Each device's thread calls this function, which returns when no strip is left to make.
  void work(DeviceRenderer& renderer, std::uint32_t device);
  // Waits for each strip that comes into view as the frames advance to this whole depth, and passes it to `use`. The
  // surveys that those frames need are ready by then. Throws Stopped once the run has failed.
  void advance_to(int depth, const std::function<void(const Strip&)>& use);

 private:
  [[nodiscard]] unsigned queues_that_fit(DeviceRenderer& renderer) const;
  void work_on_queues(unsigned queues, DeviceRenderer& renderer, std::uint32_t device);
  // Returns false when no strip is left to make. A strip that fails, or is stopped, is left for a later call.
  bool make_next(DeviceRenderer& renderer, std::uint32_t device, const std::stop_token& stop);
  void make(std::size_t number, DeviceRenderer& renderer, std::uint32_t device, const std::stop_token& stop);
  std::uint64_t limit_of(int depth, DeviceRenderer& renderer);
  Strip& await_slot(std::size_t number, DeviceRenderer& renderer, const std::stop_token& stop);

  const Sequence& sequence_;
  std::atomic<std::size_t> queues_;  // So many strips are made at once, on all devices.
  SurveyCache& surveys_;
  SequenceMonitor& monitor_;
  const StripCache* disk_cache_;
  std::stop_token stop_;
  std::vector<int> depths_;  // The strips are listed in the order of their use.
  std::optional<int> depth_in_view_;
  std::mutex mutex_;
  std::condition_variable_any changed_;
  std::vector<Strip> slots_;       // The slots form a ring buffer.
  std::set<std::size_t> unbegun_;  // These strips are known by their places in the list.
  std::size_t used_ = 0;
};

}  // namespace escapade
