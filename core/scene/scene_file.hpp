// A scene as TOML text.
#pragma once

#include <string>

#include "scene/scene.hpp"

namespace escapade {

// Rises when a file would mean something else to an earlier release.
constexpr unsigned scene_format = 1;

// The settings that a survey depends on, as text. Those at their defaults are left out, so that a release can add one
// and still keep the surveys of older files.
std::string survey_key(const Scene& scene);
// The same for the look.
std::string look_key(const Scene& scene);
// A checksum of the survey's basis. A file stores it with the survey, which tells when the file has been edited since.
std::string survey_digest(const Scene& scene);

// Writes every setting, so that the text depends on no default and on no other file. An empty center or zoom is
// written as "auto". Throws InputError when the framing gives no usable picture.
std::string to_toml(const Scene& scene);

}  // namespace escapade
