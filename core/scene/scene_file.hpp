// A scene as TOML text.
#pragma once

#include <string>

#include "scene/scene.hpp"

namespace escapade {

// Rises when a file would mean something else to an earlier release.
constexpr unsigned scene_format = 1;

// Writes every setting, so that the text depends on no default and on no other file. An empty center or zoom is
// written as "auto". Throws InputError when the framing gives no usable picture.
std::string to_toml(const Scene& scene);

}  // namespace escapade
