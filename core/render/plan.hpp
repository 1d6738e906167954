// Every choice that is left to the renderer, made for one device and one problem.
#pragma once

#include <cstdint>
#include <vector>

#include "device/device_info.hpp"
#include "render/execution.hpp"
#include "render/job.hpp"
#include "render/stages/strip_shape.hpp"

namespace escapade {

// Whole rows of a picture that are computed together.
struct Band {
  std::uint32_t top = 0;
  Size size;
};

// What a plan's launches hold, if not bands of one picture.
struct LaunchShape {
  std::uint32_t frames = 1;  // The most that it is worth taking at once.
  std::shared_ptr<const StripShape> strip;
};

struct Plan {
  Order order = Order::Linear;
  std::shared_ptr<const std::vector<std::uint32_t>> permutation;  // Of a given order.
  Schedule schedule = Schedule::Static;
  Access access = Access::Computed;
  Kernel kernel = Kernel::Tuned;
  bool instrumented = false;  // Counts the steps issued to each lane, which takes time.
  Method method = Method::Direct;
  Precision precision = Precision::Double;
  Size tile;
  std::uint64_t seed = 0;
  std::uint32_t lanes = 1;          // Orbits a work-item.
  std::uint32_t lockstep = 1;       // Orbits that step together, in a warp or a vector.
  std::uint32_t iterate_group = 1;  // Work-items a group, for iteration and for the other stages.
  std::uint32_t stage_group = 1;
  std::uint32_t short_block = 1;
  std::uint32_t stride = 1;  // Steps in a long block. A pass is a whole number of them.
  std::uint32_t most_pass_steps = 0;
  std::uint64_t band_pixels = 0;  // No band has more, nor have the frames of a batch together.
  LaunchShape load;

  // Of a launch: a list of a strip's points, a band, or a batch of frames.
  [[nodiscard]] unsigned dimensions() const { return load.strip ? 1 : load.frames > 1 ? 3 : 2; }
  [[nodiscard]] std::vector<Band> bands(Size picture) const;
};

// The pixels that it is best to work on at once.
std::uint64_t band_budget(const DeviceInfo& device);

// Packing frees lanes for other orbits, which is no gain once the device has a lane for each.
std::uint64_t lanes_at_once(const DeviceInfo& device);

// Lanes in lockstep cost what the dearest of them costs, and a compact tile is the likeliest to cost the same all over.
Size tile_for(std::uint32_t lockstep);

inline std::string_view order_name(const Plan& plan) {
  return plan.order == Order::Given ? "file" : name_of(order_names, plan.order);
}

// Throws InputError when the two do not go together, whatever the device.
void check_execution(const Job& job, const Execution& execution);

// The plan takes fewer frames at once than `load` asks for where they would not fit a band, or need a permutation.
Plan make_plan(const Job& job, const Execution& execution, const DeviceInfo& device, const LaunchShape& load = {});

}  // namespace escapade
