// Asks a device what it is. Everything that differs between vendors is decided here.
#pragma once

#include <CL/opencl.hpp>

#include "device/device_info.hpp"

namespace escapade {

// Fills in everything but the index. ESCAPADE_HIDE_FP64=1 makes a device look as if it had no doubles.
DeviceInfo inspect(const cl::Device& device);

// Fused multiply-adds that one compute unit starts in a cycle.
struct Lanes {
  double doubles = 0;
  double singles = 0;
};

Lanes nvidia_lanes(unsigned major, unsigned minor);

}  // namespace escapade
