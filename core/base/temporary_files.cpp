#include "base/temporary_files.hpp"

#include <mutex>
#include <set>

namespace escapade {
namespace {

std::mutex temporary_files_mutex;
std::set<std::filesystem::path> temporary_files;

}  // namespace

void note_temporary_file(const std::filesystem::path& temporary) {
  const std::scoped_lock lock(temporary_files_mutex);
  temporary_files.insert(temporary);
}

void forget_temporary_file(const std::filesystem::path& temporary) {
  const std::scoped_lock lock(temporary_files_mutex);
  temporary_files.erase(temporary);
}

void remove_temporary_files() {
  temporary_files_mutex.lock();
  std::error_code ignored;
  for (const std::filesystem::path& temporary : temporary_files) std::filesystem::remove(temporary, ignored);
}

}  // namespace escapade
