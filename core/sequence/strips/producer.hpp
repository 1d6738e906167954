// Computes or loads the strips that frames need, on every device, a little ahead of the frames.
#pragma once

#include <condition_variable>

#include "device/host_array.hpp"
#include "sequence/shoot.hpp"

namespace escapade {

struct Strip {
  int depth = 0;
  HostArray<std::int64_t> counts;
  HostArray<RecordDetail> details;
  bool was_loaded = false;
  std::uint32_t device = 0;
  StepCounts tally;
  StageTimes times;
};

// The strips that come into view with a frame at this whole depth, after one at `before`.
std::vector<int> strips_entering(std::optional<int> before, int depth);

class StripProducer {
 public:
  // `depths` are those of the strips, in the order in which they will be used. `folder` may be null.
  StripProducer(const Shoot& shoot, const StripCache* folder, std::vector<int> depths);

  // Each device's thread calls this. It returns when no strip is left to make.
  void work(Studio& studio, std::uint32_t device);
  // Waits for the next strip. Its stations have been surveyed by then. Returns false after `stop`.
  bool use_next(const std::function<void(const Strip&)>& use);
  void stop();

 private:
  struct Slot {
    Strip strip;
    bool is_ready = false;
  };

  void make(Strip& strip, Studio& studio);
  [[nodiscard]] PointsByDepth points_of_strips() const;

  const Shoot& shoot_;
  const StripCache* folder_;
  std::vector<int> depths_;
  std::mutex mutex_;
  std::condition_variable changed_;
  std::vector<Slot> slots_;
  std::size_t begun_ = 0;
  std::size_t used_ = 0;
  bool stopped_ = false;
};

}  // namespace escapade
