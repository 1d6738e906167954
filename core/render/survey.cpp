#include "render/survey.hpp"

#include <algorithm>
#include <bit>
#include <cmath>

#include "render/pipeline.hpp"

namespace escapade {
namespace {

constexpr std::size_t quantile_count = 65;
constexpr std::uint64_t least_auto_limit = 1024;

struct Probes {
  std::size_t count = 0;
  std::uint64_t reach = 0;    // The limit that they were iterated to.
  std::size_t undecided = 0;  // Neither escaped nor settled.
  std::vector<std::uint64_t> escapes;
  std::vector<double> smooth_escapes;

  [[nodiscard]] std::size_t escaped_from(std::uint64_t steps) const {
    return std::ranges::count_if(escapes, [steps](std::uint64_t at) { return at >= steps; });
  }
};

Probes run_probes(Pipeline& pipeline, const View& grid, std::uint64_t limit, const ShareDone& progress) {
  Probes probes{grid.size.area(), limit};
  for (const Band& band : pipeline.plan().bands(grid.size)) {
    const Escapes escapes = pipeline.probe(grid, band, limit, progress);
    std::vector<std::uint64_t> counts(escapes.count);
    std::vector<RecordDetail> details(escapes.count);
    cl::CommandQueue& queue = pipeline.device().queue();
    queue.enqueueReadBuffer(escapes.counts, CL_TRUE, 0, counts.size() * sizeof counts[0], counts.data());
    queue.enqueueReadBuffer(escapes.details, CL_TRUE, 0, details.size() * sizeof details[0], details.data());
    for (std::size_t i = 0; i < counts.size(); ++i) {
      if (counts[i] < limit) {
        probes.escapes.push_back(counts[i]);
        probes.smooth_escapes.push_back(static_cast<double>(counts[i]) + details[i].fraction);
      } else if (details[i].period == 0) {
        ++probes.undecided;
      }
    }
  }
  return probes;
}

Survey findings_of(const Probes& probes, std::uint64_t limit) {
  std::vector<double> escaped;
  for (std::size_t i = 0; i < probes.escapes.size(); ++i) {
    if (probes.escapes[i] < limit) escaped.push_back(probes.smooth_escapes[i]);
  }
  std::ranges::sort(escaped);
  Survey survey{limit};
  for (std::size_t rank = 0; rank < quantile_count && !escaped.empty(); ++rank) {
    survey.quantiles.push_back(escaped[rank * (escaped.size() - 1) / (quantile_count - 1)]);
  }
  return survey;
}

// A doubling that frees nothing says little while most probes are undecided: they may all escape much later. A few
// scouts go as far as `farthest`. Returns the limit that frees the first of them, or 0.
std::uint64_t run_long_probes(Pipeline& pipeline, const View& view, std::uint64_t limit, std::uint64_t farthest,
                              const ShareDone& progress) {
  for (std::uint64_t reach = limit; reach < farthest;) {
    reach = std::min(64 * reach, farthest);
    const Probes long_probes = run_probes(pipeline, view.resampled({4, 4}), reach, progress);
    std::uint64_t first = 0;
    for (const std::uint64_t count : long_probes.escapes) {
      if (count >= limit && (first == 0 || count < first)) first = count;
    }
    if (first > 0) return std::bit_ceil(first + 1);
    if (long_probes.undecided == 0) break;
  }
  return 0;
}

std::string undecided_warning(const Probes& probes, std::uint64_t limit, Size picture) {
  const std::size_t late = probes.escaped_from(limit);
  const std::size_t lost = probes.undecided + late;
  return fmt::format(
      "{}{} of the {} pixels ({:.3g}%) neither escape nor settle within {} steps, and are drawn as interior; give "
      "--max-iter to look further",
      probes.count == picture.area() ? "" : "about ", picture.area() * lost / probes.count, picture.area(),
      100.0 * static_cast<double>(lost) / static_cast<double>(probes.count), late > 0 ? limit : probes.reach);
}

// The limit is given, so the survey only fits the palette. Probes may lie where no pixel does, such as on the real
// axis, and never end there. So they go only as far as a scout does.
Survey survey_to_limit(Pipeline& pipeline, const Job& job, Size size, const ShareDone& progress,
                       std::vector<std::string>& warnings) {
  const std::uint64_t limit = job.scene.iteration.max_iter.value();
  const auto run = [&](const View& grid, std::uint64_t steps) {
    return run_probes(pipeline, grid, std::min(limit, steps), progress);
  };
  const std::uint64_t farthest = pipeline.long_probe_steps();
  const std::uint64_t first_reach = job.method() == Method::Direct ? farthest / 16 : farthest;
  Probes probes = run(job.view.resampled(size), first_reach);
  const auto lacks_many = [&] { return probes.reach < limit && probes.undecided * 4 > probes.escapes.size(); };
  if (lacks_many() && first_reach < farthest) probes = run(job.view.resampled(size), farthest);
  // Some of the picture's own pixels cannot cost more than the picture.
  if (lacks_many()) probes = run(job.view.thinned(size.area()), limit);
  if (job.scene.iteration.cycles && probes.undecided == probes.count) {
    warnings.push_back(fmt::format(
        "nothing in the view escapes or settles within {} steps, so the picture is blank; try --max-iter auto", limit));
  }
  return findings_of(probes, limit);
}

// Two runs of the same probes, the second to a higher limit.
struct ProbeRuns {
  Probes earlier, latest;

  void add(Probes probes) { earlier = std::exchange(latest, std::move(probes)); }

  // How many of the undecided probes may yet escape. Where they thin out steadily, as beside the edge of a component,
  // they are likely to go the way of those that were last decided. Else they may all be held up together.
  [[nodiscard]] std::size_t likely_escapes() const {
    constexpr std::uint64_t least_telling_reach = 1U << 15;
    if (latest.reach < least_telling_reach || 4 * latest.undecided >= 3 * earlier.undecided) return latest.undecided;
    const std::size_t freed = latest.escapes.size() - earlier.escapes.size();
    return std::min(latest.undecided, divide_up(latest.undecided * (freed + 1), earlier.undecided - latest.undecided));
  }
};

// Doubles the limit until that frees under a thousandth of the probes.
ProbeRuns double_limit(Pipeline& pipeline, const View& view, Size size, std::uint64_t ceiling,
                       const ShareDone& progress) {
  const std::uint64_t farthest = std::min(ceiling, pipeline.long_probe_steps());
  ProbeRuns runs;
  for (std::uint64_t limit = least_auto_limit;;) {
    runs.add(run_probes(pipeline, view.resampled(size), limit, progress));
    const Probes& probes = runs.latest;
    std::uint64_t next = probes.escaped_from(limit / 2) * 1000 >= probes.count ? 2 * limit : 0;
    if (next == 0 && probes.undecided * 2 > probes.count)
      next = run_long_probes(pipeline, view, limit, farthest, progress);
    if (next == 0 || limit >= ceiling) return runs;
    limit = std::min(next, ceiling);
  }
}

// Escaping pixels may lie along a line that no probe hits, as in the cleft between two bulbs. That matters in a small
// picture, and in one where little else escapes, so there the picture's own pixels take the probes' place.
std::optional<View> own_pixels_to_follow(const Job& job, const Probes& probes) {
  constexpr std::uint64_t small_picture = 1U << 16;
  constexpr std::uint64_t most_pixels = 1U << 22;
  if (job.method() == Method::Perturb || probes.escapes.size() == probes.count) return std::nullopt;
  if (job.view.size.area() > small_picture && probes.escapes.size() * 20 > probes.count) return std::nullopt;
  return job.view.thinned(most_pixels);
}

// The steps that undecided probes are given. The greater their share and that of the late ones, the longer a wait they
// are worth, and the more of them there are, the more each step costs.
std::uint64_t budget_for(const Probes& probes, std::uint64_t limit, std::uint64_t long_probe_steps) {
  const auto undecided = static_cast<double>(probes.undecided);
  const double worth =
      std::max(static_cast<double>(probes.undecided + probes.escaped_from(limit)) / static_cast<double>(probes.count),
               1.0 / 128);
  return std::max(4 * limit,
                  static_cast<std::uint64_t>(static_cast<double>(long_probe_steps) * std::min(worth, 32 / undecided)));
}

// Every pixel that never ends takes the whole limit. This is the highest limit at which they take at most 16 times the
// steps of the pixels that it frees.
std::uint64_t raised_limit(const Probes& probes, std::uint64_t limit) {
  for (std::uint64_t raised = std::bit_ceil(std::ranges::max(probes.escapes) + 1); raised > limit; raised /= 2) {
    double useful = 0;
    for (const std::uint64_t count : probes.escapes)
      useful += count >= limit && count < raised ? static_cast<double>(count) : 0;
    const auto unfinished = static_cast<double>(probes.undecided + probes.escaped_from(raised));
    if (unfinished * static_cast<double>(raised) <= 16 * useful) return raised;
  }
  return limit;
}

// The doubling may end with probes that escape only much later, so this follows the undecided ones on.
Survey find_limit(Pipeline& pipeline, const Job& job, Size size, const ShareDone& progress,
                  std::vector<std::string>& warnings) {
  const bool is_cut = job.reference && job.reference->wait().is_cut;
  const std::uint64_t ceiling = is_cut ? job.reference->request().limit : most_steps;
  ProbeRuns runs = double_limit(pipeline, job.view, size, ceiling, progress);
  const Probes& probes = runs.latest;
  const std::uint64_t limit = probes.reach;
  Survey survey = findings_of(probes, limit);

  const std::optional<View> own_pixels = own_pixels_to_follow(job, probes);
  const View grid = own_pixels.value_or(job.view.resampled(size));
  if (own_pixels) runs = {.latest = run_probes(pipeline, grid, limit, progress)};
  const std::size_t early = probes.escapes.size();
  // So many escaping probes may be left to be drawn as interior.
  const std::size_t tolerated = std::min(probes.count / 500, early / 20);
  const auto late = [&] { return probes.escapes.size() - early; };
  // Once the limit must rise, it may as well rise past the last of them.
  const auto is_answered = [&] {
    if (late() <= tolerated) return late() + runs.likely_escapes() <= tolerated;
    return probes.escapes.size() == runs.earlier.escapes.size() && runs.likely_escapes() <= tolerated;
  };
  while (probes.undecided > 0 && !is_answered()) {
    const std::uint64_t budget = std::min(ceiling, budget_for(probes, limit, pipeline.long_probe_steps()));
    if (probes.reach >= budget) break;
    runs.add(run_probes(pipeline, grid, std::min(4 * probes.reach, budget), progress));
  }

  if (late() > tolerated) survey.max_iter = std::min(ceiling, raised_limit(probes, limit));
  const std::size_t left_out = probes.escaped_from(survey.max_iter);
  // A row of pixels on the real axis has some chaotic orbits, and so few are no sign of a wrong picture.
  const std::size_t harmless = late() > tolerated ? tolerated : std::min(probes.count / 100, early / 20);
  if (left_out > tolerated || runs.likely_escapes() > harmless)
    warnings.push_back(undecided_warning(probes, survey.max_iter, job.view.size));
  // A few late pixels are no reason to change the colors of all the others.
  return (late() - left_out) * 20 > early ? findings_of(probes, survey.max_iter) : survey;
}

}  // namespace

Size survey_size(const Job& job) {
  // Where it only fits the palette, the survey of a small picture must not cost more than the picture.
  constexpr double most = 96 * 96;
  const Size picture = job.view.size;
  const double probes =
      job.scene.iteration.max_iter ? std::clamp(static_cast<double>(picture.area()) / 16, 16.0, most) : most;
  const double stretch = std::sqrt(std::clamp(static_cast<double>(picture.width) / picture.height, 1 / 16.0, 16.0));
  return {static_cast<std::uint32_t>(std::lround(std::sqrt(probes) * stretch)),
          static_cast<std::uint32_t>(std::lround(std::sqrt(probes) / stretch))};
}

Survey take_survey(Pipeline& pipeline, const Job& job, const ShareDone& progress, std::vector<std::string>& warnings) {
  const Size size = survey_size(job);
  const IterationSettings& iteration = job.scene.iteration;
  if (!iteration.max_iter && !iteration.cycles) {
    // The limit must not depend on --cycles, and without it the interior would stay undecided for ever.
    Job watchful = job;
    watchful.scene.iteration.cycles = true;
    const Plan plan = make_plan(watchful, {.band_pixels = survey_band_pixels}, pipeline.device().info());
    Pipeline other(pipeline.device(), watchful, plan);
    Survey survey = take_survey(other, watchful, progress, warnings);
    StageTimes times = other.timer().take();
    times[Stage::Reference] = {};  // The two pipelines share it.
    pipeline.timer().add(times);
    return survey;
  }
  Survey survey;
  pipeline.timer().charge_to(Stage::Survey, [&] {
    survey = (iteration.max_iter ? survey_to_limit : find_limit)(pipeline, job, size, progress, warnings);
  });
  return survey;
}

}  // namespace escapade
