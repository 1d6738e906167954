// Builds a scene from files and flags, each of which overrides those before it.
#pragma once

#include <filesystem>
#include <functional>
#include <span>
#include <string>

#include "base/input_file.hpp"
#include "scene/scene.hpp"

namespace escapade {

struct SceneSource {
  std::string name;              // Messages call the source by this name.
  std::string toml;              // The text is not yet decoded, and may be another program's.
  std::filesystem::path folder;  // Its relative paths start here.
  bool is_decoded = false;       // The text is known to be UTF-8 after all, which saves detecting that.
  std::string entry;             // This names one entry of a file that has many.
};

// Reads a text file, or the scene in a picture, whichever the content is. "-" is standard input, and FILE#NAME is
// one entry of a file, unless a file has that whole name. Throws InputError.
SceneSource read_scene_source(const std::string& path);
SceneSource scene_source_in(InputFile file, const std::string& name);

// Applies the sources in turn, and then `adjust`. A source's survey is kept only if the scene ends up with the view,
// the formula and the iteration that this source has on its own, and these match the survey's digest. Throws
// InputError, which names the file and the line. Other programs' files are recognized by content, and each gets a
// warning if its look cannot be kept, or a line of it is ignored that might move the view.
Scene scene_of(std::span<const SceneSource> sources, const std::function<void(Scene&)>& adjust = {},
               const Warn& warn = {});

}  // namespace escapade
