// Implements the `devices` command, which lists the OpenCL devices as text or as JSON.
#include <nlohmann/json.hpp>

#include "base/names.hpp"
#include "cli/console.hpp"
#include "device/discovery.hpp"

namespace escapade {
namespace {

constexpr std::array<Named<DeviceKind>, 3> kind_names{
    {{"gpu", DeviceKind::Gpu}, {"cpu", DeviceKind::Cpu}, {"other", DeviceKind::Other}}};

std::string devices_as_json(const DeviceList& list, unsigned default_index) {
  nlohmann::ordered_json devices;
  for (const auto& [handle, info] : list.devices) {
    devices.push_back({{"index", info.index},
                       {"name", info.name},
                       {"type", name_of(kind_names, info.kind)},
                       {"default", info.index == default_index},
                       {"platform", info.platform},
                       {"driver", info.driver},
                       {"compute_units", info.compute_units},
                       {"memory_bytes", info.memory},
                       {"fp64", info.has_double}});
  }
  return devices.dump(2, ' ', false, nlohmann::json::error_handler_t::replace) + "\n";
}

std::string devices_as_text(const DeviceList& list, unsigned default_index) {
  std::string text;
  for (const auto& [handle, info] : list.devices) {
    const bool is_default = info.index == default_index;
    text += fmt::format("{} {}  {}  {}{}\n          {} {}, {} compute units, {:.1f} GiB, {}\n", is_default ? '*' : ' ',
                        info.index, name_of(kind_names, info.kind), info.name, is_default ? " (default)" : "",
                        info.platform, info.driver, info.compute_units, static_cast<double>(info.memory) / (1U << 30),
                        info.has_double ? "FP64" : "no FP64");
  }
  return text;
}

void run_devices(const Arguments& arguments) {
  const DeviceList list = find_devices();
  const unsigned default_index = choose_device(list, "auto").info.index;
  print_data(arguments.has("json") ? devices_as_json(list, default_index) : devices_as_text(list, default_index));
  if (!list.advice.empty()) log_warning(list.advice);
}

}  // namespace

Command devices_command() {
  return {"devices",
          "List the OpenCL devices, with the default one marked",
          {},
          {{"json", "Output", "", "Print JSON"}},
          run_devices};
}

}  // namespace escapade
