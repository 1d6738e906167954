// Keeps a command's outputs from replacing each other, its inputs, or a file that was meant as an input.
#pragma once

#include <string>
#include <vector>

#include "cli/command.hpp"
#include "scene/scene.hpp"

namespace escapade {

// `flags` name the outputs, and `implied` is a default output that no flag names. Only --output may replace an input,
// and only a scene, as when a picture is drawn again in its place. Throws InputError.
void check_outputs(const Arguments& arguments, const Scene& scene, const std::vector<std::string>& flags,
                   const std::string& implied = "");

// Throws InputError if an output that carries no scene would replace an operand.
void check_keeps_scenes(const Arguments& arguments, const std::string& path);

}  // namespace escapade
