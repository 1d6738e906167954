// Reads a library caller's request as the command line reads its operands and flags.
#pragma once

#include "base/progress.hpp"
#include "escapade/escapade.hpp"
#include "render/execution.hpp"
#include "scene/scene.hpp"

namespace escapade {

// Throws InputError for a setting that is none of a scene's, an execution's or `more`. The message names the command
// that has these flags.
void check_setting_names(const RenderRequest& request, std::string_view command,
                         std::vector<std::string_view> more = {});

Scene requested_scene(const RenderRequest& request, const Warn& warn, const Progress& progress);

}  // namespace escapade
