// Starts work again with smaller bands when a device runs out of memory.
#pragma once

#include <functional>
#include <span>
#include <string>
#include <vector>

#include "device/device.hpp"
#include "render/execution.hpp"

namespace escapade {

// Calls `attempt` until it gets through, with bands a quarter as large each time that device memory runs short. It
// must take up where it left off. `band_pixels` gives the size of the bands that an execution leads to. When they can
// shrink no further, the failure is passed on. Returns a warning if they had to shrink.
std::vector<std::string> shrink_bands_to_fit(std::span<Device* const> devices, Execution execution,
                                             const std::function<std::uint64_t(const Execution&)>& band_pixels,
                                             const std::function<void(const Execution&)>& attempt);

}  // namespace escapade
