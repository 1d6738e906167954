// Gives a program group_exclusive_sum() of kernels/group_scan.cl, in a form that the device can run.
#pragma once

#include <array>
#include <cstdint>
#include <vector>

#include "base/names.hpp"
#include "device/device_info.hpp"
#include "device/program_source.hpp"

namespace escapade {

// How neighboring work-items exchange values.
enum class SubGroups { Khronos, Ptx, LocalMemory };

inline constexpr std::array<Named<SubGroups>, 3> sub_group_names{{
    {"khronos", SubGroups::Khronos},
    {"ptx", SubGroups::Ptx},
    {"local", SubGroups::LocalMemory},
}};

// The best comes first. Every device has LocalMemory.
std::vector<SubGroups> supported_sub_groups(const DeviceInfo& device);
SubGroups best_sub_groups(const DeviceInfo& device);

// Defines GROUP_SIZE too. Groups may be launched with any size up to it.
void add_group_scan(ProgramSource& source, SubGroups form, std::uint32_t group_size);

}  // namespace escapade
