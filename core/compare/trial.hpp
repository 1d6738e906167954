// One run of one variant: timed, or instrumented to count the steps that lanes idle for.
#pragma once

#include "render/pipeline.hpp"

namespace escapade {

struct Trial {
  StageTimes stages;
  double cores_busy = 1;  // While iterating, from 0 to 1. It means something on a CPU only.
  StepCounts tally;
  std::uint64_t digest = 0;  // Of all the counts, however the picture is cut into bands.
  Pixel dearest;
};

// Idle steps a pixel, averaged over the cells of a small picture.
struct IdleMap {
  Size size;
  std::vector<double> steps;
};

struct LaneUse {
  StepSum useful = 0;
  StepSum issued = 0;
  IdleMap map;

  [[nodiscard]] double busy() const {
    return issued > 0 ? static_cast<double>(useful) / static_cast<double>(issued) : 1;
  }
};

// The whole picture is one band, unless the execution says otherwise or the device is too small.
Plan plan_for_study(const Job& job, Execution execution, const DeviceInfo& device);

// Computes the picture and downloads its counts.
Trial run_trial(Device& device, const Job& job, const Execution& execution);

// Has only times: every slot takes `steps` steps of one pixel's orbit, or fewer if it escapes first.
Trial run_equal_work(Device& device, const Job& job, const Execution& execution, Pixel pixel, std::uint64_t steps);

LaneUse count_lanes(Device& device, const Job& job, const Execution& execution, bool with_map);

}  // namespace escapade
