// Asks a device what it is. Everything that differs between vendors is decided here.
#pragma once

#include <CL/opencl.hpp>

#include "device/device_info.hpp"

namespace escapade {

// Says that the device is passed over, and why. It is empty for a device that can build the kernels.
std::string obstacle_to_use(const cl::Device& device);

// Fills in everything that does not depend on the other devices. ESCAPADE_HIDE_FP64=1 makes a device look as if it had
// no doubles.
DeviceInfo inspect(const cl::Device& device);

// Fused multiply-adds that one compute unit starts in a cycle.
struct Lanes {
  double doubles = 0;
  double singles = 0;
};

Lanes nvidia_lanes(unsigned major, unsigned minor);

}  // namespace escapade
