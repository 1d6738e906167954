// Turns the tables of settings into flags, and flags into a scene and an execution.
#pragma once

#include <vector>

#include "base/error.hpp"
#include "base/text.hpp"
#include "command.hpp"
#include "render/execution.hpp"
#include "scene/scene.hpp"

namespace escapade {

std::vector<Flag> scene_flags();
// The flags of a scene and an execution, then `more`, then --quiet and --verbose.
std::vector<Flag> drawing_flags(const std::vector<Flag>& more);

constexpr const char* scene_operand = "SCENE";
constexpr const char* scene_operand_help =
    "A TOML file, or a picture that escapade wrote; later ones override earlier ones";

// From the operands, and then the flags.
Scene scene_from(const Arguments& arguments);
Execution execution_from(const Arguments& arguments);

// Throws InputError when two of these flags' values, or one and `implied`, name the same file.
void check_distinct_outputs(const Arguments& arguments, const std::vector<std::string>& flags,
                            const std::string& implied = "");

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

}  // namespace escapade
