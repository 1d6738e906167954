// Names the forms of the group scan, for the tests and the benchmark that try each.
#pragma once

#include <array>

#include "base/names.hpp"
#include "order/group_scan.hpp"

namespace escapade {

inline constexpr std::array<Named<SubGroups>, 3> sub_group_names{{
    {"khronos", SubGroups::Khronos},
    {"ptx", SubGroups::Ptx},
    {"local", SubGroups::LocalMemory},
}};

}  // namespace escapade
