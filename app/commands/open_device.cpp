#include "commands/open_device.hpp"

#include <algorithm>
#include <memory>

#include "base/parallel.hpp"
#include "base/text.hpp"
#include "cli/console.hpp"
#include "device/discovery.hpp"

namespace escapade {
namespace {

bool means_all_devices(std::string_view choice) { return lower_case(choice) == "all"; }

std::vector<Device*> open_for_good(const std::vector<FoundDevice>& found) {
  static std::vector<std::unique_ptr<Device>> opened;
  const std::size_t first = opened.size();
  opened.resize(first + found.size());
  std::vector<Device*> devices(found.size());
  parallel_for(found.size(), [&](std::size_t i) {
    opened[first + i] = std::make_unique<Device>(found[i]);
    devices[i] = opened[first + i].get();
    devices[i]->observe_compiler(note_compiling);
  });
  return devices;
}

}  // namespace

void begin_work(const Job& job) {
  for (const std::string& warning : job.warnings) log_warning(warning);
}

Device& open_device(std::string_view choice, const Job* job) {
  const bool all = means_all_devices(choice);
  const DeviceList list = find_devices();
  if (all) choice = "auto";
  const FoundDevice& found = job != nullptr ? device_for(list, choice, *job) : choose_device(list, choice);
  if (!list.advice.empty() && choice == "auto") log_warning(list.advice);
  if (all && list.devices.size() > 1) {
    log_warning(fmt::format("--device all: only zoom uses several devices, so this run takes {}", found.info.name));
  }
  return *open_for_good({found}).front();
}

std::vector<Device*> open_devices(std::string_view choice, const Job& job) {
  if (!means_all_devices(choice)) return {&open_device(choice, &job)};
  const DeviceList list = find_devices();
  if (!list.advice.empty()) log_warning(list.advice);
  const bool in_double = job.precision() == Precision::Double &&
                         std::ranges::any_of(list.devices, [](const auto& found) { return found.info.has_double; });
  std::vector<FoundDevice> chosen;
  for (const FoundDevice& found : list.devices) {
    if (found.info.has_double || !in_double) {
      chosen.push_back(found);
    } else {
      log_warning(fmt::format("{} has no FP64, so it is left out; --precision single takes it in", found.info.name));
    }
  }
  return open_for_good(chosen);
}

Job fitted_with_warning(const Device& device, const Job& wanted) {
  // The warning comes first, since it explains why a view may then be refused as too deep.
  if (!device.info().has_double && !wanted.scene.iteration.precision) {
    log_warning(fmt::format("{} has no FP64, so this run takes single precision; --precision single silences this",
                            device.info().name));
  }
  return fitted_to(device.info(), wanted);
}

}  // namespace escapade
