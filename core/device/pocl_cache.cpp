#include "device/pocl_cache.hpp"

#include "device/small_files.hpp"

namespace escapade {

Settings pocl_settings(const Machine& machine) {
  if (machine.environment.contains("POCL_CACHE_DIR") || machine.cache.empty()) return {};
  const std::filesystem::path folder = machine.cache / "pocl";
  if (!try_make_folder(folder)) return {};
  return {{"POCL_CACHE_DIR", folder}};
}

}  // namespace escapade
