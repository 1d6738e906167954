// Keeps surveys at a sequence's stations, from which each frame's step limit and colors are blended.
#pragma once

#include <future>
#include <map>
#include <mutex>

#include "render/renderer.hpp"
#include "sequence/frame_queue.hpp"
#include "sequence/strips/cache.hpp"

namespace escapade {

// A range of stations includes its `last`.
struct StationRange {
  int first = 0;
  int last = 0;
};

// Returns the stations that frames between these distances from station 0 are blended from.
StationRange stations_between(double least_depth, double greatest_depth);

// Blends the stations' surveys. The result changes smoothly with the depth, and at depth 0 equals station 0.
Survey blend_surveys(double depth, const std::function<const Survey&(int)>& station);

// Several threads may use one cache. Each station is surveyed once, by the first thread that needs it.
class SurveyCache {
 public:
  // `disk_cache` may be null.
  SurveyCache(const Sequence& sequence, const StripCache* disk_cache, Progress progress);

  void survey(StationRange range, DeviceRenderer& renderer);
  // Surveys the stations that the batch's frames need.
  void survey_for(const FrameBatch& batch, DeviceRenderer& renderer);
  // Surveys the whole path, so that all frames have flowing colors. No other thread may use the cache meanwhile.
  void pace_colors(DeviceRenderer& renderer);
  // Both functions need their stations to be surveyed. `complete` gives each frame its survey and its step limit.
  void complete(FrameBatch& batch, const Channels& channels) const;
  [[nodiscard]] std::uint64_t greatest_limit(int least_depth, int greatest_depth) const;

  // Estimates the cost of a pixel at the station, in direct steps.
  double effort(int station, DeviceRenderer& renderer);
  // The key holds all that the sequence's orbits depend on, except their step limits.
  [[nodiscard]] const std::string& cache_key() const { return cache_key_; }
  [[nodiscard]] std::vector<std::string> warnings() const;

 private:
  std::vector<double> load_or_compute(const std::string& name,
                                      const std::function<std::vector<double>()>& compute) const;
  Survey load_or_survey(int station, DeviceRenderer& renderer);
  [[nodiscard]] const Survey& survey_at(int station) const;
  [[nodiscard]] Survey survey_of(const Pose& pose) const;

  const Sequence& sequence_;
  const StripCache* disk_cache_;
  Progress progress_;
  std::string cache_key_;
  mutable std::mutex mutex_;
  std::map<int, std::shared_future<Survey>> surveys_;
  std::optional<Survey> flowing_;
  std::vector<std::string> warnings_;
};

}  // namespace escapade
