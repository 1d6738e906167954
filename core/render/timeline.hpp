// Where the time of a render goes.
#pragma once

#include <CL/opencl.hpp>
#include <array>
#include <vector>

#include "render/report.hpp"

namespace escapade {

// Collects device events under the stage that each one serves.
class Timeline {
 public:
  cl::Event record(Stage stage, const cl::Event& event);
  void add(Stage stage, Milliseconds time) { times_[stage] += time; }
  // Waits for what was recorded, and starts afresh.
  StageTimes take();

 private:
  void settle();

  std::vector<std::pair<Stage, cl::Event>> pending_;
  StageTimes times_;
};

}  // namespace escapade
