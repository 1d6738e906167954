#include "open_device.hpp"

#include <memory>

#include "console.hpp"
#include "device/discovery.hpp"

namespace escapade {

Device& open_device(std::string_view choice) {
  const DeviceList list = find_devices();
  const FoundDevice& found = choose_device(list, choice);
  if (!list.advice.empty() && choice == "auto") log_warning(list.advice);
  static std::vector<std::unique_ptr<Device>> opened;
  return *opened.emplace_back(std::make_unique<Device>(found));
}

}  // namespace escapade
