// Turns the tables of settings into flags, and flags into a scene and an execution.
#pragma once

#include <vector>

#include "api/engine.hpp"
#include "cli/command.hpp"
#include "cli/console.hpp"
#include "render/execution.hpp"
#include "scene/settings.hpp"

namespace escapade {

inline const Flag quiet_flag{"quiet", "Output", "", "Print only warnings and errors", 'q'};

// Lists the flags of a scene and an execution, then `more`, then --quiet and --verbose.
std::vector<Flag> drawing_flags(const std::vector<Flag>& more);

inline const Operand scene_operand{"SCENE",
                                   "A .toml, .kfr, .kfp, .f3.toml, .ini, .fdn or .par file (FILE#NAME for one entry), "
                                   "labelled lines, a PNG, JPEG or EXR that carries a scene, or - for standard input; "
                                   "later ones override earlier ones"};

// Builds the scene from the operands and then the flags, and warns of what an imported file loses.
Scene scene_from(const Arguments& arguments);
Execution execution_from(const Arguments& arguments);

// Makes the process's one engine. It is never destroyed, since releasing a device takes longer than many a render.
Engine& start_engine(const std::string& device);

inline std::string as_flag(std::string_view name, std::string_view value) {
  return fmt::format("--{} {}", name, shown(value));
}

// Calls parse(value, limits...) on the flag's last value or its default, and puts the flag and the value in front of
// the error.
template <class Parse, class... Limits>
auto parse_flag(const Arguments& arguments, std::string_view flag, std::string_view default_value, const Parse& parse,
                const Limits&... limits) {
  const std::string value = arguments.last(flag).value_or(std::string(default_value));
  return with_context(as_flag(flag, value), [&] { return parse(value, limits...); });
}

// Calls open(), whose error names the file already, and puts the flag in front of it.
template <class Open>
auto open_for_flag(std::string_view flag, const Open& open) {
  return with_context(fmt::format("--{}", flag), open);
}

template <class Target>
void add_flags(std::vector<Flag>& flags, std::span<const Setting<Target>> settings) {
  for (const Setting<Target>& row : settings) {
    flags.push_back({std::string(row.name), std::string(row.group), row.form, row.help});
  }
}

// Returns the names of the settings that were given.
template <class Target>
std::vector<std::string_view> apply_flags(const Arguments& arguments, std::span<const Setting<Target>> settings,
                                          Target& target) {
  std::vector<std::pair<std::string_view, std::string_view>> given;
  for (const auto& [name, values] : arguments.flags) {
    for (const std::string& value : values) given.emplace_back(name, value);
  }
  return apply_settings(settings, given, target, log_warning, as_flag);
}

}  // namespace escapade
