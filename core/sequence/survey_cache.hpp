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
struct StationRange {
  int first = 0;
  int last = 0;
};

// Those that frames between these depths are blended from.
StationRange stations_between(double least_depth, double greatest_depth);

// The survey at a depth, from those of its stations. It changes smoothly with the depth, and at 0 is that of station 0.
Survey blend_surveys(double depth, const std::function<const Survey&(int)>& station);

// Threads may share it. Each station is surveyed once, by the first to need it.
class Stations {
 public:
  // `folder` may be null.
  Stations(const Sequence& sequence, const StripFolder* folder);

  void survey(StationRange range, Studio& studio);
  // These two need their stations surveyed.
  [[nodiscard]] Survey at(double depth) const;
  [[nodiscard]] std::uint64_t greatest_limit(int least_depth, int greatest_depth) const;

  // About how many direct steps' work a pixel is there.
  double effort(int station, Studio& studio);
  // Says all that the orbits of the sequence depend on, but for their limits.
  [[nodiscard]] const std::string& basis() const { return basis_; }
  [[nodiscard]] std::vector<std::string> warnings() const;

 private:
  Survey take(int station, Studio& studio);
  [[nodiscard]] const Survey& known(int station) const;

  const Sequence& sequence_;
  const StripFolder* folder_;
  std::string basis_;
  mutable std::mutex mutex_;
  std::map<int, std::shared_future<Survey>> surveys_;
  std::vector<std::string> warnings_;
};

}  // namespace escapade
