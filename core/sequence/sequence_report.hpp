// Reports the work and the times of a sequence, in total and for each frame.
#pragma once

#include <string>
#include <vector>

#include "render/report.hpp"

namespace escapade {

// A batch's time is divided among its frames by their steps. A strip is charged to the first frame that shows it.
struct FrameReport {
  std::uint32_t frame = 0;
  Decimal zoom;
  std::uint64_t max_iter = 0;
  Method method = Method::Direct;
  std::uint32_t device = 0;  // The device is an index into the report's devices.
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
  Report whole;  // Stage times are summed over devices and threads, and so may exceed the total.
  bool reuse = false;
  std::uint32_t batch = 1;  // No launch had more frames than this.
  std::uint64_t frames_rendered = 0;
  std::uint64_t frames_found = 0;  // These frames were already on disk.
  std::uint64_t strips_computed = 0;
  std::uint64_t strips_loaded = 0;
  std::vector<DeviceShare> devices;
  std::vector<FrameReport> frames;  // The frames are listed, in order, only if the selection asks for it.
};

// The JSON has the keys of a picture's report too.
std::string to_json(const SequenceReport& report);

}  // namespace escapade
