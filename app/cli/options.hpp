// Turns the tables of settings into flags, and flags into a scene and an execution.
#pragma once

#include <vector>

#include "base/error.hpp"
#include "base/text.hpp"
#include "cli/command.hpp"
#include "render/execution.hpp"
#include "scene/scene.hpp"

namespace escapade {

std::vector<Flag> scene_flags();
// The flags of a scene and an execution, then `more`, then --quiet and --verbose.
std::vector<Flag> drawing_flags(const std::vector<Flag>& more);

constexpr const char* scene_operand = "SCENE";
constexpr const char* scene_operand_help =
    "A .toml, .kfr, .kfp or .f3.toml file, a PNG, JPEG or EXR that carries one, or - for standard input; later ones "
    "override earlier ones";

// From the operands, and then the flags. Warns of what an imported file loses.
Scene scene_from(const Arguments& arguments);
Execution execution_from(const Arguments& arguments);

// Of a look that the rest of the scene defeats.
void warn_about_look(const Scene& scene);

// Calls parse(value), and puts the flag and the value in front of its complaint.
template <class Parse>
auto parse_flag(std::string_view flag, std::string_view value, const Parse& parse) {
  try {
    return parse(value);
  } catch (const InputError& error) {
    throw InputError("--{} {}: {}", flag, shown(value), error.what());
  }
}

// Calls open(), whose complaint names the file already, and puts the flag in front of it.
template <class Open>
auto open_for_flag(std::string_view flag, const Open& open) {
  try {
    return open();
  } catch (const InputError& error) {
    throw InputError("--{}: {}", flag, error.what());
  }
}

template <class Target>
void add_flags(std::vector<Flag>& flags, std::span<const Setting<Target>> settings) {
  for (const Setting<Target>& setting : settings) {
    flags.push_back({std::string(setting.name), std::string(setting.group), setting.form, std::string(setting.help)});
  }
}

// Returns the names of the settings that were given.
template <class Target>
std::vector<std::string_view> apply_flags(const Arguments& arguments, std::span<const Setting<Target>> settings,
                                          Target& target) {
  std::vector<std::string_view> given;
  for (const Setting<Target>& setting : settings) {
    for (const std::string& value : arguments.all(setting.name)) {
      parse_flag(setting.name, value, [&](std::string_view text) { setting.parse(target, text); });
      given.push_back(setting.name);
    }
  }
  return given;
}

}  // namespace escapade
