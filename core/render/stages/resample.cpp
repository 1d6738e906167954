// The resample stage makes the colors of frames from the records of strips.
#include <algorithm>
#include <cmath>
#include <numbers>

#include "render/stages/stages.hpp"

namespace escapade {
namespace {

PerChannel<cl::Buffer>& buffers_of_strip(Workspace& work, int strip) {
  return work.run_buffers.strips.at((strip % STRIPS_IN_VIEW + STRIPS_IN_VIEW) % STRIPS_IN_VIEW);
}

// Gives the angle by which `view` is turned against `base`, as seen in their pixels.
double turns_between(const View& base, const View& view) {
  const Mat2& a = base.matrix;
  const Mat2& b = view.matrix;
  const double sign = a.xx * a.yy - a.xy * a.yx < 0 ? -1 : 1;
  return std::atan2(sign * (a.xx * b.yx - a.yx * b.xx), sign * (a.yy * b.xx - a.xy * b.yx)) / (2 * std::numbers::pi);
}

// Gives the doublings and the turns by which the frame's other moments lie to either side of it. A level of a strip
// covers only so much more than a frame needs.
Pair<double> blur_of(const FrameParams& frame) {
  Pair<double> blur{};
  for (const Moment& moment : frame.other_moments) {
    blur = {std::max(blur[0], std::abs(moment.view.log2_radius() - frame.view.log2_radius())),
            std::max(blur[1], std::abs(turns_between(frame.view, moment.view)))};
  }
  return {std::min(blur[0], 0.25), std::min(blur[1], 0.03)};
}

}  // namespace

void reserve_strips(Workspace& work, const StripShape& shape) {
  const DeviceInfo& device = work.device.info();
  const std::uint64_t points = std::uint64_t{STRIPS_IN_VIEW} * shape.points();
  const std::uint64_t shaded = points * sizeof(cl_ushort4);
  const RecordLayout layout = layout_of(*work.job, record_channels(only_colors));
  std::uint64_t all = shaded;
  for (const Channel channel : shaded_channels) all += points * layout[channel];
  if (shaded > device.max_allocation || all > device.memory / 4 * 3) {
    throw RunError(
        "the strips of these frames take {} MiB, which {} cannot hold; lower --size or --samples, or use --reuse off",
        all >> 20, device.name);
  }
  // Some drivers allocate at the first use. Strips cannot shrink as bands do, so they claim their memory first.
  const auto claim = [&](cl::Buffer& buffer, std::uint64_t bytes) {
    work.device.queue().enqueueFillBuffer(reserve(work.device, buffer, bytes), cl_uint{0}, 0, sizeof(cl_uint));
  };
  claim(work.run_buffers.shaded_strips, shaded);
  for (PerChannel<cl::Buffer>& strip : work.run_buffers.strips) {
    for (const Channel channel : shaded_channels) {
      if (layout[channel] > 0) claim(strip[channel], shape.points() * layout[channel]);
    }
  }
  work.run_buffers.levels = upload(work.device, shape.levels());
}

void hold_strip(Workspace& work, int strip, const PerChannel<std::span<std::byte>>& records) {
  for (const Channel channel : shaded_channels) {
    if (!records[channel].empty())
      write_buffer(work.device, buffers_of_strip(work, strip)[channel], records[channel], Wait::ForEvent);
  }
}

void resample(Workspace& work, const StripShape& shape, const View& base, const Band& band,
              std::span<const double> depths, const Film& film) {
  const DeviceInfo& device = work.device.info();
  const RunBuffers& buffers = work.run_buffers;
  upload_looks(work, band.frames);
  for (cl_uint frame = 0; frame < band.frames.size(); ++frame) {
    const auto outermost = static_cast<int>(std::ceil(depths[frame]));
    const auto [doublings, turns] = blur_of(band.frames[frame]);
    const StripView view{.log2_radius = static_cast<float>(std::log2(shape.radius())),
                         .overhang = static_cast<float>(outermost - depths[frame]),
                         .turn = static_cast<float>(turns_between(base, band.frames[frame].view)),
                         .blur_doublings = static_cast<float>(doublings),
                         .blur_turns = static_cast<float>(turns),
                         .level_count = static_cast<std::uint32_t>(shape.levels().size()),
                         .points = shape.points(),
                         .height = work.job->view.size.height};
    const auto run = [&](const char* name, Size pixels, const auto&... arguments) {
      work.run(Stage::Color, work.shading_kernel("shade/resample.cl", name), shading_items(device, pixels),
               buffers.style(), frame, view, buffers.levels, arguments...);
    };
    // The strips are shaded once for all the bands of a frame.
    const auto a_launch = static_cast<std::uint32_t>(device.tuning.band_pixels);
    for (cl_uint strip = 0; strip < STRIPS_IN_VIEW && band.top == 0; ++strip) {
      const PerChannel<cl::Buffer>& records = buffers_of_strip(work, outermost - static_cast<int>(strip));
      for (std::uint32_t first = 0; first < shape.points(); first += a_launch) {
        const std::uint32_t count = std::min(a_launch, shape.points() - first);
        run("shade_strip", {count, 1}, strip, first, first + count, shaded_buffers(records), buffers.shaded_strips);
      }
    }
    // A pixel reads a dozen records, and more under motion blur, so a launch takes fewer.
    const double blur = (1 + doublings * shape.radius() / 2) * (1 + 4 * turns * shape.radius());
    const std::uint32_t rows = std::max<std::uint64_t>(
        a_launch / std::llround(4 * blur) / divide_up(work.job->scene.look.typical_samples(), 4) / band.size.width, 1);
    for (std::uint32_t row = 0; row < band.size.height; row += rows) {
      const std::uint32_t height = std::min(rows, band.size.height - row);
      run("resample", {band.size.width, height}, buffers.shaded_strips, band.top + row, height,
          frame * band.size.height + row, film.buffers[Channel::Color]);
    }
  }
}

}  // namespace escapade
