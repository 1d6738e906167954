// Reads and writes scene files, and the TOML that they are made of.
#pragma once

#include <filesystem>

#include "scene/scene.hpp"

namespace escapade {

// Writes every setting, so that the text depends on no default and on no other file. An empty center or zoom is
// written as "auto". Throws InputError when the framing gives no usable picture.
std::string to_toml(const Scene& scene);

// These keys are the settings that a survey depends on, and those of the look, as text. Settings at their defaults are
// left out, so that a release can add one and still keep the surveys of older files.
std::string survey_key(const Scene& scene);
std::string look_key(const Scene& scene);

// An entry is one key of a TOML file. Its value is still text, so that no digit is lost.
struct TomlEntry {
  std::string section;  // The section is empty at the top of the file.
  std::string key;
  std::string value;  // A boolean is "on" or "off", and commas join the items of an array.
  unsigned line = 0;
  bool is_table = false;  // The key names a section, or a table within one, whose own keys are not listed.
  bool is_item = false;   // The key names a table in a list of them, as [[name]] makes. Its own keys follow it.
};

// The functions that read take decoded text, and throw InputError, which starts with `name` and the line.
// The entries come in the order of their lines.
std::vector<TomlEntry> toml_entries(std::string_view text, std::string_view name);

// Applies a scene file, whose relative paths start at `folder`. If the file holds a survey that its own settings still
// match, this returns the scene of that file alone, with the survey.
std::optional<Scene> apply_toml(std::string_view text, const std::string& name, const std::filesystem::path& folder,
                                Scene& scene);

std::string toml_string(std::string_view text);
// Gives the fewest digits that read back as the same double.
std::string toml_real(double number);

}  // namespace escapade
