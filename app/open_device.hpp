// Opens the device that a command runs on.
#pragma once

#include <string_view>

#include "device/device.hpp"

namespace escapade {

// The device stays open until the process ends, which is quicker than closing it.
Device& open_device(std::string_view choice);

}  // namespace escapade
