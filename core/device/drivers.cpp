#include "device/drivers.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <fstream>
#include <string_view>
#include <vector>

#include "base/digest.hpp"
#include "base/text.hpp"
#include "device/disk_cache.hpp"
#include "device/small_files.hpp"

namespace escapade {

namespace fs = std::filesystem;

namespace {

constexpr std::string_view nvidia_library = "libnvidia-opencl.so.1";
constexpr std::array loader_variables = {"OCL_ICD_VENDORS", "OPENCL_VENDOR_PATH"};
// These folders are relative to the root. Containers and WSL mount the host's driver in the first three.
constexpr std::array library_folders = {"usr/local/nvidia/lib64",
                                        "usr/local/nvidia/lib",
                                        "usr/lib/wsl/lib",
                                        "usr/lib/x86_64-linux-gnu",
                                        "usr/lib/aarch64-linux-gnu",
                                        "usr/lib/x86_64-linux-gnu/nvidia/current",
                                        "usr/lib64",
                                        "usr/lib",
                                        "run/opengl-driver/lib"};

struct GpuVendor {
  std::string_view pci_id;
  std::string_view device_file;
  std::string_view advice;
  std::string_view mesa_driver;  // RUSTICL_ENABLE takes this name.
};

constexpr auto gpu_vendors = std::to_array<GpuVendor>({
    {"0x10de", "dev/nvidiactl",
     "an NVIDIA GPU has no OpenCL driver; install nvidia-opencl-icd (Ubuntu: libnvidia-compute-VERSION), or start the "
     "container with NVIDIA_DRIVER_CAPABILITIES=compute,utility",
     ""},
    {"0x1002", "dev/kfd", "an AMD GPU is out of OpenCL's reach; join the group render, and install rocm-opencl-icd",
     "radeonsi"},
    {"0x8086", "", "an Intel GPU is out of OpenCL's reach; join the group render, and install intel-opencl-icd",
     "iris"},
});

std::string text_of(const fs::path& path) {
  constexpr std::uintmax_t longest = 16 << 20;
  return try_read(path, longest).value_or("");
}

bool is_there(const fs::path& path) {
  std::error_code ignored;
  return fs::exists(path, ignored);
}

// Returns the name to pass to dlopen, or "" when the driver is not installed.
std::string find_nvidia_library(const Machine& machine) {
  if (const auto paths = machine.environment.find("LD_LIBRARY_PATH"); paths != machine.environment.end()) {
    for (const fs::path folder : split(paths->second, ':')) {
      if (folder.is_absolute() && is_there(folder / nvidia_library)) return folder / nvidia_library;
    }
  }
  // The linker's cache holds its names as plain strings.
  if (text_of(machine.root / "etc/ld.so.cache").find(nvidia_library) != std::string::npos) {
    return std::string(nvidia_library);
  }
  for (const char* folder : library_folders) {
    const fs::path library = machine.root / folder / nvidia_library;
    if (is_there(library)) return library;
  }
  return "";
}

// Maps the name of each ICD file to the library that it names.
Settings registered_drivers(const Machine& machine) {
  Settings drivers;
  for (const fs::path& file : try_list(machine.root / "etc/OpenCL/vendors")) {
    if (file.extension() == ".icd") drivers[file.filename()] = trim(text_of(file));
  }
  return drivers;
}

std::string users_loader_variable(const Machine& machine) {
  for (const char* variable : loader_variables) {
    if (machine.environment.contains(variable)) return variable;
  }
  return "";
}

// The folder is named after its contents, so that processes and machines that share a cache never disagree on it.
fs::path write_vendors_folder(const fs::path& cache, const Settings& drivers) {
  if (cache.empty()) return {};
  std::string contents;
  for (const auto& [file, library] : drivers) contents += fmt::format("{}\n{}\n", file, library);
  fs::path folder = cache / ("vendors-" + digest_of(contents));
  if (!try_make_folder(folder)) return {};
  for (const auto& [file, library] : drivers) {
    const std::string line = library + '\n';
    if (text_of(folder / file) != line && !try_replace(folder / file, line)) return {};
  }
  return folder;
}

bool has_gpu(const Machine& machine, const GpuVendor& vendor) {
  if (!vendor.device_file.empty() && is_there(machine.root / vendor.device_file)) return true;
  // A container sees all of the host's cards in /sys, but in /dev only those that it may use.
  return std::ranges::any_of(try_list(machine.root / "dev/dri"), [&](const fs::path& node) {
    std::string pci_id;
    std::ifstream(machine.root / "sys/class/drm" / node.filename() / "device/vendor") >> pci_id;
    return pci_id == vendor.pci_id;
  });
}

}  // namespace

Machine this_machine() {
  Machine machine{.cache = cache_folder()};
  std::vector<const char*> variables(loader_variables.begin(), loader_variables.end());
  variables.insert(variables.end(), {"OCL_ICD_FILENAMES", "LD_LIBRARY_PATH", "CUDA_VISIBLE_DEVICES", "POCL_CACHE_DIR"});
  for (const char* variable : variables) {
    if (const std::string value = environment(variable); !value.empty()) machine.environment[variable] = value;
  }
  return machine;
}

Settings loader_settings(const Machine& machine) {
  if (!users_loader_variable(machine).empty()) return {};
  const std::string library = find_nvidia_library(machine);
  if (library.empty()) return {};
  Settings drivers = registered_drivers(machine);
  const auto names_nvidia = [](const std::string& text) { return text.find("libnvidia-opencl") != std::string::npos; };
  if (std::ranges::any_of(drivers, names_nvidia, &Settings::value_type::second)) return {};

  // Khronos's loader, which CUDA ships, adds OCL_ICD_FILENAMES to the registered drivers. ocl-icd 2.3.1 does not know
  // that variable, but reads its ICD files from OPENCL_VENDOR_PATH, which Khronos's loader ignores in turn.
  // CUDA's container images set the first, so it is added to and is no sign that the user has chosen drivers.
  Settings settings = {{"OCL_ICD_FILENAMES", library}};
  if (const auto listed = machine.environment.find("OCL_ICD_FILENAMES"); listed != machine.environment.end()) {
    settings["OCL_ICD_FILENAMES"] = names_nvidia(listed->second) ? listed->second : listed->second + ":" + library;
  }
  drivers["escapade-nvidia.icd"] = library;
  if (const fs::path folder = write_vendors_folder(machine.cache, drivers); !folder.empty()) {
    settings["OPENCL_VENDOR_PATH"] = folder;
  } else {
    // With nowhere to write, ocl-icd can be given only one library, and the GPU matters most.
    settings["OCL_ICD_VENDORS"] = library;
  }
  return settings;
}

std::string missing_gpu_advice(const Machine& machine) {
  const auto* vendor = std::ranges::find_if(gpu_vendors, [&](const GpuVendor& row) { return has_gpu(machine, row); });
  if (vendor == gpu_vendors.end()) return "";
  if (const std::string variable = users_loader_variable(machine); !variable.empty()) {
    return fmt::format("this machine has a GPU, but {} may hide it; unset that variable to use the GPU", variable);
  }
  if (!vendor->mesa_driver.empty()) {
    // Mesa's Rusticl shows a device, and its FP64, only when it is asked to.
    return fmt::format("{}; or install mesa-opencl-icd, and set RUSTICL_ENABLE={} RUSTICL_FEATURES=fp64",
                       vendor->advice, vendor->mesa_driver);
  }
  if (find_nvidia_library(machine).empty()) return std::string(vendor->advice);
  if (machine.environment.contains("CUDA_VISIBLE_DEVICES")) {
    return "NVIDIA's OpenCL driver shows no GPU; check CUDA_VISIBLE_DEVICES, and that nvidia-smi lists the GPU";
  }
  return "NVIDIA's OpenCL driver shows no GPU; check that nvidia-smi works, and that ldconfig -p lists "
         "libnvidia-opencl.so.1";
}

}  // namespace escapade
