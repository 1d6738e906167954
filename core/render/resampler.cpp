#include "render/resampler.hpp"

#include <algorithm>
#include <cmath>
#include <numbers>

#include "base/error.hpp"
#include "device/launch.hpp"
#include "render/program.hpp"

namespace escapade {
namespace {

// `Lens` in kernels/resample.cl.
struct Lens {
  float log2_radius;
  float overhang;
  float magnification;
  float turn;
  std::uint32_t level_count;
  std::uint32_t height;
};

void check_room(const DeviceInfo& device, const StripShape& shape) {
  const std::uint64_t largest = shape.points() * sizeof(EscapeDetail);
  const std::uint64_t all = strips_in_view * (largest + shape.points() * sizeof(std::int64_t));
  if (largest <= device.max_allocation && all <= device.memory / 4 * 3) return;
  throw RunError(
      "the strips of these frames take {} MiB, which {} cannot hold; lower --size or --samples, or use --reuse off",
      all >> 20, device.name);
}

}  // namespace

Resampler::Resampler(Device& device, const DeviceLook& look, const StripShape& shape, Size frame, Timeline& timeline)
    : device_(device),
      look_(look),
      shape_(shape),
      frame_(frame),
      timeline_(timeline),
      levels_(upload(device.context(), shape.levels())) {
  check_room(device.info(), shape);
  const Stopwatch compiling;
  resample_ = cl::Kernel(device.program(coloring_program(true)), "resample");
  timeline.add(Stage::Compile, compiling.elapsed());
  for (Escapes& strip : strips_) strip = allocate_escapes(device, shape.points());
}

Escapes& Resampler::place_of(int strip) {
  return strips_.at((strip % strips_in_view + strips_in_view) % strips_in_view);
}

void Resampler::hold(int strip, std::span<const std::int64_t> counts, std::span<const EscapeDetail> details) {
  device_.queue().enqueueWriteBuffer(place_of(strip).counts, CL_TRUE, 0, counts.size_bytes(), counts.data());
  device_.queue().enqueueWriteBuffer(place_of(strip).details, CL_TRUE, 0, details.size_bytes(), details.data());
}

void Resampler::resample(std::uint32_t frame, double depth, double turn, const cl::Buffer& colors) {
  const auto outermost = static_cast<int>(std::ceil(depth));
  const Lens lens{static_cast<float>(std::log2(shape_.radius())),     static_cast<float>(outermost - depth),
                  static_cast<float>(std::exp2(outermost - depth)),   static_cast<float>(turn / (2 * std::numbers::pi)),
                  static_cast<std::uint32_t>(shape_.levels().size()), frame_.height};
  const auto strip = [&](int inward) {
    return std::tuple(place_of(outermost - inward).counts, place_of(outermost - inward).details);
  };
  // A pixel reads a dozen records, so a launch takes fewer of them than a band has.
  const std::uint64_t pixels = band_budget(device_.info()) / 4 / divide_up(look_.samples(), 4);
  const auto rows = static_cast<std::uint32_t>(std::clamp<std::uint64_t>(pixels / frame_.width, 1, frame_.height));
  for (std::uint32_t top = 0; top < frame_.height; top += rows) {
    const std::uint32_t count = std::min(rows, frame_.height - top) * frame_.width;
    const Items items{count, std::min(128U, device_.info().max_group_size)};
    timeline_.record(Stage::Color, launch(device_.queue(), resample_, items, look_.arguments(), frame, lens, levels_,
                                          strip(0), strip(1), strip(2), strip(3), top, count, colors));
  }
}

}  // namespace escapade
