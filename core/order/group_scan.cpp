#include "order/group_scan.hpp"

namespace escapade {

std::vector<SubGroups> supported_sub_groups(const DeviceInfo& device) {
  std::vector<SubGroups> forms;
  if (device.has_ptx) forms.push_back(SubGroups::Ptx);
  if (device.has_sub_groups) forms.push_back(SubGroups::Khronos);
  forms.push_back(SubGroups::LocalMemory);
  return forms;
}

SubGroups best_sub_groups(const DeviceInfo& device) { return supported_sub_groups(device).front(); }

void add_group_scan(ProgramSource& source, SubGroups form, std::uint32_t group_size) {
  source.define("GROUP_SIZE", group_size)
      .define("SUB_GROUPS_KHRONOS", form == SubGroups::Khronos)
      .define("SUB_GROUPS_PTX", form == SubGroups::Ptx)
      .include("group_scan.cl");
}

}  // namespace escapade
