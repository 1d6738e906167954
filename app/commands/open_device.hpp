// Opens the device that a command runs on.
#pragma once

#include <string_view>
#include <vector>

#include "device/device.hpp"
#include "render/job.hpp"

namespace escapade {

// Shows the problem's warnings, and starts its reference orbit, which is computed while the device opens.
void begin_work(const Job& job);

// The device stays open until the process ends, which is quicker than closing it.
// Without a problem, any precision will do.
Device& open_device(std::string_view choice, const Job* job);

// For "all", every device that has the problem's precision, or every device if none has. Else the one that is chosen.
std::vector<Device*> open_devices(std::string_view choice, const Job& job);

// As fitted_to, and warns when that lowers the precision.
Job fitted_with_warning(const Device& device, const Job& wanted);

}  // namespace escapade
