// Runs one variant once, either timed, or instrumented to count the steps that are issued to its lanes.
#pragma once

#include "render/renderer.hpp"

namespace escapade {

struct Trial {
  StageTimes stages;
  double cores_busy = 1;  // This share of a CPU's cores works during iteration.
  StepCounts steps;
  std::uint64_t digest = 0;  // This hash of all the counts does not depend on the bands.
  Pixel slowest;             // This pixel has the highest count.
};

// The map has the idle steps of a pixel, averaged over the cells of a small picture.
struct IdleMap {
  Size size;
  std::vector<double> steps;
};

struct LaneUse {
  StepSum useful = 0;
  StepSum issued = 0;
  IdleMap map;
  StepSum cost = 0;  // This weighs each issued step by its kind. All direct steps weigh 1.

  [[nodiscard]] double busy() const {
    return issued > 0 ? static_cast<double>(useful) / static_cast<double>(issued) : 1;
  }
};

// A study tries variants on one picture, whose step limit is in the batch. The whole picture is one band, unless the
// execution says otherwise or the device is too small.
struct Study {
  DeviceRenderer& renderer;
  const Job& job;
  Batch batch;
  Progress progress;  // It can stop a trial, and is told of those that are not timed.

  // Computes the picture and downloads its counts.
  [[nodiscard]] Trial run_trial(const Execution& execution) const;
  // Measures only times. Every slot takes `steps` steps of one pixel's orbit, or fewer if it escapes first.
  [[nodiscard]] Trial run_equal_work(const Execution& execution, Pixel pixel, std::uint64_t steps) const;
  // Measures only times. Perturbed orbits make their own moves and read their own entries, but test every step.
  [[nodiscard]] Trial run_tested_steps(const Execution& execution) const;
  [[nodiscard]] LaneUse count_lanes(const Execution& execution, bool with_map, bool tests_every_step = false) const;
};

}  // namespace escapade
