// Reads and replaces the small files of caches and drivers. A failure shows in the result, and throws nothing.
#pragma once

#include <cstdint>
#include <filesystem>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace escapade {

// Returns nothing unless the path is a readable regular file of at most `max_bytes`.
std::optional<std::string> try_read(const std::filesystem::path& path, std::uintmax_t max_bytes);

// Replaces the file atomically, so that other processes see the old file or the whole new one.
bool try_replace(const std::filesystem::path& path, std::string_view bytes, std::string_view more_bytes = {});

// Makes the folder if need be, and tells whether files can be made in it.
bool try_make_folder(const std::filesystem::path& folder);

// Returns the folder's entries sorted by name, or none when the folder cannot be read.
std::vector<std::filesystem::path> try_list(const std::filesystem::path& folder);

// Returns the value of an environment variable, or "" when it is not set.
std::string environment(const char* variable);

}  // namespace escapade
