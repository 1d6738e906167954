// Surveys at fixed zooms, from which each frame's step limit and colors are blended. Keyframe k is the deepest view,
// zoomed out by k doublings.
#pragma once

#include <future>
#include <map>
#include <mutex>

#include "render/renderer.hpp"
#include "sequence/frame_queue.hpp"
#include "sequence/strips/cache.hpp"

namespace escapade {

// A range includes its `last`.
struct KeyframeRange {
  int first = 0;
  int last = 0;
};

// Gives the keyframes that frames between these depths are blended from.
KeyframeRange keyframes_between(double least_depth, double greatest_depth);

// Blends the survey at a depth from those of its keyframes. It changes smoothly with the depth, and at 0 is that of
// keyframe 0.
Survey blend_surveys(double depth, const std::function<const Survey&(int)>& keyframe);

// Threads may share it. Each keyframe is surveyed once, by the first to need it.
class SurveyCache {
 public:
  // `folder` may be null.
  SurveyCache(const Sequence& sequence, const StripCache* folder, Progress progress);

  void survey(KeyframeRange range, DeviceRenderer& renderer);
  // These two need their keyframes surveyed. The first gives each frame its survey and its limit.
  void complete(FrameBatch& batch) const;
  [[nodiscard]] std::uint64_t greatest_limit(int least_depth, int greatest_depth) const;

  // Estimates the work of a pixel there, in direct steps.
  double effort(int keyframe, DeviceRenderer& renderer);
  // The key says all that the orbits of the sequence depend on, but for their limits.
  [[nodiscard]] const std::string& cache_key() const { return cache_key_; }
  [[nodiscard]] std::vector<std::string> warnings() const;

 private:
  // Loads the numbers from the folder, or else computes and stores them.
  std::vector<double> kept(const std::string& name, const std::function<std::vector<double>()>& compute) const;
  Survey take(int keyframe, DeviceRenderer& renderer);
  [[nodiscard]] const Survey& known(int keyframe) const;

  const Sequence& sequence_;
  const StripCache* folder_;
  Progress progress_;
  std::string cache_key_;
  mutable std::mutex mutex_;
  std::map<int, std::shared_future<Survey>> surveys_;
  std::vector<std::string> warnings_;
};

}  // namespace escapade
