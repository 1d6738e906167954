#include "sequence/frame_queue.hpp"

#include <algorithm>
#include <cmath>
#include <map>

#include "render/strip_shape.hpp"

namespace escapade {
namespace {

// Resampling, encoding and writing a pixel take about as long as this many direct steps.
constexpr double steps_a_resampled_pixel = 3000;

// Neighboring frames share strips, so a shard is one run of frames, cut where the running cost reaches its share.
FrameRange run_of_shard(const Sequence& sequence, FrameRange range, Shard shard,
                        const std::function<double(int)>& effort) {
  const Size size = sequence.deepest.view.size;
  const double points_a_pixel =
      StripShape(size, sequence.scene.look.typical_samples()).points() / static_cast<double>(size.area());
  std::map<int, double> efforts;
  std::vector<double> midpoints;  // A midpoint is the running cost halfway through a frame.
  double total = 0;
  double depth_before = sequence.path.pose(range.first).depth;
  for (std::uint32_t frame = range.first; frame < range.end; ++frame) {
    const double depth = sequence.path.pose(frame).depth;
    const int keyframe = std::max(0, static_cast<int>(std::ceil(depth)) - STRIPS_IN_VIEW);
    if (!efforts.contains(keyframe)) efforts[keyframe] = effort(keyframe);
    const double strips = std::min<double>(std::abs(depth - std::exchange(depth_before, depth)), STRIPS_IN_VIEW);
    const double cost = steps_a_resampled_pixel + strips * points_a_pixel * efforts[keyframe];
    midpoints.push_back(total + cost / 2);
    total += cost;
  }
  FrameRange run{range.first, range.first};
  for (const double midpoint : midpoints) {
    const auto owner = static_cast<std::uint32_t>(midpoint / total * shard.count);
    run.first += owner < shard.index ? 1 : 0;
    run.end += owner <= shard.index ? 1 : 0;
  }
  return run;
}

// The frames of a batch share a BLA table, which skips a little less for each doubling that the batch spans. Small
// frames gain more from full batches than they lose by that.
int covering_depth(const Sequence& sequence, const Pose& pose) {
  const int span = sequence.reuse ? 1 : sequence.deepest.view.size.area() > (1U << 18) ? 2 : 8;
  return static_cast<int>(std::ceil(pose.depth / span)) * span;
}

}  // namespace

std::vector<std::uint32_t> frames_of_shard(const Sequence& sequence, const FrameSelection& selection,
                                           const std::function<double(int)>& effort) {
  const Shard shard = selection.shard;
  const bool in_runs = sequence.reuse && shard.count > 1 && !selection.missing.empty();
  const FrameRange run = in_runs ? run_of_shard(sequence, selection.range, shard, effort) : selection.range;
  std::vector<std::uint32_t> frames;
  std::ranges::copy_if(selection.missing, std::back_inserter(frames), [&](std::uint32_t frame) {
    if (std::ranges::binary_search(selection.damaged, frame)) return true;
    return run.contains(frame) && (in_runs || shard.owns(frame));
  });
  return frames;
}

std::shared_ptr<FrameBatch> FrameQueue::take(std::uint32_t longest_batch) {
  const std::lock_guard lock(mutex_);
  const std::size_t left = frames_.size() - taken_;
  if (left == 0) return nullptr;
  // Batches shrink towards the end, so that devices finish together.
  const std::size_t wanted =
      std::min<std::size_t>(longest_batch, consumers_ > 1 ? divide_up(left, 2 * consumers_) : left);
  auto batch = std::make_shared<FrameBatch>();
  for (batch->first_index = taken_; batch->frames.size() < wanted; ++taken_) {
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
