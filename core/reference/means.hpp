// Says where a reference is computed and kept. Nothing here changes an entry.
#pragma once

#include <array>

#include "base/names.hpp"
#include "base/time.hpp"
#include "device/disk_cache.hpp"
#include "reference/steppers/stepper.hpp"

namespace escapade {

enum class ReferencePlace { Auto, Cpu, Device };
constexpr std::array<Named<ReferencePlace>, 3> reference_place_names{
    {{"auto", ReferencePlace::Auto}, {"cpu", ReferencePlace::Cpu}, {"device", ReferencePlace::Device}}};

// The default means are one thread, and no cache or limit.
struct ReferenceMeans {
  Processors processors;
  DiskCache cache{std::filesystem::path()};
  std::uint64_t memory_budget = UINT64_MAX;  // The orbits may take this many bytes.
  Milliseconds least_time_worth_keeping{30};
  Milliseconds least_time_between_saves{2000};  // An orbit that is not finished is saved as a checkpoint.
};

// Tells whether steps of z² + c at this precision may go to a device, which must then be opened first.
bool may_use_device(ReferencePlace place, mpfr_prec_t bits);

// The device may be null. Throws InputError if it is asked for, and lacks FP64.
Processors processors_for(ReferencePlace place, Device* device);

// Suits the means to this machine.
ReferenceMeans means_for(ReferencePlace place, Device* device, bool uses_cache);

}  // namespace escapade
