// Looks at the machine's files for GPUs and drivers that the OpenCL loader does not show.
#pragma once

#include <filesystem>
#include <map>
#include <string>

namespace escapade {

// Variables and their values.
using Settings = std::map<std::string, std::string>;

// Where to look. Tests point it at folders of their own.
struct Machine {
  std::filesystem::path root = "/";
  std::filesystem::path cache;  // A writable folder, or empty.
  Settings environment;         // Only variables that are set and not empty.
};

Machine this_machine();

// What to add to the environment so that the loader shows an unregistered NVIDIA driver beside the registered ones.
// Empty when there is no such driver, or when the user has told the loader where to look.
Settings loader_settings(const Machine& machine);

// For a machine on which OpenCL shows no GPU: how to reach the one that it seems to have, in one line, or nothing.
std::string missing_gpu_advice(const Machine& machine);

}  // namespace escapade
