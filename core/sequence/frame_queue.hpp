// Selects the frames that a shard renders, and queues them in batches for the devices.
#pragma once

#include <deque>
#include <filesystem>
#include <mutex>
#include <span>

#include "sequence/sequence.hpp"

namespace escapade {

// A range does not include its `end`.
struct FrameRange {
  std::uint32_t first = 0;
  std::uint32_t end = 0;

  [[nodiscard]] std::uint32_t size() const { return end - first; }
  [[nodiscard]] bool contains(std::uint64_t frame) const { return frame >= first && frame < end; }
};

struct Shard {
  std::uint32_t index = 0;
  std::uint32_t count = 1;
  std::uint32_t run = 1;  // So many frames in a row go to one shard.

  // Neighboring frames cost about the same, so a round-robin split needs no estimate.
  [[nodiscard]] bool owns(std::uint64_t frame) const { return frame / run % count == index; }
};

// A selection says which frames to render, and how. No member of it changes a pixel.
struct FrameSelection {
  FrameRange range;
  Shard shard;                         // Shards divide the range, whichever frames are missing.
  std::vector<std::uint32_t> missing;  // Only these frames are rendered. The numbers ascend.
  std::vector<std::uint32_t> damaged;  // Only this shard has found these damaged frames, so it must render them.
  std::optional<std::uint32_t> batch;  // A launch has at most this many frames.
  std::filesystem::path strips;        // Strips are cached in this folder, unless the path is empty.
  bool reports_frames = false;
  bool is_shard = false;  // A shard, even the only one, leaves the joining of segments to a later run.
};

// Returns the missing frames that belong to the selection's shard. Shards get about equal costs, and each finds the
// same split by itself. `effort` gives the steps a pixel at a whole depth, and is called only with reuse.
std::vector<std::uint32_t> frames_of_shard(const Sequence& sequence, const FrameSelection& selection,
                                           const std::function<double(int)>& effort);

struct FrameBatch : Batch {
  std::size_t first_index = 0;         // The batch's first frame has this index in the queue.
  std::optional<int> outermost_strip;  // The frames are resampled if they have one.
  std::vector<Pose> poses;
  std::vector<Method> methods;  // These differ only among resampled frames.
};

class FrameQueue {
 public:
  // `consumers` is the number of threads that call `take`.
  FrameQueue(const Sequence& sequence, std::span<const std::uint32_t> frames, std::size_t consumers)
      : sequence_(sequence), frames_(frames), consumers_(consumers) {}

  // Returns the next frames that can be rendered together, or null when the queue is empty.
  std::shared_ptr<FrameBatch> take(std::uint32_t longest_batch);

 private:
  const Sequence& sequence_;
  std::span<const std::uint32_t> frames_;
  std::size_t consumers_;
  std::mutex mutex_;
  std::size_t taken_ = 0;
  std::deque<Shot> shots_;  // These are the next frames.
};

}  // namespace escapade
