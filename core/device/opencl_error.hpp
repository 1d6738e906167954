// Puts a failed OpenCL call into words.
#pragma once

#include <CL/opencl.hpp>
#include <exception>
#include <string>

namespace escapade {

// The call, the name of its error code and, where there is one, the way out.
std::string describe(const cl::Error& error);

// Whether the same work might succeed in smaller buffers. Some drivers allocate a buffer only at its first use, so any
// call can fail in this way.
bool is_out_of_memory(const std::exception_ptr& failure);

}  // namespace escapade
