// What the rest of the program knows about a device. Vendor quirks end here.
#pragma once

#include <cstdint>
#include <string>

#include "device/tuning.hpp"

namespace escapade {

enum class DeviceKind { Gpu, Cpu, Other };

struct DeviceInfo {
  unsigned index = 0;  // As `escapade devices` lists it.
  std::string name;
  std::string platform;
  std::string driver;
  DeviceKind kind = DeviceKind::Other;
  unsigned compute_units = 1;
  unsigned clock_mhz = 0;
  std::uint64_t memory = 0;  // Bytes, like the next two.
  std::uint64_t max_allocation = 0;
  std::uint64_t local_memory = 0;
  unsigned max_group_size = 1;
  bool has_double = false;
  bool shares_host_memory = false;
  bool is_pocl = false;         // PoCL keeps a cache of its own, which needs care.
  bool has_ptx = false;         // Inline PTX compiles.
  bool has_sub_groups = false;  // cl_khr_subgroups.
  unsigned warp_width = 1;      // Work-items that run in lockstep: 32 or 64 on a GPU, 1 on a CPU.
  unsigned vector_bytes = 0;    // Of a CPU's vector registers, if its compiler takes Clang's vector types; else 0.
  // Cautious guesses of fused multiply-adds a second, from the data sheet. They rank devices and size first launches.
  double double_rate = 0;
  double single_rate = 0;
  // For a device without FP64, the index and the name of the fastest one that has it; empty when there is none.
  std::string other_with_double;
  Tuning tuning;
};

}  // namespace escapade
