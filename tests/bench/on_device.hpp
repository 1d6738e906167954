// Opens a device for a benchmark, and reports the benchmark's errors.
#pragma once

#include <fmt/format.h>

#include "device/discovery.hpp"
#include "device/opencl_error.hpp"

namespace escapade {

// Opens the device of that name, calls measure(device), and returns the exit code.
template <class Measure>
int measure_on_device(const char* name, const Measure& measure) {
  try {
    register_hidden_drivers();
    Device device(choose_device(find_devices(), name));
    measure(device);
    return 0;
  } catch (const cl::Error& error) {
    fmt::print(stderr, "error: {}\n", describe(error));
  } catch (const std::exception& error) {
    fmt::print(stderr, "error: {}\n", error.what());
  }
  return 1;
}

}  // namespace escapade
