#include "order/group_scan.hpp"

#include <bit>

namespace escapade {

std::vector<SubGroups> supported_sub_groups(const DeviceInfo& device) {
  std::vector<SubGroups> forms;
  if (device.has_ptx) forms.push_back(SubGroups::Ptx);
  if (device.has_sub_groups) forms.push_back(SubGroups::Khronos);
  forms.push_back(SubGroups::LocalMemory);
  return forms;
}

ProgramSource group_scan_program(const GroupShape& shape) {
  return ProgramSource()
      .define("GROUP_SIZE", shape.size)
      .define("SUB_GROUPS_KHRONOS", shape.sub_groups == SubGroups::Khronos)
      .define("SUB_GROUPS_PTX", shape.sub_groups == SubGroups::Ptx)
      .include("primitives/group_scan.cl");
}

cl::Program build_for_groups(Device& device, GroupShape& shape,
                             const std::function<ProgramSource(GroupShape&)>& source_for) {
  for (;;) {
    try {
      cl::Program program = device.program(source_for(shape));
      const std::uint32_t limit = shape.size > 1 ? device.group_limit(program) : 1;
      if (shape.size <= limit) return program;
      shape.size = std::bit_floor(limit);
    } catch (const BuildFailure&) {
      if (shape.sub_groups == SubGroups::LocalMemory) throw;
      shape.sub_groups = SubGroups::LocalMemory;
    }
  }
}

}  // namespace escapade
