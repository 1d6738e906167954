// The one queue of frames, from which devices take runs that can be drawn together.
#pragma once

#include <mutex>
#include <span>

#include "sequence/sequence.hpp"

namespace escapade {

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
