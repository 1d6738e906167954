// Looks after PoCL's own cache, without which PoCL shows no device.
#pragma once

#include "device/drivers.hpp"

namespace escapade {

// What to add to the environment so that PoCL keeps its files in a folder that works. A user's POCL_CACHE_DIR stays.
Settings pocl_settings(const Machine& machine);

}  // namespace escapade
