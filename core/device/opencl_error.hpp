// Puts a failed OpenCL call into words.
#pragma once

#include <CL/opencl.hpp>
#include <string>

namespace escapade {

// The call, the name of its error code and, where there is one, the way out.
std::string describe(const cl::Error& error);

}  // namespace escapade
