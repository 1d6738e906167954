// Queries a device's properties. Everything that differs between vendors, or between CPUs and GPUs, is decided here.
#pragma once

#include <CL/opencl.hpp>

#include "device/device_info.hpp"

namespace escapade {

// Returns a message on why the device cannot build the kernels, or "" if it can.
std::string obstacle_to_use(const cl::Device& device);

// Fills in everything that does not depend on the other devices. ESCAPADE_HIDE_FP64=1 makes a device look as if it had
// no doubles.
DeviceInfo inspect(const cl::Device& device);

// One compute unit starts this many fused multiply-adds in a cycle.
struct Lanes {
  double doubles = 0;
  double singles = 0;
};

Lanes nvidia_lanes(unsigned major, unsigned minor);

}  // namespace escapade
