// What the rest of the program knows about a device. Vendor quirks end here.
#pragma once

#include <cstdint>
#include <string>

namespace escapade {

enum class DeviceKind { Gpu, Cpu, Other };

// These are all the choices that differ between CPUs and GPUs. None of them changes a count.
struct Tuning {
  // A work-item of the tuned kernel steps so many orbits side by side, and one of the shading kernels takes so many
  // pixels.
  std::uint32_t double_lanes = 1;
  std::uint32_t single_lanes = 1;
  std::uint32_t shade_lanes = 1;
  // These are the work-items in a group.
  std::uint32_t iterate_group = 1;
  std::uint32_t shade_group = 1;
  std::uint32_t stage_group = 1;
  std::uint64_t band_pixels = 0;    // It is best to work on so many pixels at once, if they fit.
  std::uint64_t lanes_at_once = 0;  // With no more orbits than this, packing the survivors gains nothing.
  double scalar_slowdown = 1;       // Code with one lane leaves most of a CPU's units idle.
  // A core runs a group's work-items one after another, so each does best to read on by itself, with no exchange.
  bool runs_items_in_turn = false;
  bool doubles_by_exponent = false;  // The integer unit is free to double a number.
  bool pins_host_memory = false;
  bool wants_huge_pages = false;
};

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
