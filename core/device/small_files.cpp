#include "device/small_files.hpp"

#include <unistd.h>

#include <algorithm>
#include <cstdlib>

#include "base/error.hpp"
#include "base/input_file.hpp"
#include "base/output_file.hpp"

namespace escapade {

namespace fs = std::filesystem;

std::optional<std::string> try_read(const fs::path& path, std::uintmax_t max_bytes) try {
  std::error_code missing;
  return fs::is_regular_file(path, missing) ? std::optional(read_input(path, max_bytes)) : std::nullopt;
} catch (const Error&) {
  return std::nullopt;
}

bool try_replace(const fs::path& path, std::string_view bytes, std::string_view more_bytes) try {
  replace_file(path, bytes, more_bytes);
  return true;
} catch (const Error&) {
  return false;
}

bool try_make_folder(const fs::path& folder) {
  std::error_code error;
  fs::create_directories(folder, error);
  return fs::is_directory(folder, error) && access(folder.c_str(), R_OK | W_OK | X_OK) == 0;
}

std::vector<fs::path> try_list(const fs::path& folder) {
  std::vector<fs::path> paths;
  std::error_code error;
  for (fs::directory_iterator entry(folder, error), end; !error && entry != end; entry.increment(error)) {
    paths.push_back(entry->path());
  }
  std::ranges::sort(paths);
  return paths;
}

std::string environment(const char* variable) {
  const char* value = std::getenv(variable);
  return value != nullptr ? value : "";
}

}  // namespace escapade
