// Looks at the machine's files for GPUs and drivers that the OpenCL loader does not show.
#pragma once

#include <filesystem>
#include <map>
#include <string>

namespace escapade {

// Maps environment variables to their values.
using Settings = std::map<std::string, std::string>;

// Says where drivers and GPUs are looked for. Tests point it at folders of their own.
struct Machine {
  std::filesystem::path root = "/";
  std::filesystem::path cache;  // The cache is a writable folder, or empty.
  Settings environment;         // Variables that are unset or empty are left out.
};

Machine this_machine();

// Returns the environment variables that make the ICD loader show an unregistered NVIDIA driver beside the registered
// ones. There are none when there is no such driver, or when the user has told the loader where to look.
Settings loader_settings(const Machine& machine);

// Returns one line on how to reach a GPU that the machine seems to have but OpenCL does not show, or "" without a GPU.
std::string missing_gpu_advice(const Machine& machine);

}  // namespace escapade
