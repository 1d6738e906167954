// Opens a device, and provides its context, queues, programs and buffers.
#pragma once

#include <CL/opencl.hpp>
#include <functional>
#include <map>
#include <memory>
#include <mutex>
#include <string>

#include "base/error.hpp"
#include "device/device_info.hpp"
#include "device/program_source.hpp"

namespace escapade {

struct FoundDevice {
  cl::Device handle;
  DeviceInfo info;
};

// The driver's compiler refuses a program. The message quotes its log.
class BuildFailure : public RunError {
  using RunError::RunError;
};

class Device {
 public:
  explicit Device(FoundDevice found);

  [[nodiscard]] const DeviceInfo& info() const { return found_.info; }
  [[nodiscard]] const cl::Device& handle() const { return found_.handle; }
  [[nodiscard]] const cl::Context& context() const { return context_; }
  // Both queues are in order and have profiling on. Downloads have their own, so that they overlap kernels.
  cl::CommandQueue& queue() { return queue_; }
  cl::CommandQueue& download_queue() { return download_queue_; }
  void await_queue();
  // Gives this device with its queues swapped, for kernels that are to run beside this one's. They share programs.
  [[nodiscard]] Device beside() const;
  // Gives this device with one new queue for both kernels and downloads. They share programs too.
  [[nodiscard]] Device with_new_queue() const;

  // Returns the built program from memory, else from the cache on disk, else from the compiler. Throws BuildFailure.
  cl::Program program(const ProgramSource& source);
  // Returns the largest work-group size that all of the program's kernels accept.
  [[nodiscard]] std::uint32_t group_limit(cl::Program program) const;
  // The observer is called with true before a compilation, which may take seconds, and with false after it.
  void observe_compiler(std::function<void(bool)> observer) { programs_->observer = std::move(observer); }
  // Counts the programs that were found in no cache.
  [[nodiscard]] unsigned programs_compiled() const { return programs_->compiled; }

  [[nodiscard]] cl::Buffer allocate(std::size_t bytes) const;

 private:
  struct Programs {
    std::mutex building;
    std::map<std::string, cl::Program> by_source;
    unsigned compiled = 0;
    std::function<void(bool)> observer = [](bool) {};
  };

  FoundDevice found_;
  cl::Context context_;
  cl::CommandQueue queue_;
  cl::CommandQueue download_queue_;
  std::shared_ptr<Programs> programs_ = std::make_shared<Programs>();
};

}  // namespace escapade
