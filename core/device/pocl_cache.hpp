// Looks after PoCL's own cache: PoCL shows no device without one, never empties it, and aborts on a damaged file.
#pragma once

#include <filesystem>
#include <string_view>

#include "device/drivers.hpp"

namespace escapade {

// What to add to the environment so that PoCL keeps its files inside our cache folder. A user's POCL_CACHE_DIR stays.
Settings pocl_settings(const Machine& machine);

// Removes what PoCL keeps in `cache` for one program, if any of it is cut short or overwritten. PoCL then unpacks
// it again from the binary.
void check_pocl_program(const std::filesystem::path& cache, std::string_view binary);

// The same for every program. It also drops all but the latest programs, and the scratch files of past runs.
void sweep_pocl_cache(const std::filesystem::path& cache, std::size_t kept_programs = 256);

}  // namespace escapade
