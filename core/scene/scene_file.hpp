// Reads and writes scene files.
#pragma once

#include <filesystem>

#include "scene/scene.hpp"

namespace escapade {

// Writes every setting, so that the text depends on no default and on no other file. An empty center or zoom is
// written as "auto". Throws InputError when the framing gives no usable picture.
std::string to_toml(const Scene& scene);
// Writes the [[layer]] tables alone.
std::string layer_tables(const Look& look);

// These keys are the settings that a survey depends on, and those of the look, as text. Settings at their defaults are
// left out, so that a release can add one and still keep the surveys of older files.
std::string survey_key(const Scene& scene);
std::string look_key(const Scene& scene);
// This key is the settings that orbit statistics depend on besides.
std::string statistics_key(const Scene& scene);

// Applies a scene file, whose relative paths start at `folder`. If the file holds a survey that its own settings still
// match, this returns the scene of that file alone, with the survey. It fails as `toml_entries` does.
std::optional<Scene> apply_toml(std::string_view text, const std::string& name, const std::filesystem::path& folder,
                                Scene& scene);

}  // namespace escapade
