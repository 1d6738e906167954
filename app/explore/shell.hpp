// Spells a scene as a command for a POSIX shell.
#pragma once

#include "scene/scene.hpp"

namespace escapade {

// Gives the name of the built-in look whose layers the look has, or "".
std::string_view built_in_name_of(const Look& look);

// Gives `escapade COMMAND` with the flags that make the scene, or with the scene on its input where no flags can.
std::string shell_command(std::string_view command, Scene scene);

}  // namespace escapade
