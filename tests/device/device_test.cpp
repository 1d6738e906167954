#include <fmt/format.h>
#include <gmock/gmock.h>
#include <spawn.h>
#include <sys/wait.h>
#include <unistd.h>

#include <array>
#include <future>
#include <numeric>

#include "base/error.hpp"
#include "device/buffer.hpp"
#include "device/discovery.hpp"
#include "device/opencl_error.hpp"
#include "device/pocl_cache.hpp"
#include "device/small_files.hpp"
#include "support/scratch_folder.hpp"

namespace escapade {
namespace {

namespace fs = std::filesystem;
using testing::HasSubstr;

Device open_device() {
  register_hidden_drivers();
  return Device(choose_device(find_devices(), "auto"));
}

ProgramSource squares() {
  return ProgramSource().append("squares.cl",
                                "kernel void square(global int* x) { x[get_global_id(0)] *= x[get_global_id(0)]; }");
}

// Drivers read the environment once, so some tests run another in a new process. `settings` are arguments of env.
bool passes_alone(std::string_view test, std::vector<std::string> settings) {
  settings.insert(settings.begin(), {"env", "-u", "POCL_CACHE_DIR"});
  settings.insert(settings.end(),
                  {fs::read_symlink("/proc/self/exe"), "--gtest_brief=1", fmt::format("--gtest_filter={}", test)});
  std::vector<char*> arguments(settings.size() + 1);
  std::ranges::transform(settings, arguments.begin(), [](std::string& word) { return word.data(); });
  pid_t child = 0;
  int status = -1;
  if (posix_spawnp(&child, "env", nullptr, nullptr, arguments.data(), environ) == 0) waitpid(child, &status, 0);
  return status == 0;
}

TEST(Device, RunsAKernel) {
  Device device = open_device();
  std::array numbers = {2, -3, 5};
  const cl::Buffer buffer = device.allocate(sizeof numbers);
  cl::Kernel kernel(device.program(squares()), "square");
  kernel.setArg(0, buffer);
  device.queue().enqueueWriteBuffer(buffer, CL_TRUE, 0, sizeof numbers, numbers.data());
  device.queue().enqueueNDRangeKernel(kernel, cl::NullRange, numbers.size(), 1);
  device.queue().enqueueReadBuffer(buffer, CL_TRUE, 0, sizeof numbers, numbers.data());
  EXPECT_THAT(numbers, testing::ElementsAre(4, 9, 25));
}

TEST(Device, LeavesADriverNoLargeUploadToKeepOnTheHost) {
  Device device = open_device();
  for (const std::size_t count : {1, 1'000'000}) {
    std::vector<int> numbers(count);
    std::iota(numbers.begin(), numbers.end(), 7);
    const cl::Buffer buffer = upload(device, numbers);
    EXPECT_EQ(read_buffer<int>(device, buffer, count), numbers);
    EXPECT_EQ((buffer.getInfo<CL_MEM_FLAGS>() & CL_MEM_COPY_HOST_PTR) != 0, count == 1);
  }
}

TEST(Device, CompilesAProgramOnceEver) {
  const ScratchFolder unique;
  const ProgramSource source = squares().append("note", "// " + unique.path().string());
  Device first = open_device();
  EXPECT_EQ(first.program(source)(), first.program(source)());
  EXPECT_EQ(first.programs_compiled(), 1);
  Device second = open_device();
  EXPECT_EQ(second.program(source).getInfo<CL_PROGRAM_KERNEL_NAMES>(), "square");
  EXPECT_EQ(second.programs_compiled(), 0);
}

TEST(Device, ABuildErrorNamesTheRealFileAndLine) {
  Device device = open_device();
  const ProgramSource source = squares().append("kernels/broken.cl", "\n\nkernel void f() { undeclared = 1; }");
  EXPECT_THAT([&] { device.program(source); }, testing::ThrowsMessage<RunError>(testing::AllOf(
                                                   HasSubstr("kernels/broken.cl:3"), HasSubstr("undeclared"))));
}

TEST(Device, ABufferPastTheLimitIsRefusedInWords) {
  const Device device = open_device();
  EXPECT_THAT([&] { (void)device.allocate(device.info().max_allocation + 1); },
              testing::ThrowsMessage<RunError>(HasSubstr("--size")));
}

TEST(Device, DoublesCanBeHidden) {
  setenv("ESCAPADE_HIDE_FP64", "1", 1);
  const DeviceInfo info = open_device().info();
  unsetenv("ESCAPADE_HIDE_FP64");
  EXPECT_FALSE(info.has_double);
  EXPECT_EQ(info.double_rate, 0);
  EXPECT_GT(info.single_rate, 0);
}

TEST(Device, SurvivesDamageToAnyKindOfCachedFile) {
  const ScratchFolder cache;
  const std::string setting = "XDG_CACHE_HOME=" + cache.path().string();
  ASSERT_TRUE(passes_alone("Device.RunsAKernel", {setting}));
  const std::vector<fs::path> sound = cache.files();
  sweep_pocl_cache(cache.path() / "escapade");
  EXPECT_THAT(cache.files(), testing::UnorderedElementsAreArray(sound));
  for (const std::string_view extension : {".so", ".bc", ".program", ""}) {
    for (const fs::path& file : cache.files()) {
      if (file.string().ends_with(extension)) fs::resize_file(file, fs::file_size(file) / 2);
    }
    EXPECT_TRUE(passes_alone("Device.RunsAKernel", {setting})) << extension;
  }
}

TEST(Device, EightProcessesFillOneCacheAtOnce) {
  const ScratchFolder cache;
  std::array<std::future<bool>, 8> runs;
  for (auto& run : runs) {
    run = std::async(std::launch::async,
                     [&] { return passes_alone("Device.RunsAKernel", {"XDG_CACHE_HOME=" + cache.path().string()}); });
  }
  for (auto& run : runs) EXPECT_TRUE(run.get());
  EXPECT_EQ(try_list(cache.path() / "escapade/programs").size(), 1);
}

TEST(Device, WorksWithNoHomeAndAnUnusableCacheFolder) {
  const ScratchFolder temporary;
  temporary.write("file");
  const std::string folder = temporary.path();
  EXPECT_TRUE(
      passes_alone("Device.RunsAKernel", {"-u", "HOME", "XDG_CACHE_HOME=" + folder + "/file", "TMPDIR=" + folder}));
  EXPECT_EQ(try_list(temporary.path() / fmt::format("escapade-{}/programs", geteuid())).size(), 1);
}

[[noreturn]] void open_without_drivers() {
  setenv("OCL_ICD_VENDORS", "/dev/null/vendors", 1);
  unsetenv("OCL_ICD_FILENAMES");
  try {
    open_device();
  } catch (const RunError& error) {
    fmt::print(stderr, "{}\n", error.what());
  }
  std::_Exit(0);
}

TEST(Device, WithNoPlatformSaysWhatToInstall) {
  // This style starts a new process, whose loader has not yet looked for drivers.
  GTEST_FLAG_SET(death_test_style, "threadsafe");
  EXPECT_EXIT(open_without_drivers(), testing::ExitedWithCode(0), "install .*pocl-opencl-icd");
}

TEST(OpenclError, NamesTheCallTheCodeAndTheWayOut) {
  EXPECT_THAT(describe(cl::Error(-4, "clCreateBuffer")),
              testing::StartsWith("clCreateBuffer failed with CL_MEM_OBJECT_ALLOCATION_FAILURE: memory"));
  EXPECT_EQ(describe(cl::Error(-9999, "clFinish")),
            "clFinish failed with OpenCL error -9999: run again, or try another --device");
}

}  // namespace
}  // namespace escapade
