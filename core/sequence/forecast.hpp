// Estimates the time that a sequence has left. Frames may differ in cost by thousands of times, so their number tells
// little.
#pragma once

#include <functional>
#include <map>
#include <optional>

#include "base/time.hpp"

namespace escapade {

// Numbers of points to iterate, by the whole depth whose survey stands for them.
using PointsByDepth = std::map<int, double>;
// The steps that a point takes, at some depths.
using EffortByDepth = std::map<int, double>;

// Measures the effort at a dozen depths of the work, most closely where it changes most.
EffortByDepth sample_effort(const PointsByDepth& work, const std::function<double(int)>& effort);

// Iterating is taken to go on at its recent pace in steps, and all else at its recent pace in frames.
class Forecast {
 public:
  void plan(PointsByDepth work, EffortByDepth effort);
  [[nodiscard]] bool has_plan() const { return !effort_.empty(); }

  // `took` is wall time, divided among the devices that work at once. Points that took none were not iterated.
  void add_work(int depth, double points, Seconds took);
  // `elapsed` counts from any fixed moment.
  void add_frames(std::uint64_t frames, Seconds elapsed);

  // Gives nothing until there is a plan and a pace.
  [[nodiscard]] std::optional<Seconds> time_left(std::uint64_t frames_left) const;

 private:
  [[nodiscard]] double effort_at(int depth) const;

  PointsByDepth planned_, done_;
  EffortByDepth effort_;
  PointsByDepth recent_points_;
  Seconds recent_iterating_{};
  double recent_frames_ = 0;
  Seconds recent_other_time_{};
  // When frames were last written, plus the time spent iterating since. What comes before the first frames, such as
  // compiling, does not come again.
  std::optional<Seconds> accounted_until_;
};

}  // namespace escapade
