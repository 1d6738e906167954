#include "reference/means.hpp"

#include <unistd.h>

#include <fstream>

#include "base/parallel.hpp"
#include "device/device.hpp"

namespace escapade {
namespace {

// From this precision on, a step on the CPU takes longer than one on a GPU, even in two launches.
constexpr mpfr_prec_t least_automatic_device_bits = 24576;
// A GPU with a lower rate of FP64 operations is no faster than the CPU at any precision.
constexpr double least_useful_double_rate = 5e10;
constexpr std::uintmax_t most_cached_bytes = std::uintmax_t{4} << 30;

// A container or a cluster's job may have less memory than its machine.
std::uint64_t usable_memory() {
  auto bytes = static_cast<std::uint64_t>(sysconf(_SC_PHYS_PAGES) * sysconf(_SC_PAGE_SIZE));
  std::string group;
  for (std::ifstream groups("/proc/self/cgroup"); std::getline(groups, group) && !group.starts_with("0::");) {
  }
  for (std::filesystem::path path = group.starts_with("0::") ? group.substr(3) : "/";; path = path.parent_path()) {
    if (std::uint64_t limit = 0; std::ifstream("/sys/fs/cgroup" + path.string() + "/memory.max") >> limit)
      bytes = std::min(bytes, limit);
    if (!path.has_relative_path()) return bytes;
  }
}

}  // namespace

bool may_use_device(ReferencePlace place, mpfr_prec_t bits) {
  return place == ReferencePlace::Device || (place == ReferencePlace::Auto && bits >= least_automatic_device_bits);
}

Processors processors_for(ReferencePlace place, Device* device) {
  // Spinning threads would starve the compiler on a small machine.
  const unsigned threads = core_count() >= 4 ? core_count() - 1 : 1;
  if (device == nullptr || place == ReferencePlace::Cpu) return {threads};
  const DeviceInfo& info = device->info();
  if (place == ReferencePlace::Device) {
    if (!info.has_double) throw InputError("--reference device: {} has no FP64; use --reference cpu", info.name);
    return {threads, device};
  }
  const bool is_faster =
      info.kind == DeviceKind::Gpu && info.has_double && info.double_rate >= least_useful_double_rate;
  return {threads, is_faster ? device : nullptr, least_automatic_device_bits};
}

ReferenceMeans means_for(ReferencePlace place, Device* device, bool uses_cache) {
  const std::filesystem::path folder = uses_cache ? cache_folder() : "";
  // Saving an orbit copies it, and so may the device.
  return {processors_for(place, device),
          DiskCache(folder.empty() ? folder : folder / "references", most_cached_bytes, "orbit"), usable_memory() / 3};
}

}  // namespace escapade
