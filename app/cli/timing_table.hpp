// Formats the table of stage times that is printed after a run.
#pragma once

#include <string>

#include "render/report.hpp"

namespace escapade {

std::string timing_table(const Report& report);

}  // namespace escapade
