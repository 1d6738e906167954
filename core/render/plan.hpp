// Every choice that is left to the renderer, made for one device and one job.
#pragma once

#include <cstdint>
#include <vector>

#include "device/device_info.hpp"
#include "image/channels.hpp"
#include "render/batch.hpp"
#include "render/execution.hpp"
#include "render/job.hpp"
#include "render/strip_shape.hpp"

namespace escapade {

// What a run asks of the renderer, besides its job.
struct Workload {
  Channels channels = only_counts;
  bool is_sequence = false;
  std::uint32_t frames = 1;                 // It is worth taking at most so many frames at once.
  std::shared_ptr<const StripShape> strip;  // With a strip, launches hold its points in place of pixels.
  unsigned yuv_bits = 0;  // Unless this is 0, a film's colors are rows of Y'CbCr 4:2:2 with samples of so many bits.
  std::optional<bool> cycles;  // This overrides the scene's choice.
  // The rest serve `compare`.
  bool wants_one_band = false;
  bool is_instrumented = false;     // The kernel counts the steps issued to each lane, which takes time.
  std::optional<Pixel> only_pixel;  // Every slot gets this pixel's point, so that all lanes do equal work.
  bool tests_every_step = false;    // Perturbed orbits take no blocks, so that all their steps cost the same.
};

// A record layout gives the bytes of a pixel in each channel, or 0 for a channel that is left out.
using RecordLayout = PerChannel<std::size_t>;

RecordLayout layout_of(const Job& job, const Channels& channels);
RecordLayout film_layout(const Job& job, const Workload& workload);

struct Plan {
  Workload workload;
  Order order = Order::Linear;
  std::shared_ptr<const std::vector<std::uint32_t>> permutation;  // Only a given order has one.
  Schedule schedule = Schedule::Static;
  Access access = Access::Computed;
  Kernel kernel = Kernel::Tuned;
  Method method = Method::Direct;
  Precision precision = Precision::Double;
  bool finds_cycles = false;
  bool has_tail = false;     // The reference has turned out to be long, which takes programs of its own.
  unsigned derivatives = 0;  // Orbits carry so many columns of dz/dc.
  Size tile;
  std::uint64_t seed = 0;
  std::uint32_t direct_lanes = 1, perturbed_lanes = 1;
  std::uint32_t lanes = 1;          // A work-item has so many orbits under the present method.
  std::uint32_t lockstep = 1;       // So many orbits step together, in a warp or a vector.
  std::uint32_t iterate_group = 1;  // A group of the iterate kernel has so many work-items.
  std::uint32_t short_block = 1;
  std::uint32_t stride = 1;  // A long block has so many steps, and a pass is a whole number of them.
  std::uint32_t most_pass_steps = 0;
  std::uint32_t margin = 0;  // A band is computed with so many more rows above and below, as its pixels' neighbors.
  std::uint64_t band_pixels = 0;  // No band has more pixels than this.
  std::uint64_t band_bytes = 0;   // A band takes at most so much of the device's memory.

  void set_method(Method next);
  // A launch is a list of a strip's points, rows of one frame, or several frames.
  [[nodiscard]] unsigned dimensions() const { return workload.strip ? 1 : workload.frames > 1 ? 3 : 2; }
  [[nodiscard]] std::uint32_t band_height(Size picture) const;
  [[nodiscard]] Band band_at(std::span<const FrameParams> frames, std::uint64_t row) const;
  [[nodiscard]] Band with_margins(Band band) const;
  [[nodiscard]] std::vector<Band> bands(const FrameParams& frame) const;
};

// Tells whether pixels get as many samples as each needs.
inline bool refines(const Job& job, const Channels& channels) {
  return !job.scene.look.samples && channels.needs_shading();
}

// Lanes in lockstep cost what the slowest of them costs, and a compact tile is the likeliest to cost the same all over.
Size tile_for(std::uint32_t lockstep);

inline std::string_view order_name(const Plan& plan) {
  return plan.order == Order::Given ? "file" : name_of(order_names, plan.order);
}

// Throws InputError when these do not go together, whatever the device.
void check_execution(const Job& job, const Execution& execution, const Channels& channels = {});

// The plan takes fewer frames at once than the workload asks for where they would not fit a band, or need a
// permutation.
Plan make_plan(const Job& job, const Execution& execution, const DeviceInfo& device, const Workload& workload = {});

}  // namespace escapade
