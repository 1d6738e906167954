#include "device/discovery.hpp"

#include <gmock/gmock.h>

#include "base/error.hpp"
#include "device/drivers.hpp"
#include "device/quirks.hpp"
#include "device/small_files.hpp"
#include "support/scratch_folder.hpp"

namespace escapade {
namespace {

using testing::HasSubstr;

DeviceList list_of(const std::vector<DeviceInfo>& infos) {
  DeviceList list;
  for (DeviceInfo info : infos) {
    info.index = list.devices.size();
    list.devices.push_back({{}, info});
  }
  return list;
}

DeviceList workstation() {
  return list_of(
      {{.name = "EPYC", .platform = "Portable Computing Language", .kind = DeviceKind::Cpu, .double_rate = 9},
       {.name = "NVIDIA RTX 4090", .kind = DeviceKind::Gpu, .double_rate = 1, .single_rate = 80},
       {.name = "NVIDIA A100", .kind = DeviceKind::Gpu, .double_rate = 5, .single_rate = 10}});
}

TEST(ChooseDevice, TakesKindsIndexesAndPartsOfNamesInAnyCase) {
  const DeviceList list = workstation();
  const std::map<std::string, unsigned> choices = {{"auto", 2}, {"GPU", 2},  {" cpu ", 0},  {"1", 1},       {"0", 0},
                                                   {"rtx", 1},  {"4090", 1}, {"nvidia", 2}, {"portable", 0}};
  for (const auto& [choice, index] : choices) EXPECT_EQ(choose_device(list, choice).info.index, index) << choice;
}

TEST(ChooseDevice, RanksBySpeedInThePrecisionOfTheJob) {
  EXPECT_EQ(choose_device(workstation(), "auto", Need::Single).info.name, "NVIDIA RTX 4090");
  EXPECT_EQ(choose_device(workstation(), "auto", Need::Double).info.name, "NVIDIA A100");
  const DeviceInfo cpu{.kind = DeviceKind::Cpu, .double_rate = 100, .single_rate = 200};
  const DeviceList slow_doubles = list_of({cpu, {.kind = DeviceKind::Gpu, .double_rate = 6, .single_rate = 900}});
  EXPECT_EQ(choose_device(slow_doubles, "auto").info.index, 0);
  EXPECT_EQ(choose_device(slow_doubles, "auto", Need::Single).info.index, 1);
  const DeviceList no_doubles = list_of({cpu, {.kind = DeviceKind::Gpu, .single_rate = 900}});
  EXPECT_EQ(choose_device(no_doubles, "auto").info.index, 1);
  EXPECT_EQ(choose_device(no_doubles, "auto", Need::Double).info.index, 0);
}

TEST(ChooseDevice, WithoutAGpuAutoTakesTheFastestDeviceAndTheFirstOfEquals) {
  const DeviceList list = list_of({{.double_rate = 1}, {.double_rate = 2}, {.double_rate = 2}});
  EXPECT_EQ(choose_device(list, "auto").info.index, 1);
}

TEST(ChooseDevice, AFailedChoiceListsTheDevices) {
  const DeviceList list = workstation();
  for (const char* choice : {"", "4", "-1", "radeon", "99999999999999999999"}) {
    EXPECT_THAT([&] { choose_device(list, choice); },
                testing::ThrowsMessage<InputError>(HasSubstr("0 (EPYC), 1 (NVIDIA RTX 4090) or 2 (NVIDIA A100)")));
  }
}

TEST(ChooseDevice, AskingForAMissingGpuGivesTheAdvice) {
  DeviceList list = list_of({{.kind = DeviceKind::Cpu}});
  list.advice = "install a driver";
  EXPECT_THAT([&] { choose_device(list, "gpu"); }, testing::ThrowsMessage<InputError>(HasSubstr(list.advice)));
}

TEST(Quirks, NvidiaLanesGiveTheRatesOfTheDataSheets) {
  const auto teraflops = [](double lanes, int units, double gigahertz) { return 2 * lanes * units * gigahertz / 1000; };
  EXPECT_NEAR(teraflops(nvidia_lanes(9, 0).doubles, 132, 1.98), 33.5, 0.1);  // H100
  EXPECT_NEAR(teraflops(nvidia_lanes(8, 0).doubles, 108, 1.41), 9.7, 0.1);   // A100
  EXPECT_NEAR(teraflops(nvidia_lanes(8, 0).singles, 108, 1.41), 19.5, 0.1);
  EXPECT_NEAR(teraflops(nvidia_lanes(8, 9).doubles, 128, 2.52), 1.3, 0.1);  // RTX 4090
  EXPECT_NEAR(teraflops(nvidia_lanes(8, 9).singles, 128, 2.52), 82.6, 0.1);
}

class HiddenDriver : public testing::Test {
 protected:
  HiddenDriver() { root.write("etc/OpenCL/vendors/pocl.icd", "libpocl.so.2\n"); }

  static constexpr const char* library = "usr/local/nvidia/lib64/libnvidia-opencl.so.1";
  ScratchFolder root;
  Machine machine{.root = root.path(), .cache = root.path() / "cache"};
};

TEST_F(HiddenDriver, IsShownBesideTheRegisteredOnes) {
  root.write(library);
  const Settings settings = loader_settings(machine);
  EXPECT_EQ(settings.at("OCL_ICD_FILENAMES"), root.path() / library);
  std::vector<std::string> lines;
  for (const auto& file : try_list(settings.at("OPENCL_VENDOR_PATH"))) lines.push_back(try_read(file, 1000).value());
  EXPECT_THAT(lines, testing::UnorderedElementsAre("libpocl.so.2\n", (root.path() / library).string() + "\n"));
  EXPECT_EQ(loader_settings(machine), settings);
}

TEST_F(HiddenDriver, IsFoundThroughTheLinkersCacheAndPath) {
  root.write("etc/ld.so.cache", "glibc-ld.so.cache1.1 libc.so.6 libnvidia-opencl.so.1");
  EXPECT_EQ(loader_settings(machine).at("OCL_ICD_FILENAMES"), "libnvidia-opencl.so.1");
  root.write("opt/libnvidia-opencl.so.1");
  machine.environment["LD_LIBRARY_PATH"] = "::" + (root.path() / "opt").string();
  EXPECT_EQ(loader_settings(machine).at("OCL_ICD_FILENAMES"), root.path() / "opt/libnvidia-opencl.so.1");
}

TEST_F(HiddenDriver, IsNamedDirectlyWhenNothingCanBeWritten) {
  root.write(library);
  machine.cache.clear();
  EXPECT_EQ(loader_settings(machine).at("OCL_ICD_VENDORS"), root.path() / library);
}

TEST_F(HiddenDriver, NothingChangesWhenItIsAbsentOrRegistered) {
  EXPECT_TRUE(loader_settings(machine).empty());
  root.write(library);
  root.write("etc/OpenCL/vendors/gpu.icd", "libnvidia-opencl.so.1\n");
  EXPECT_TRUE(loader_settings(machine).empty());
}

TEST_F(HiddenDriver, AUsersOwnVariableIsKeptAndNamedInTheAdvice) {
  root.write(library);
  root.write("dev/nvidiactl");
  for (const char* variable : {"OCL_ICD_VENDORS", "OPENCL_VENDOR_PATH"}) {
    machine.environment = {{variable, "/mine"}};
    EXPECT_TRUE(loader_settings(machine).empty());
    EXPECT_THAT(missing_gpu_advice(machine), HasSubstr(variable));
  }
}

TEST_F(HiddenDriver, AListOfFurtherDriversIsAddedTo) {
  root.write(library);
  machine.environment = {{"OCL_ICD_FILENAMES", "mine.so"}};
  EXPECT_EQ(loader_settings(machine).at("OCL_ICD_FILENAMES"), "mine.so:" + (root.path() / library).string());
  machine.environment = {{"OCL_ICD_FILENAMES", "libnvidia-opencl.so.1"}};
  EXPECT_EQ(loader_settings(machine).at("OCL_ICD_FILENAMES"), "libnvidia-opencl.so.1");
  EXPECT_TRUE(loader_settings(machine).contains("OPENCL_VENDOR_PATH"));
}

TEST_F(HiddenDriver, AdviceFitsTheGpuThatIsThere) {
  root.write("sys/class/drm/renderD128/device/vendor", "0x8086\n");
  EXPECT_EQ(missing_gpu_advice(machine), "");
  root.write("dev/dri/renderD128");
  EXPECT_THAT(missing_gpu_advice(machine), HasSubstr("intel-opencl-icd"));
  EXPECT_THAT(missing_gpu_advice(machine), HasSubstr("RUSTICL_ENABLE=iris RUSTICL_FEATURES=fp64"));
  root.write("dev/nvidiactl");
  EXPECT_THAT(missing_gpu_advice(machine), HasSubstr("NVIDIA_DRIVER_CAPABILITIES"));
  root.write(library);
  EXPECT_THAT(missing_gpu_advice(machine), HasSubstr("nvidia-smi"));
}

}  // namespace
}  // namespace escapade
