#include "device/device.hpp"

#include <algorithm>
#include <cstdlib>
#include <memory>
#include <optional>
#include <utility>

#include "base/parallel.hpp"
#include "base/size.hpp"
#include "base/text.hpp"
#include "device/disk_cache.hpp"
#include "device/pocl_cache.hpp"

namespace escapade {
namespace {

std::string build_options(const DeviceInfo& device, const ProgramSource& source) {
  // Without -w, PoCL prints a count of warnings on the user's terminal.
  std::string options = "-cl-std=CL1.2 -w";
  if (source.rounds_correctly() && device.can_round_correctly) options += " -cl-fp32-correctly-rounded-divide-sqrt";
  const bool limited = device.has_ptx && source.most_registers() > 0;
  return limited ? fmt::format("{} -cl-nv-maxrregcount={}", options, source.most_registers()) : options;
}

cl::Program compile(const Device& device, const std::string& source, const std::string& options) {
  // PoCL now and then fails a build when another process writes the same file of its cache at that moment.
  for (int tries_left = device.info().is_pocl ? 2 : 1;;) {
    cl::Program program(device.context(), source);
    try {
      program.build({device.handle()}, options.c_str());
      return program;
    } catch (const cl::BuildError&) {
      if (--tries_left > 0) continue;
      const std::string log = program.getBuildInfo<CL_PROGRAM_BUILD_LOG>(device.handle());
      throw BuildFailure("{} cannot build a kernel; try another --device, or a newer driver:\n{}", device.info().name,
                         trim(log));
    }
  }
}

// A driver may refuse a sound binary, as after an update that kept its version number.
std::optional<cl::Program> load_binary(const Device& device, const std::string& binary, const std::string& options) {
  try {
    cl::Program program(device.context(), {device.handle()}, cl::Program::Binaries{{binary.begin(), binary.end()}});
    program.build({device.handle()}, options.c_str());
    return program;
  } catch (const cl::Error&) {
    return std::nullopt;
  }
}

// Returns "" when the driver gives no binary.
std::string binary_of(const cl::Program& program) {
  try {
    const cl::Program::Binaries binaries = program.getInfo<CL_PROGRAM_BINARIES>();
    return binaries.empty() ? "" : std::string(binaries[0].begin(), binaries[0].end());
  } catch (const cl::Error&) {
    return "";
  }
}

cl::Buffer in_huge_pages(const cl::Context& context, std::size_t bytes) {
  const std::size_t whole = round_up(bytes, huge_page);
  std::unique_ptr<void, decltype(&std::free)> memory(std::aligned_alloc(huge_page, whole), &std::free);
  if (!memory) throw cl::Error(CL_MEM_OBJECT_ALLOCATION_FAILURE, "allocating a buffer");
  prefault(memory.get(), whole);
  cl::Buffer buffer(context, CL_MEM_READ_WRITE | CL_MEM_USE_HOST_PTR, bytes, memory.get());
  buffer.setDestructorCallback([](cl_mem, void* owned) { std::free(owned); }, memory.release());
  return buffer;
}

}  // namespace

Device::Device(FoundDevice found)
    : found_(std::move(found)),
      context_(found_.handle),
      queue_(context_, found_.handle, CL_QUEUE_PROFILING_ENABLE),
      download_queue_(context_, found_.handle, CL_QUEUE_PROFILING_ENABLE) {}

Device Device::beside() const {
  Device other = *this;
  std::swap(other.queue_, other.download_queue_);
  return other;
}

Device Device::with_new_queue() const {
  Device other = *this;
  other.queue_ = other.download_queue_ = cl::CommandQueue(context_, handle(), CL_QUEUE_PROFILING_ENABLE);
  return other;
}

void Device::await_queue() {
  cl::Event reached;
  queue_.enqueueMarkerWithWaitList(nullptr, &reached);
  reached.wait();
}

cl::Program Device::program(const ProgramSource& source) {
  const std::lock_guard lock(programs_->building);
  std::map<std::string, cl::Program>& programs = programs_->by_source;
  if (const auto known = programs.find(source.text()); known != programs.end()) return known->second;

  const std::filesystem::path folder = cache_folder();
  const DiskCache cache(folder.empty() ? folder : folder / "programs");
  const std::string options = build_options(info(), source);
  const std::string key = program_key(info(), options, source.text());
  const auto load = [&] {
    const std::optional<std::string> binary = cache.load(key);
    if (binary && info().is_pocl) check_pocl_program(folder, *binary);
    return binary ? load_binary(*this, *binary, options) : std::nullopt;
  };
  if (const auto loaded = load()) return programs[source.text()] = *loaded;

  programs_->observer(true);
  const auto tell_of_end = [](Device* device) { device->programs_->observer(false); };
  const std::unique_ptr<Device, decltype(tell_of_end)> compiling(this, tell_of_end);
  // One process compiles while the others wait, since PoCL can crash in packing a binary that another is running.
  const Descriptor turn = cache.lock(key);
  if (const auto loaded = load()) return programs[source.text()] = *loaded;
  if (info().is_pocl) sweep_pocl_cache(folder);
  const cl::Program built = compile(*this, source.text(), options);
  ++programs_->compiled;
  if (const std::string binary = binary_of(built); !binary.empty()) cache.store(key, binary);
  return programs[source.text()] = built;
}

std::uint32_t Device::group_limit(cl::Program program) const {
  std::size_t limit = info().max_group_size;
  std::vector<cl::Kernel> kernels;
  program.createKernels(&kernels);
  for (const cl::Kernel& kernel : kernels) {
    limit = std::min(limit, kernel.getWorkGroupInfo<CL_KERNEL_WORK_GROUP_SIZE>(handle()));
  }
  return static_cast<std::uint32_t>(limit);
}

cl::Buffer Device::allocate(std::size_t bytes) const {
  if (bytes > info().max_allocation) {
    throw RunError("{} allows buffers of {} MiB, and this job needs {} MiB; try a smaller --size or another --device",
                   info().name, info().max_allocation >> 20, bytes >> 20);
  }
  if (info().tuning.wants_huge_pages && bytes >= huge_page) return in_huge_pages(context_, bytes);
  // OpenCL has no empty buffer.
  return {context_, CL_MEM_READ_WRITE, std::max<std::size_t>(bytes, 1)};
}

}  // namespace escapade
