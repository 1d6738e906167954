#include "sequence/frame_queue.hpp"

#include <algorithm>
#include <cmath>

namespace escapade {
namespace {

// The frames of a batch share a table of skips, which serves a little worse for each doubling that it spans. Small
// frames gain more from full batches than they lose by that.
int covering_depth(const Sequence& sequence, const Shot& shot) {
  const int span = sequence.reuse ? 1 : sequence.deepest.view.size.area() > (1U << 18) ? 2 : 8;
  return static_cast<int>(std::ceil(shot.pose.depth / span)) * span;
}

}  // namespace

Batch FrameQueue::take(std::uint32_t longest_batch) {
  const std::lock_guard lock(mutex_);
  const std::size_t left = frames_.size() - taken_;
  // Batches shrink towards the end, so that devices finish together.
  const std::size_t wanted = std::min<std::size_t>(longest_batch, takers_ > 1 ? divide_up(left, 2 * takers_) : left);
  Batch batch{taken_};
  for (; batch.shots.size() < wanted; ++taken_) {
    Shot shot = sequence_.shot(frames_[taken_]);
    const int depth = covering_depth(sequence_, shot);
    if (!batch.shots.empty()) {
      const bool is_direct = !sequence_.reuse && shot.method == Method::Direct;
      const bool same_method = sequence_.reuse || shot.method == batch.shots.front().method;
      if (!same_method || (depth != batch.depth && !is_direct)) break;
    }
    batch.depth = std::max(batch.depth, depth);
    batch.shots.push_back(std::move(shot));
  }
  return batch;
}

}  // namespace escapade
