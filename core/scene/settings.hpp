// Declares the table of a scene's settings.
#pragma once

#include <span>
#include <string_view>
#include <vector>

#include "base/setting.hpp"
#include "scene/scene.hpp"

namespace escapade {

// The settings of one source apply in this order. A formula resets the power, the start and the stopping rule, so it
// comes before them.
std::span<const Setting<Scene>> scene_settings();

// Lists the sections of a scene file that hold settings.
std::vector<std::string> scene_sections();
// Gives a name as files spell it: in lower case, with underscores.
std::string key_spelling(std::string_view name);

// Throws InputError when settings that were given together contradict each other. The message puts `prefix` before
// their names.
void check_together(const std::vector<std::string_view>& names, std::string_view prefix);

ValueType<std::optional<std::uint64_t>> count_or_word(std::string form, std::uint64_t least, std::uint64_t most,
                                                      std::string_view word = "auto");

}  // namespace escapade
