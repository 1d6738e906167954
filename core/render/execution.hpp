// An execution says how to draw a scene. Nothing here changes a count or a pixel, but for the polar kernel's rounding.
#pragma once

#include <array>
#include <cstdint>
#include <memory>
#include <optional>
#include <span>
#include <string>

#include "base/names.hpp"
#include "base/setting.hpp"
#include "order/order.hpp"
#include "reference/means.hpp"

namespace escapade {

enum class Kernel { Tuned, Plain, Polar };
constexpr std::array<Named<Kernel>, 3> kernel_names{
    {{"tuned", Kernel::Tuned}, {"plain", Kernel::Plain}, {"polar", Kernel::Polar}}};

// What is left empty, the plan chooses for the device.
struct Execution {
  std::string device = "auto";
  Order order = Order::Auto;
  std::string order_file;  // A given order's permutation was read from this file.
  std::shared_ptr<const std::vector<std::uint32_t>> permutation;
  Schedule schedule = Schedule::Auto;
  Access access = Access::Auto;
  Kernel kernel = Kernel::Tuned;
  std::optional<Size> tile;
  std::uint64_t seed = 1;
  std::optional<std::uint32_t> group_size;
  std::optional<std::uint64_t> band_pixels;
  ReferencePlace reference_place = ReferencePlace::Auto;
  bool uses_reference_cache = true;
  bool keeps_samples = false;               // An EXR gets the records of every sample.
  bool caches_records = false;              // A picture of colors uses and fills the renderer's record cache.
  std::optional<std::uint32_t> pass_steps;  // A pass takes at most so many steps, however quick it is.
  std::optional<std::uint32_t> lanes;       // A CPU's vectors have so many lanes: 16 or 32.
};

std::span<const Setting<Execution>> execution_settings();

// Returns the order's name, or its file's.
std::string order_label(const Execution& execution);

}  // namespace escapade
