// Describes a device to the rest of the program, in terms that are the same for every vendor.
#pragma once

#include <cstdint>
#include <string>

namespace escapade {

enum class DeviceKind { Gpu, Cpu, Other };

// These are all the choices that differ between CPUs and GPUs. None of them changes a count.
struct Tuning {
  // These count the orbits of a work-item in the tuned kernel, and its pixels in the shading kernels.
  std::uint32_t double_lanes = 1;
  std::uint32_t single_lanes = 1;
  std::uint32_t shade_lanes = 1;
  std::uint32_t bytes_at_once = 0;  // A pool steps vectors side by side while their x fits into so many bytes.
  // These are work-group sizes.
  std::uint32_t iterate_group = 1;
  std::uint32_t shade_group = 1;
  std::uint32_t stage_group = 1;
  std::uint64_t band_pixels = 0;    // A band has this many pixels, if they fit in memory.
  std::uint64_t lanes_at_once = 0;  // Compaction gains nothing with no more orbits than this.
  double scalar_slowdown = 1;       // Scalar code is this much slower, since it leaves a CPU's SIMD units idle.
  // A CPU core runs a group's work-items one after another, so each should read a contiguous range and share nothing.
  bool runs_items_in_turn = false;
  bool doubles_by_exponent = false;  // The idle integer unit can double a number by incrementing its exponent.
  bool pins_host_memory = false;
  bool wants_huge_pages = false;
};

struct DeviceInfo {
  unsigned index = 0;  // `escapade devices` lists the device under this index.
  std::string name;
  std::string platform;
  std::string driver;
  DeviceKind kind = DeviceKind::Other;
  unsigned compute_units = 1;
  unsigned clock_mhz = 0;
  std::uint64_t memory = 0;  // The three memory sizes are in bytes.
  std::uint64_t max_allocation = 0;
  std::uint64_t local_memory = 0;
  unsigned max_group_size = 1;
  bool has_double = false;
  bool can_round_correctly = false;  // Division and roots of floats can be correctly rounded.
  bool shares_host_memory = false;
  bool is_pocl = false;         // PoCL keeps a cache of its own, which needs care.
  bool has_ptx = false;         // The compiler accepts inline PTX.
  bool has_sub_groups = false;  // The device has cl_khr_subgroups.
  unsigned warp_width = 1;      // This many work-items run in lockstep: 32 or 64 on a GPU, and 1 on a CPU.
  unsigned vector_bytes = 0;    // A CPU's SIMD registers have this size. It is 0 without Clang's vector types.
  // The rates are low estimates of fused multiply-adds a second. They rank devices and size the first launches.
  double double_rate = 0;
  double single_rate = 0;
  // On a device without FP64, this gives the index and the name of the fastest device with it, if there is one.
  std::string other_with_double;
  Tuning tuning;
};

}  // namespace escapade
