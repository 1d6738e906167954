// Where the time of a render goes.
#pragma once

#include <CL/opencl.hpp>
#include <array>
#include <optional>
#include <utility>
#include <vector>

#include "render/report.hpp"

namespace escapade {

// Collects device events under the stage that each one serves.
class StageTimer {
 public:
  cl::Event record(Stage stage, const cl::Event& event);
  void add(Stage stage, Milliseconds time) { times_[charged_.value_or(stage)] += time; }
  void add(const StageTimes& times) { times_ += times; }
  // Runs `work`, and counts all that it records as `stage`: a probe's iteration is the price of an order, say.
  template <class Work>
  void charge_to(Stage stage, const Work& work) {
    const std::optional<Stage> outer = std::exchange(charged_, charged_.value_or(stage));
    work();
    charged_ = outer;
  }
  // Waits for what was recorded, and starts afresh.
  StageTimes take();

 private:
  void settle();

  std::vector<std::pair<Stage, cl::Event>> pending_;
  StageTimes times_;
  std::optional<Stage> charged_;
};

}  // namespace escapade
