// Times the stages of a render.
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
  void add(Stage stage, Milliseconds time) { times_[charged_for(stage)] += time; }
  void add(const StageTimes& times) { times_ += times; }
  // Runs `work`, and counts all that it records as `stage`. The iteration of probes is the price of an order, say.
  template <class Work>
  void charge_to(Stage stage, const Work& work) {
    const std::optional<Stage> outer = std::exchange(charged_, charged_.value_or(stage));
    work();
    charged_ = outer;
  }
  // Waits for what was recorded, and starts afresh.
  StageTimes take();
  // Forgets the commands of work that has failed.
  void abandon() {
    pending_.clear();
    charged_.reset();
  }

 private:
  // Compiling and the reference serve all stages, whichever needs them first.
  [[nodiscard]] Stage charged_for(Stage stage) const {
    return stage <= Stage::Reference ? stage : charged_.value_or(stage);
  }
  void settle();

  std::vector<std::pair<Stage, cl::Event>> pending_;
  StageTimes times_;
  std::optional<Stage> charged_;
};

}  // namespace escapade
