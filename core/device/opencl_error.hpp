// Describes and classifies the errors of OpenCL calls.
#pragma once

#include <CL/opencl.hpp>
#include <exception>
#include <string>

namespace escapade {

// Returns the message for a failure of any kind. That of an OpenCL call has the call, the name of its error code and,
// where there is one, the remedy.
std::string describe(const std::exception& failure);

// Tells whether the same work might succeed with smaller buffers. Some drivers allocate a buffer only at its first use,
// so any call can run out of memory.
bool is_out_of_memory(const std::exception_ptr& failure);

}  // namespace escapade
