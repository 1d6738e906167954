// Gives a program group_exclusive_sum() of kernels/primitives/group_scan.cl, in a form that the device can run.
#pragma once

#include <cstdint>
#include <functional>
#include <vector>

#include "device/device.hpp"

namespace escapade {

// Neighboring work-items exchange values in one of these ways.
enum class SubGroups { Khronos, Ptx, LocalMemory };

// Returns the device's forms, with the fastest first. Every device has LocalMemory.
std::vector<SubGroups> supported_sub_groups(const DeviceInfo& device);
inline SubGroups best_sub_groups(const DeviceInfo& device) { return supported_sub_groups(device).front(); }

// A program whose work-items cooperate is compiled for one shape of work-group.
struct GroupShape {
  SubGroups sub_groups = SubGroups::LocalMemory;
  std::uint32_t size = 1;

  friend bool operator==(const GroupShape&, const GroupShape&) = default;
};

// Starts a program with the scan, and defines GROUP_SIZE. Groups may be launched with any size up to it.
ProgramSource group_scan_program(const GroupShape& shape);

// Builds the source that `source_for` returns for the shape. It falls back to local memory when the compiler refuses
// another form, and to smaller groups when the kernels need them. `source_for` may lower the size too, and `shape` ends
// as the shape that was built.
cl::Program build_for_groups(Device& device, GroupShape& shape,
                             const std::function<ProgramSource(GroupShape&)>& source_for);

}  // namespace escapade
