#include "sequence/frame_queue.hpp"

#include <algorithm>
#include <cmath>
#include <map>

#include "base/parallel.hpp"
#include "render/stages/program.hpp"
#include "render/strip_shape.hpp"

namespace escapade {
namespace {

// Resampling, encoding and writing a pixel take about as long as this many direct steps.
constexpr double steps_a_resampled_pixel = 3000;

// Neighboring frames share strips, so a shard is one run of frames, cut where the running cost reaches its share.
FrameRange run_of_shard(const Sequence& sequence, FrameRange range, Shard shard,
                        const std::function<double(int)>& effort) {
  const Size size = sequence.size();
  const unsigned samples = sequence.deepest().scene.look.typical_samples();
  const double points_a_pixel = StripShape(size, samples).points() / static_cast<double>(size.area());
  std::map<int, double> efforts;
  std::vector<double> midpoints;  // A midpoint is the running cost halfway through a frame.
  double total = 0;
  double depth_before = sequence.path().pose(range.first).depth;
  for (std::uint32_t frame = range.first; frame < range.end; ++frame) {
    const double depth = sequence.path().pose(frame).depth;
    const int station = std::max(0, static_cast<int>(std::ceil(depth)) - STRIPS_IN_VIEW);
    if (!efforts.contains(station)) efforts[station] = effort(station);
    const double strips = std::min<double>(std::abs(depth - std::exchange(depth_before, depth)), STRIPS_IN_VIEW);
    const double points = sequence.is_resampled(frame) ? strips * points_a_pixel : samples;
    const double cost = steps_a_resampled_pixel + points * efforts[station];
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

bool may_join(const FrameBatch& batch, const Shot& shot) {
  if (batch.outermost_strip || shot.outermost_strip) return batch.outermost_strip == shot.outermost_strip;
  const Job& job = *batch.frames.front().job;
  return shot.method == batch.method && share_programs(job, *shot.frame.job) &&
         (shot.method == Method::Direct || (shot.bound == batch.bound && share_tables(job, *shot.frame.job)));
}

}  // namespace

std::vector<std::uint32_t> frames_of_shard(const Sequence& sequence, const FrameSelection& selection,
                                           const std::function<double(int)>& effort) {
  const Shard shard = selection.shard;
  const bool in_runs = sequence.reuses() && shard.count > 1 && shard.run == 1 && !selection.missing.empty();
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
  const std::size_t ready = shots_.size();
  shots_.resize(std::max(ready, wanted));
  parallel_for(shots_.size() - ready,
               [&](std::size_t i) { shots_[ready + i] = sequence_.shot_at(frames_[taken_ + ready + i]); });

  auto batch =
      std::make_shared<FrameBatch>(FrameBatch{{shots_[0].method, shots_[0].bound}, taken_, shots_[0].outermost_strip});
  do {
    batch->poses.push_back(std::move(shots_.front().pose));
    batch->frames.push_back(std::move(shots_.front().frame));
    batch->methods.push_back(shots_.front().method);
    shots_.pop_front();
    ++taken_;
  } while (batch->frames.size() < wanted && may_join(*batch, shots_.front()));
  return batch;
}

}  // namespace escapade
