#include "render/shortage.hpp"

#include <fmt/format.h>

#include "device/opencl_error.hpp"

namespace escapade {

std::vector<std::string> shrink_bands_to_fit(std::span<Device* const> devices, Execution execution,
                                             const std::function<std::uint64_t(const Execution&)>& band_pixels,
                                             const std::function<void(const Execution&)>& attempt) {
  std::vector<std::string> warnings;
  for (;;) {
    try {
      attempt(execution);
      return warnings;
    } catch (const cl::Error&) {
      if (!is_out_of_memory(std::current_exception())) throw;
      const std::uint64_t too_many = band_pixels(execution);
      execution.band_pixels = divide_up(too_many, 4);
      if (band_pixels(execution) >= too_many) throw;
    }
    // A driver frees a buffer only after the commands that use it. A lost device, which may look like a full one,
    // fails here.
    for (Device* device : devices) device->queue().finish();
    warnings = {
        fmt::format("device memory ran short, so this run took smaller bands; --band-pixels {} starts with them",
                    *execution.band_pixels)};
  }
}

}  // namespace escapade
