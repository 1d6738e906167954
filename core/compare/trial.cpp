#include "compare/trial.hpp"

#include <algorithm>
#include <ctime>
#include <numeric>

#include "base/parallel.hpp"
#include "compare/statistics.hpp"

namespace escapade {
namespace {

using BandCounts = std::vector<std::int64_t>;
using BandReader = std::function<void(const Band&, const Records&, Trial&)>;

Seconds time_on_all_cores() { return Seconds(static_cast<double>(std::clock()) / CLOCKS_PER_SEC); }

Trial time_bands(const Study& study, std::uint64_t limit, const BandReader& read) {
  DeviceRenderer& renderer = study.renderer;
  const Progress unobserved = study.progress.observed_by({});
  Iteration iteration = renderer.iteration(study.batch, unobserved);
  // New buffers get their pages at the first touch, and that would pass for slow memory access.
  FrameParams frame{{study.job.view}, 1};
  iteration.records(renderer.plan().bands(frame).front(), 0, unobserved);
  renderer.timer().take();
  frame.limit = limit;

  Trial trial;
  Seconds worked{};
  Seconds waited{};
  for (const Band& band : renderer.plan().bands(frame)) {
    Stopwatch since_mark;
    Seconds mark = time_on_all_cores();
    // The last report of progress comes when iteration ends.
    const Records records = iteration.records(band, 0, unobserved.observed_by([&](const Status&) {
      const Seconds now = time_on_all_cores();
      worked += now - std::exchange(mark, now);
      waited += std::exchange(since_mark, {}).elapsed();
    }));
    trial.stages += renderer.timer().take();
    read(band, records, trial);
  }
  const unsigned cores = std::min(renderer.device().info().compute_units, core_count());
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

void add_to_map(IdleMap& map, Size picture, const Band& band, const BandCounts& counts, const BandCounts& issued) {
  // The edge is the first pixel of cell k. Cells differ in size by at most one pixel.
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

Trial Study::run_trial(const Execution& execution) const {
  renderer.begin(job, execution, {.wants_one_band = true});
  BandCounts counts;
  std::int64_t highest = -1;
  return time_bands(*this, batch.frames.front().limit, [&](const Band& band, const Records& records, Trial& trial) {
    counts.resize(records.pixels);
    trial.stages[Stage::Download] +=
        duration_of(read_buffer(renderer.device().queue(), records.buffers[Channel::Count], std::span(counts)));
    trial.steps += records.steps.front();
    for (std::uint32_t row = 0; row < band.size.height; ++row) {
      const std::span line(&counts[std::size_t{row} * band.size.width], band.size.width);
      const std::string_view bytes = bytes_of(line);
      trial.digest = trial.digest * 0x9e3779b97f4a7c15 + std::hash<std::string_view>()(bytes);
      if (const auto top = std::ranges::max_element(line); *top > highest) {
        highest = *top;
        trial.slowest = {static_cast<std::uint32_t>(top - line.begin()), band.top + row};
      }
    }
  });
}

Trial Study::run_equal_work(const Execution& execution, Pixel pixel, std::uint64_t steps) const {
  // The slowest pixel is often one that a shortcut would end at once.
  renderer.begin(job, execution, {.cycles = false, .wants_one_band = true, .only_pixel = pixel});
  return time_bands(*this, steps, [](const Band&, const Records&, Trial&) {});
}

Trial Study::run_tested_steps(const Execution& execution) const {
  renderer.begin(job, execution, {.wants_one_band = true, .tests_every_step = true});
  return time_bands(*this, batch.frames.front().limit, [](const Band&, const Records&, Trial&) {});
}

LaneUse Study::count_lanes(const Execution& execution, bool with_map, bool tests_every_step) const {
  renderer.begin(job, execution,
                 {.wants_one_band = true, .is_instrumented = true, .tests_every_step = tests_every_step});
  Iteration iteration = renderer.iteration(batch, progress);
  const FrameParams frame{{job.view}, batch.frames.front().limit};

  LaneUse use;
  if (with_map) use.map = empty_map(job.view.size);
  for (const Band& band : renderer.plan().bands(frame)) {
    const Records records = iteration.records(band, 0, progress);
    use.useful += records.steps.front().taken;
    const BandCounts counts = records.download<std::int64_t>(renderer.device(), Channel::Count);
    const auto add_up = [&](std::string_view metered, StepSum& sum) {
      BandCounts each = iteration.metered(metered).download<std::int64_t>(renderer.device(), Channel::Count);
      sum = std::accumulate(each.begin(), each.end(), sum);
      return each;
    };
    const BandCounts issued = add_up("ISSUED", use.issued);
    add_up("COST", use.cost);
    if (with_map) add_to_map(use.map, job.view.size, band, counts, issued);
  }
  return use;
}

}  // namespace escapade
