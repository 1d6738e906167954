// The one device that a test program shares: the default one, or the one that ESCAPADE_TEST_DEVICE names.
#pragma once

#include <cstdlib>

#include "device/discovery.hpp"

namespace escapade {

inline Device& test_device() {
  // Never closed: a driver may have shut down before static objects are destroyed.
  static Device* const device = [] {
    register_hidden_drivers();
    const char* const choice = std::getenv("ESCAPADE_TEST_DEVICE");
    return new Device(choose_device(find_devices(), choice != nullptr ? choice : "auto"));
  }();
  return *device;
}

}  // namespace escapade
