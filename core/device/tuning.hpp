// Every choice that differs between CPUs and GPUs. None of them changes a count.
#pragma once

#include <cstdint>

namespace escapade {

struct DeviceInfo;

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

Tuning tuning_for(const DeviceInfo& device);

}  // namespace escapade
