// Maintains PoCL's own cache: PoCL shows no device without one, never empties it, and crashes on a damaged file.
#pragma once

#include <filesystem>
#include <string_view>

#include "device/drivers.hpp"

namespace escapade {

// Returns the environment variables that make PoCL keep its files inside our cache folder. A POCL_CACHE_DIR that the
// user has set is kept.
Settings pocl_settings(const Machine& machine);

// Removes PoCL's files for one program if any of them is truncated or overwritten. PoCL then unpacks them again from
// the binary. POCL_KERNEL_CACHE=0 is no substitute: PoCL still runs the files that it finds in the binary's folder.
void check_pocl_program(const std::filesystem::path& cache, std::string_view binary);

// Removes every damaged program, old programs beyond the `kept_programs` latest, and the temporary files of past runs.
void sweep_pocl_cache(const std::filesystem::path& cache, std::size_t kept_programs = 256);

}  // namespace escapade
