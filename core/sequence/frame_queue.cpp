#include "sequence/frame_queue.hpp"

#include <algorithm>
#include <cmath>

namespace escapade {
namespace {

// The frames of a batch share a BLA table, which serves a little worse for each doubling that it spans. Small
// frames gain more from full batches than they lose by that.
int covering_depth(const Sequence& sequence, const Pose& pose) {
  const int span = sequence.reuse ? 1 : sequence.deepest.view.size.area() > (1U << 18) ? 2 : 8;
  return static_cast<int>(std::ceil(pose.depth / span)) * span;
}

}  // namespace

std::shared_ptr<FrameBatch> FrameQueue::take(std::uint32_t longest_batch) {
  const std::lock_guard lock(mutex_);
  const std::size_t left = frames_.size() - taken_;
  if (left == 0) return nullptr;
  // Batches shrink towards the end, so that devices finish together.
  const std::size_t wanted = std::min<std::size_t>(longest_batch, takers_ > 1 ? divide_up(left, 2 * takers_) : left);
  auto batch = std::make_shared<FrameBatch>();
  for (batch->rank = taken_; batch->frames.size() < wanted; ++taken_) {
    Pose pose = sequence_.path.pose(frames_[taken_]);
    FrameParams frame = sequence_.frame_at(pose);
    const Method method = sequence_.method_at(pose.depth, frame.view);
    const int depth = covering_depth(sequence_, pose);
    if (!batch->frames.empty()) {
      const bool is_direct = !sequence_.reuse && method == Method::Direct;
      const bool same_method = sequence_.reuse || method == batch->method;
      if (!same_method || (depth != batch->depth && !is_direct)) break;
    }
    batch->method = method;
    batch->depth = std::max(batch->depth, depth);
    batch->poses.push_back(std::move(pose));
    batch->frames.push_back(std::move(frame));
  }
  batch->bound = sequence_.bound_at(batch->depth);
  return batch;
}

}  // namespace escapade
