// The refine stage gives more samples to the pixels that need them, in rounds. kernels/shade/refine.cl decides which.
#include "render/stages/stages.hpp"

namespace escapade {
namespace {

// After each round, a pixel that took part has so many samples.
constexpr auto sample_totals = std::to_array<std::uint32_t>({4, 8, 13, 19, 26, 36});

}  // namespace

void refine(Workspace& work, const Band& band,
            const std::function<Records(const SampleList&, const Progress&)>& records_of, Film& film,
            const Progress& progress) {
  const DeviceInfo& device = work.device.info();
  BandBuffers& buffers = work.band;
  const auto run = [&](const char* name, Items items, const auto&... arguments) {
    work.run(Stage::Color, work.shading_kernel("shade/refine.cl", name), items, arguments...);
  };
  const Band wide = work.plan.with_margins(band);
  const auto pixels = static_cast<std::uint32_t>(wide.size.area());
  const std::uint32_t margin = band.top - wide.top;
  // The scan of one more flag gives their number.
  for (cl::Buffer* buffer : {&buffers.flags, &buffers.starts, &buffers.listed})
    reserve(work.device, *buffer, (work.plan.band_pixels + 1) * sizeof(cl_uint));
  const Items each_flag{pixels + 1, device.tuning.stage_group};
  // The film's pixels are filtered with their neighbors, which must be refined too.
  const Pair<cl_uint> size{wide.size.width, wide.size.height};
  const Pair<cl_uint> rows{std::max(margin, 1U) - 1, std::min(margin + band.size.height + 1, wide.size.height)};
  run("judge_neighbors", each_flag, size, rows, buffers.sample_sums, work.reserve(buffers.spreads, sizeof(cl_float4)),
      work.reserve(buffers.errors, sizeof(cl_float)), buffers.flags);

  std::uint32_t taken = 1;
  for (std::size_t round = 0; round < sample_totals.size(); taken = sample_totals.at(round++)) {
    work.record(Stage::Color, work.scanner().run(buffers.flags, buffers.starts, pixels + 1));
    run("list_flagged", each_flag, pixels, buffers.flags, buffers.starts, buffers.listed);
    cl_uint flagged = 0;
    read_buffer(work.device.queue(), buffers.starts, std::span(&flagged, 1), pixels);
    if (flagged == 0) break;
    SampleList list{.pixels = buffers.listed, .first_sample = taken, .samples = sample_totals.at(round) - taken};
    const std::uint64_t room = work.plan.band_pixels / list.samples / (work.job->shader.needs_neighbors ? 3 : 1);
    const auto share_at = [&](double entry) {
      return (static_cast<double>(round) + entry / flagged) / sample_totals.size();
    };
    for (; list.first < flagged; list.first += list.count) {
      list.count = std::min<std::uint64_t>(room, flagged - list.first);
      const Records records = records_of(list, progress.part(share_at(list.first), share_at(list.first + list.count)));
      run("add_samples", shading_items(device, {list.count, 1}), work.run_buffers.style(),
          shaded_buffers(records.buffers), list.pixels, list.first, list.count, taken, list.samples,
          buffers.sample_sums, buffers.spreads, buffers.errors, buffers.flags);
      film.steps.front() += {0, records.steps.front().taken, std::uint64_t{list.count} * list.samples};
    }
  }
  run("store_refined", shading_items(device, band.size), work.run_buffers.looks, size, buffers.sample_sums,
      buffers.errors, band.top, band.size.height, margin, film.buffers[Channel::Color],
      film.buffers[Channel::LinearRgb]);
}

}  // namespace escapade
