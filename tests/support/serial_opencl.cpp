// A library for LD_PRELOAD that lets one thread at a time into the driver. OpenCL allows calls from several threads,
// but Oclgrind 21.10 crashes when one of them loads a program while another makes a kernel.
#include <CL/cl.h>
#include <dlfcn.h>

#include <mutex>

namespace {

// A driver may call its own entry points.
std::recursive_mutex driver_mutex;

template <class Result, class... Arguments>
Result call_serially(const char* name, Arguments... arguments) {
  const auto next = reinterpret_cast<Result (*)(Arguments...)>(dlsym(RTLD_NEXT, name));
  const std::lock_guard lock(driver_mutex);
  return next(arguments...);
}

}  // namespace

// A template's friend defines the function with the signature that OpenCL's header gives it. The pointer has it
// emitted.
#define SERIAL(function)                                                                                      \
  template <class>                                                                                            \
  struct function##Definition;                                                                                \
  template <class Result, class... Arguments>                                                                 \
  struct function##Definition<Result(Arguments...)> {                                                         \
    friend Result function(Arguments... arguments) { return call_serially<Result>(#function, arguments...); } \
  };                                                                                                          \
  template struct function##Definition<decltype(function)>;                                                   \
  auto* function##_pointer = &function

// The test vendors_oclgrind checks that these are all the calls that the program makes.
// NOLINTBEGIN
SERIAL(clBuildProgram);
SERIAL(clCreateBuffer);
SERIAL(clCreateCommandQueue);
SERIAL(clCreateContext);
SERIAL(clCreateKernel);
SERIAL(clCreateKernelsInProgram);
SERIAL(clCreateProgramWithBinary);
SERIAL(clCreateProgramWithSource);
SERIAL(clEnqueueBarrierWithWaitList);
SERIAL(clEnqueueCopyBuffer);
SERIAL(clEnqueueCopyBufferRect);
SERIAL(clEnqueueFillBuffer);
SERIAL(clEnqueueMapBuffer);
SERIAL(clEnqueueMarkerWithWaitList);
SERIAL(clEnqueueNDRangeKernel);
SERIAL(clEnqueueReadBuffer);
SERIAL(clEnqueueUnmapMemObject);
SERIAL(clEnqueueWriteBuffer);
SERIAL(clFinish);
SERIAL(clFlush);
SERIAL(clGetCommandQueueInfo);
SERIAL(clGetDeviceIDs);
SERIAL(clGetDeviceInfo);
SERIAL(clGetEventProfilingInfo);
SERIAL(clGetKernelInfo);
SERIAL(clGetKernelWorkGroupInfo);
SERIAL(clGetMemObjectInfo);
SERIAL(clGetPlatformIDs);
SERIAL(clGetPlatformInfo);
SERIAL(clGetProgramBuildInfo);
SERIAL(clGetProgramInfo);
SERIAL(clReleaseCommandQueue);
SERIAL(clReleaseContext);
SERIAL(clReleaseDevice);
SERIAL(clReleaseEvent);
SERIAL(clReleaseKernel);
SERIAL(clReleaseMemObject);
SERIAL(clReleaseProgram);
SERIAL(clRetainCommandQueue);
SERIAL(clRetainContext);
SERIAL(clRetainDevice);
SERIAL(clRetainEvent);
SERIAL(clRetainKernel);
SERIAL(clRetainMemObject);
SERIAL(clRetainProgram);
SERIAL(clSetKernelArg);
SERIAL(clSetMemObjectDestructorCallback);
SERIAL(clWaitForEvents);
// NOLINTEND
