// Surveys at fixed zooms, from which each frame's step limit and colors are blended. Station k is the deepest view,
// zoomed out by k doublings.
#pragma once

#include <future>
#include <map>
#include <mutex>

#include "sequence/strips/cache.hpp"
#include "sequence/studio.hpp"

namespace escapade {

// From `first` to `last`, which is among them.
struct KeyframeRange {
  int first = 0;
  int last = 0;
};

// Those that frames between these depths are blended from.
KeyframeRange keyframes_between(double least_depth, double greatest_depth);

// The survey at a depth, from those of its stations. It changes smoothly with the depth, and at 0 is that of station 0.
Survey blend_surveys(double depth, const std::function<const Survey&(int)>& keyframe);

// Threads may share it. Each station is surveyed once, by the first to need it.
class SurveyCache {
 public:
  // `folder` may be null.
  SurveyCache(const Sequence& sequence, const StripCache* folder);

  void survey(KeyframeRange range, Studio& studio);
  // These two need their stations surveyed.
  [[nodiscard]] Survey at(double depth) const;
  [[nodiscard]] std::uint64_t greatest_limit(int least_depth, int greatest_depth) const;

  // About how many direct steps' work a pixel is there.
  double effort(int keyframe, Studio& studio);
  // Says all that the orbits of the sequence depend on, but for their limits.
  [[nodiscard]] const std::string& cache_key() const { return cache_key_; }
  [[nodiscard]] std::vector<std::string> warnings() const;

 private:
  Survey take(int keyframe, Studio& studio);
  [[nodiscard]] const Survey& known(int keyframe) const;

  const Sequence& sequence_;
  const StripCache* folder_;
  std::string cache_key_;
  mutable std::mutex mutex_;
  std::map<int, std::shared_future<Survey>> surveys_;
  std::vector<std::string> warnings_;
};

}  // namespace escapade
