// What rendering a sequence did, in all and for each frame.
#pragma once

#include <string>
#include <vector>

#include "render/report.hpp"

namespace escapade {

// A batch's time is shared among its frames by their steps. A strip counts for the first frame that shows it.
struct FrameReport {
  std::uint32_t frame = 0;
  Decimal zoom;
  std::uint64_t max_iter = 0;
  Method method = Method::Direct;
  std::uint32_t device = 0;  // This is its place among the report's devices.
  StepCounts steps;
  Milliseconds compute{};
  Milliseconds color{};
  Milliseconds encode{};
};

struct DeviceShare {
  std::string name;
  std::uint64_t frames = 0;
  std::uint64_t strips = 0;
};

struct SequenceReport {
  Report whole;  // Its stages are summed over devices and threads, and so may pass its total.
  bool reuse = false;
  std::uint32_t batch = 1;  // No launch had more frames than this.
  std::uint64_t frames_rendered = 0;
  std::uint64_t frames_found = 0;  // These were there already.
  std::uint64_t strips_computed = 0;
  std::uint64_t strips_loaded = 0;
  std::vector<DeviceShare> devices;
  std::vector<FrameReport> frames;  // The frames ascend, and are there if the selection asks for them.
};

// The JSON has the keys of a picture's report too.
std::string to_json(const SequenceReport& report);

}  // namespace escapade
