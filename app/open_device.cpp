#include "open_device.hpp"

#include <memory>

#include "console.hpp"
#include "device/discovery.hpp"

namespace escapade {

void begin_work(const Problem& problem) {
  for (const std::string& warning : problem.warnings) log_warning(warning);
  if (problem.reference) problem.reference->start();
}

Device& open_device(std::string_view choice) {
  const DeviceList list = find_devices();
  const FoundDevice& found = choose_device(list, choice);
  if (!list.advice.empty() && choice == "auto") log_warning(list.advice);
  static std::vector<std::unique_ptr<Device>> opened;
  return *opened.emplace_back(std::make_unique<Device>(found));
}

Problem fitted_with_warning(const Device& device, const Problem& wanted) {
  // The warning comes first, since it explains why a view may then be refused as too deep.
  if (!device.info().has_double && !wanted.scene.iteration.precision) {
    log_warning(fmt::format("{} has no FP64, so this run takes single precision; --precision single silences this",
                            device.info().name));
  }
  return fitted_to(device.info(), wanted);
}

}  // namespace escapade
