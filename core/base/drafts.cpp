#include "base/drafts.hpp"

#include <mutex>
#include <set>

namespace escapade {
namespace {

std::mutex drafts_mutex;
std::set<std::filesystem::path> drafts;

}  // namespace

void note_draft(const std::filesystem::path& draft) {
  const std::scoped_lock lock(drafts_mutex);
  drafts.insert(draft);
}

void forget_draft(const std::filesystem::path& draft) {
  const std::scoped_lock lock(drafts_mutex);
  drafts.erase(draft);
}

void abandon_drafts() {
  drafts_mutex.lock();
  std::error_code ignored;
  for (const std::filesystem::path& draft : drafts) std::filesystem::remove(draft, ignored);
}

}  // namespace escapade
