#include "render/stages/resample.hpp"

#include <algorithm>
#include <cmath>
#include <numbers>

#include "base/error.hpp"
#include "device/launch.hpp"
#include "render/stages/program.hpp"

namespace escapade {
namespace {

// `Lens` in kernels/shade/resample.cl.
struct Lens {
  float log2_radius;
  float overhang;
  float turn;
  std::uint32_t level_count;
  std::uint32_t points;
  std::uint32_t height;
};

void check_room(const DeviceInfo& device, const StripShape& shape) {
  const std::uint64_t points = std::uint64_t{strips_in_view} * shape.points();
  const std::uint64_t largest = points * sizeof(cl_ushort4);
  const std::uint64_t all = largest + points * (sizeof(std::int64_t) + sizeof(RecordDetail));
  if (largest <= device.max_allocation && all <= device.memory / 4 * 3) return;
  throw RunError(
      "the strips of these frames take {} MiB, which {} cannot hold; lower --size or --samples, or use --reuse off",
      all >> 20, device.name);
}

}  // namespace

Resampler::Resampler(Device& device, const DeviceLook& look, const StripShape& shape, Size frame, StageTimer& timer)
    : device_(device),
      look_(look),
      shape_(shape),
      frame_(frame),
      timer_(timer),
      levels_(upload(device.context(), shape.levels())) {
  check_room(device.info(), shape);
  const Stopwatch compiling;
  const cl::Program program = device.program(coloring_program(device.info(), true));
  light_ = cl::Kernel(program, "shade_strip");
  resample_ = cl::Kernel(program, "resample");
  timer.add(Stage::Compile, compiling.elapsed());
  lights_ = device.allocate(std::uint64_t{strips_in_view} * shape.points() * sizeof(cl_ushort4));
  for (Escapes& strip : strips_) strip = allocate_escapes(device, shape.points());
}

Escapes& Resampler::place_of(int strip) {
  return strips_.at((strip % strips_in_view + strips_in_view) % strips_in_view);
}

void Resampler::hold(int strip, std::span<const std::int64_t> counts, std::span<const RecordDetail> details) {
  device_.queue().enqueueWriteBuffer(place_of(strip).counts, CL_TRUE, 0, counts.size_bytes(), counts.data());
  device_.queue().enqueueWriteBuffer(place_of(strip).details, CL_TRUE, 0, details.size_bytes(), details.data());
}

void Resampler::resample(std::uint32_t frame, double depth, double turn, const cl::Buffer& colors) {
  const auto outermost = static_cast<int>(std::ceil(depth));
  const Lens lens{static_cast<float>(std::log2(shape_.radius())),
                  static_cast<float>(outermost - depth),
                  static_cast<float>(turn / (2 * std::numbers::pi)),
                  static_cast<std::uint32_t>(shape_.levels().size()),
                  shape_.points(),
                  frame_.height};
  const DeviceInfo& device = device_.info();
  const auto run = [&](cl::Kernel& kernel, Size pixels, const auto&... arguments) {
    timer_.record(Stage::Color, launch(device_.queue(), kernel, coloring_items(device, pixels), look_.arguments(),
                                       frame, lens, levels_, arguments...));
  };
  const auto a_launch = static_cast<std::uint32_t>(round_up(band_budget(device), 32));
  for (cl_uint strip = 0; strip < strips_in_view; ++strip) {
    const Escapes& records = place_of(outermost - static_cast<int>(strip));
    for (std::uint32_t first = 0; first < shape_.points(); first += a_launch) {
      const std::uint32_t count = std::min(a_launch, shape_.points() - first);
      run(light_, {count, 1}, strip, first, first + count, records.counts, records.details, lights_);
    }
  }
  // A pixel reads a dozen records, so a launch takes fewer.
  const std::uint32_t rows = std::max<std::uint64_t>(a_launch / 4 / divide_up(look_.samples(), 4) / frame_.width, 1);
  for (std::uint32_t top = 0; top < frame_.height; top += rows) {
    const std::uint32_t height = std::min(rows, frame_.height - top);
    run(resample_, {frame_.width, height}, lights_, top, height, colors);
  }
}

}  // namespace escapade
