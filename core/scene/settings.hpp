// The table of a scene's settings.
#pragma once

#include <span>
#include <string_view>
#include <vector>

#include "base/setting.hpp"
#include "scene/scene.hpp"

namespace escapade {

// Apply the settings of one source in this order: a formula resets the power, so it comes first.
std::span<const Setting<Scene>> scene_settings();

// The sections that the settings name, each once.
std::vector<std::string_view> scene_sections();
// A name as files spell it: in lower case, with underscores.
std::string key_spelling(std::string_view name);

// Throws InputError when settings that were given together contradict each other. The message puts `prefix` before
// their names.
void check_together(const std::vector<std::string_view>& names, std::string_view prefix);

}  // namespace escapade
