// The table of a scene's settings.
#pragma once

#include <span>
#include <string_view>
#include <vector>

#include "base/setting.hpp"
#include "scene/scene.hpp"

namespace escapade {

std::span<const Setting<Scene>> scene_settings();

// Throws InputError when settings that were given together contradict each other.
void check_together(const std::vector<std::string_view>& names);

}  // namespace escapade
