// Escape records on the device: all that coloring knows about the pixels of a band.
#pragma once

#include <cstdint>

#include "device/device.hpp"
#include "image/sink.hpp"

namespace escapade {

// What to record of each pixel. Issued steps, which an instrumented plan counts, take the place of the counts.
// Angles are those that sinks want of exterior pixels, and come only with distances.
enum class Record : std::uint32_t { Counts, Details, IssuedSteps, DetailsAndAngles };

struct Escapes {
  std::uint32_t count = 0;  // In each frame.
  cl::Buffer counts;        // Of std::int64_t.
  cl::Buffer details;       // Of RecordDetail.
};

inline Escapes allocate_escapes(Device& device, std::uint64_t pixels) {
  return {0, device.allocate(pixels * sizeof(std::int64_t)), device.allocate(pixels * sizeof(RecordDetail))};
}

}  // namespace escapade
