// Builds a scene from files and flags, each of which overrides those before it.
#pragma once

#include <filesystem>
#include <functional>
#include <span>
#include <string>

#include "scene/scene.hpp"

namespace escapade {

struct SceneSource {
  std::string name;              // Messages call the source by this name.
  std::string toml;              // The text is not yet decoded, and may be another program's.
  std::filesystem::path folder;  // Its relative paths start here.
};

// Reads a text file, or the scene in a picture, whichever the content is. "-" is standard input. Throws InputError.
SceneSource read_scene_source(const std::string& path);

// Applies the sources in turn, and then `adjust`. A source's survey is kept only if the scene ends up with the view,
// the formula and the iteration that this source has on its own, and these match the survey's digest. Throws
// InputError, which names the file and the line. Kalles Fraktaler's and Fraktaler 3's files are recognized by content,
// and each gets a warning if its look cannot be kept.
Scene scene_of(std::span<const SceneSource> sources, const std::function<void(Scene&)>& adjust = {},
               const Warn& warn = {});

}  // namespace escapade
