// Keeps surveys at fixed zooms, from which each frame's step limit and colors are blended.
#pragma once

#include <future>
#include <map>
#include <mutex>

#include "render/renderer.hpp"
#include "sequence/frame_queue.hpp"
#include "sequence/strips/cache.hpp"

namespace escapade {

// Keyframe k is the deepest view, zoomed out by k doublings. A range of keyframes includes its `last`.
struct KeyframeRange {
  int first = 0;
  int last = 0;
};

// Returns the keyframes that frames between these depths are blended from.
KeyframeRange keyframes_between(double least_depth, double greatest_depth);

// Blends the keyframes' surveys. The result changes smoothly with the depth, and at depth 0 equals keyframe 0.
Survey blend_surveys(double depth, const std::function<const Survey&(int)>& keyframe);

// Several threads may use one cache. Each keyframe is surveyed once, by the first thread that needs it.
class SurveyCache {
 public:
  // `disk_cache` may be null.
  SurveyCache(const Sequence& sequence, const StripCache* disk_cache, Progress progress);

  void survey(KeyframeRange range, DeviceRenderer& renderer);
  // Both functions need their keyframes to be surveyed. `complete` gives each frame its survey and its step limit.
  void complete(FrameBatch& batch) const;
  [[nodiscard]] std::uint64_t greatest_limit(int least_depth, int greatest_depth) const;

  // Estimates the cost of a pixel at the keyframe, in direct steps.
  double effort(int keyframe, DeviceRenderer& renderer);
  // The key holds all that the sequence's orbits depend on, except their step limits.
  [[nodiscard]] const std::string& cache_key() const { return cache_key_; }
  [[nodiscard]] std::vector<std::string> warnings() const;

 private:
  std::vector<double> load_or_compute(const std::string& name,
                                      const std::function<std::vector<double>()>& compute) const;
  Survey load_or_survey(int keyframe, DeviceRenderer& renderer);
  [[nodiscard]] const Survey& survey_at(int keyframe) const;

  const Sequence& sequence_;
  const StripCache* disk_cache_;
  Progress progress_;
  std::string cache_key_;
  mutable std::mutex mutex_;
  std::map<int, std::shared_future<Survey>> surveys_;
  std::vector<std::string> warnings_;
};

}  // namespace escapade
