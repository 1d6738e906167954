#include "sequence/shards.hpp"

#include <algorithm>
#include <cmath>
#include <map>

#include "render/strip_shape.hpp"

namespace escapade {
namespace {

// Resampling, encoding and writing a pixel take about as long as this many direct steps.
constexpr double steps_a_resampled_pixel = 3000;

// Neighbors share their strips, so a shard is one run of frames, cut where the running cost reaches its share.
FrameRange run_of_shard(const Sequence& sequence, FrameRange range, Shard shard,
                        const std::function<double(int)>& effort) {
  const Size size = sequence.deepest.view.size;
  const double points_a_pixel =
      StripShape(size, sequence.scene.look.samples).points() / static_cast<double>(size.area());
  std::map<int, double> efforts;
  const auto each_frame = [&](const auto& visit) {
    double cost = 0;
    double depth_before = sequence.path.pose(range.first).depth;
    for (std::uint32_t frame = range.first; frame < range.end; ++frame) {
      const double depth = sequence.path.pose(frame).depth;
      const int keyframe = std::max(0, static_cast<int>(std::ceil(depth)) - STRIPS_IN_VIEW);
      if (!efforts.contains(keyframe)) efforts[keyframe] = effort(keyframe);
      const double strips = std::min<double>(std::abs(depth - std::exchange(depth_before, depth)), STRIPS_IN_VIEW);
      const double own = steps_a_resampled_pixel + strips * points_a_pixel * efforts[keyframe];
      visit(cost + own / 2);
      cost += own;
    }
    return cost;
  };
  const double total = each_frame([](double) {});
  FrameRange run{range.first, range.first};
  each_frame([&](double cost) {
    const auto owner = static_cast<std::uint32_t>(cost / total * shard.count);
    run.first += owner < shard.index ? 1 : 0;
    run.end += owner <= shard.index ? 1 : 0;
  });
  return run;
}

}  // namespace

std::vector<std::uint32_t> frames_of_shard(const Sequence& sequence, const FrameSelection& selection,
                                           const std::function<double(int)>& effort) {
  const Shard shard = selection.shard;
  const bool in_runs = sequence.reuse && shard.count > 1 && !selection.missing.empty();
  const FrameRange run = in_runs ? run_of_shard(sequence, selection.range, shard, effort) : selection.range;
  std::vector<std::uint32_t> frames;
  // Neighbors cost about the same, so dealing them out in turn needs no estimate.
  std::ranges::copy_if(selection.missing, std::back_inserter(frames), [&](std::uint32_t frame) {
    if (std::ranges::binary_search(selection.damaged, frame)) return true;
    return frame >= run.first && frame < run.end && (in_runs || frame % shard.count == shard.index);
  });
  return frames;
}

}  // namespace escapade
