#include "compare/trial.hpp"

#include <algorithm>
#include <ctime>
#include <numeric>

#include "base/parallel.hpp"
#include "compare/statistics.hpp"

namespace escapade {
namespace {

using BandCounts = std::vector<std::int64_t>;
using BandReader = std::function<void(Pipeline&, Band, const Escapes&, Trial&)>;

Seconds time_on_all_cores() { return Seconds(static_cast<double>(std::clock()) / CLOCKS_PER_SEC); }

cl::Event download_counts(Device& device, const Escapes& escapes, BandCounts& counts) {
  counts.resize(escapes.count);
  cl::Event event;
  device.queue().enqueueReadBuffer(escapes.counts, CL_TRUE, 0, counts.size() * sizeof counts[0], counts.data(), nullptr,
                                   &event);
  return event;
}

Trial time_bands(Device& device, const Job& job, const Execution& execution, std::uint64_t limit, Request&& request,
                 const BandReader& read) {
  const Plan plan = plan_for_study(job, execution, device.info());
  const std::vector<Band> bands = plan.bands(job.view.size);
  Pipeline pipeline(device, job, plan);
  // New buffers get their pages at the first touch, and that would pass for slow memory access.
  pipeline.compute(std::array{Subject{job.view, 1}}, bands.front(), {request.record});
  const std::array picture{Subject{job.view, limit}};
  pipeline.timer().take();

  Trial trial;
  Seconds worked{};
  Seconds waited{};
  for (const Band& band : bands) {
    Stopwatch since_mark;
    Seconds mark = time_on_all_cores();
    // The last report of progress comes when iteration ends.
    request.progress = [&](double) {
      const Seconds now = time_on_all_cores();
      worked += now - std::exchange(mark, now);
      waited += std::exchange(since_mark, {}).elapsed();
    };
    const Escapes escapes = pipeline.compute(picture, band, request);
    trial.stages += pipeline.timer().take();
    read(pipeline, band, escapes, trial);
  }
  const unsigned cores = std::min(device.info().compute_units, core_count());
  trial.cores_busy = std::min(1.0, ratio_of(worked.count(), waited.count() * cores));
  return trial;
}

IdleMap empty_map(Size picture) {
  constexpr double most_cells_a_side = 512;
  const double scale = std::min(1.0, most_cells_a_side / std::max(picture.width, picture.height));
  const auto cells = [&](std::uint32_t pixels) { return std::max(1U, static_cast<std::uint32_t>(pixels * scale)); };
  const Size size{cells(picture.width), cells(picture.height)};
  return {size, std::vector<double>(size.area())};
}

void add_to_map(IdleMap& map, Size picture, Band band, const BandCounts& counts, const BandCounts& issued) {
  // Cell k starts at this pixel, so cells differ in size by one.
  const auto edge = [](std::uint64_t k, std::uint64_t pixels, std::uint64_t cells) {
    return divide_up(k * pixels, cells);
  };
  for (std::uint64_t row = 0; row < band.size.height; ++row) {
    const std::uint64_t y = (band.top + row) * map.size.height / picture.height;
    const std::uint64_t rows = edge(y + 1, picture.height, map.size.height) - edge(y, picture.height, map.size.height);
    for (std::uint64_t x = 0; x < map.size.width; ++x) {
      const std::uint64_t first = row * picture.width + edge(x, picture.width, map.size.width);
      const std::uint64_t end = row * picture.width + edge(x + 1, picture.width, map.size.width);
      double idle = 0;
      // A shortcut gives a pixel a count above the steps that it was issued.
      for (std::uint64_t i = first; i < end; ++i) idle += std::max<std::int64_t>(0, issued[i] - counts[i]);
      map.steps[y * map.size.width + x] += idle / static_cast<double>(rows * (end - first));
    }
  }
}

}  // namespace

Plan plan_for_study(const Job& job, Execution execution, const DeviceInfo& device) {
  constexpr std::uint64_t bytes_a_pixel = 256;  // With room to spare, under any access and schedule.
  if (!execution.band_pixels) {
    execution.band_pixels = std::min({job.view.size.area(), device.memory / bytes_a_pixel, std::uint64_t{1} << 28});
  }
  return make_plan(job, execution, device);
}

Trial run_trial(Device& device, const Job& job, const Execution& execution) {
  BandCounts counts;
  std::int64_t highest = -1;
  const auto read = [&](Pipeline& pipeline, Band band, const Escapes& escapes, Trial& trial) {
    trial.stages[Stage::Download] += duration_of(download_counts(device, escapes, counts));
    trial.tally += pipeline.tallies().front();
    for (std::uint32_t row = 0; row < band.size.height; ++row) {
      const std::span line(&counts[std::size_t{row} * band.size.width], band.size.width);
      const std::string_view bytes(reinterpret_cast<const char*>(line.data()), line.size_bytes());
      trial.digest = trial.digest * 0x9e3779b97f4a7c15 + std::hash<std::string_view>()(bytes);
      if (const auto top = std::ranges::max_element(line); *top > highest) {
        highest = *top;
        trial.dearest = {static_cast<std::uint32_t>(top - line.begin()), band.top + row};
      }
    }
  };
  return time_bands(device, job, execution, job.limit(), {.record = Record::Counts}, read);
}

Trial run_equal_work(Device& device, const Job& job, const Execution& execution, Pixel pixel, std::uint64_t steps) {
  return time_bands(device, job, execution, steps, {.record = Record::Counts, .only_pixel = pixel},
                    [](Pipeline&, Band, const Escapes&, Trial&) {});
}

LaneUse count_lanes(Device& device, const Job& job, const Execution& execution, bool with_map) {
  Plan plan = plan_for_study(job, execution, device.info());
  plan.instrumented = true;
  const Size picture = job.view.size;
  const std::uint64_t limit = job.limit();
  const std::array subject{Subject{job.view, limit}};
  Pipeline pipeline(device, job, plan);

  LaneUse use;
  if (with_map) use.map = empty_map(picture);
  BandCounts issued;
  BandCounts counts;
  for (const Band& band : plan.bands(picture)) {
    download_counts(device, pipeline.compute(subject, band, {Record::IssuedSteps}), issued);
    use.useful += pipeline.tallies().front().steps;
    use.issued = std::accumulate(issued.begin(), issued.end(), use.issued);
    if (!with_map) continue;
    download_counts(device, pipeline.compute(subject, band, {Record::Counts}), counts);
    add_to_map(use.map, picture, band, counts, issued);
  }
  return use;
}

}  // namespace escapade
