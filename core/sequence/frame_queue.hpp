// The one queue of frames, from which devices take runs that can be drawn together.
#pragma once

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

  // Neighboring frames cost about the same, so a round-robin split needs no estimate.
  [[nodiscard]] bool owns(std::uint64_t frame) const { return frame % count == index; }
};

// A selection says which frames to render, and how. Nothing in it changes a pixel.
struct FrameSelection {
  FrameRange range;
  Shard shard;                         // Shards divide the range, whichever frames are missing.
  std::vector<std::uint32_t> missing;  // Only these frames are rendered. They ascend.
  std::vector<std::uint32_t> damaged;  // Only this shard has found these to be missing, so it must render them.
  std::optional<std::uint32_t> batch;  // A launch has at most so many frames.
  std::filesystem::path strips;        // This folder keeps the strips, unless it is empty.
  bool reports_frames = false;
};

// Gives the selection's missing frames that fall to its shard. `effort` tells the steps that a pixel takes at a whole
// depth, and is asked only when strips are reused.
std::vector<std::uint32_t> frames_of_shard(const Sequence& sequence, const FrameSelection& selection,
                                           const std::function<double(int)>& effort);

struct FrameBatch : Batch {
  std::size_t rank = 0;  // So many frames of the queue come before its first.
  int depth = 0;         // This whole depth covers all its frames. With reuse it is that of the outermost strip.
  std::vector<Pose> poses;
};

class FrameQueue {
 public:
  // `takers` is how many threads call `take`.
  FrameQueue(const Sequence& sequence, std::span<const std::uint32_t> frames, std::size_t takers)
      : sequence_(sequence), frames_(frames), takers_(takers) {}

  // Gives null when the queue is empty.
  std::shared_ptr<FrameBatch> take(std::uint32_t longest_batch);

 private:
  const Sequence& sequence_;
  std::span<const std::uint32_t> frames_;
  std::size_t takers_;
  std::mutex mutex_;
  std::size_t taken_ = 0;
};

}  // namespace escapade
