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
  std::size_t undecided = 0;  // Neither escaped nor settled.
  std::vector<std::uint64_t> escapes;
  std::vector<double> smooth_escapes;

  [[nodiscard]] std::size_t escaped_from(std::uint64_t steps) const {
    return std::ranges::count_if(escapes, [steps](std::uint64_t at) { return at >= steps; });
  }
};

Probes run_probes(Pipeline& pipeline, const View& grid, std::uint64_t limit, const ShareDone& progress) {
  Probes probes{grid.size.area()};
  for (const Band& band : pipeline.plan().bands(grid.size)) {
    const Escapes escapes = pipeline.probe(grid, band, limit, progress);
    std::vector<std::uint64_t> counts(escapes.count);
    std::vector<EscapeDetail> details(escapes.count);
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

Survey findings_of(Probes probes, std::uint64_t limit) {
  std::vector<double>& escaped = probes.smooth_escapes;
  std::ranges::sort(escaped);
  Survey survey{limit};
  for (std::size_t rank = 0; rank < quantile_count && !escaped.empty(); ++rank) {
    survey.quantiles.push_back(escaped[rank * (escaped.size() - 1) / (quantile_count - 1)]);
  }
  return survey;
}

// A doubling that frees nothing says little while most probes are undecided: they may all escape much later. A few
// scouts go as far as `farthest`. Returns the limit that frees the first of them; 0 if all settle; else nothing.
std::optional<std::uint64_t> scout_ahead(Pipeline& pipeline, const View& view, std::uint64_t limit,
                                         std::uint64_t farthest, const ShareDone& progress) {
  for (std::uint64_t reach = limit; reach < farthest;) {
    reach = std::min(64 * reach, farthest);
    const Probes scouts = run_probes(pipeline, view.resampled({4, 4}), reach, progress);
    std::uint64_t first = 0;
    for (const std::uint64_t count : scouts.escapes) {
      if (count >= limit && (first == 0 || count < first)) first = count;
    }
    if (first > 0) return std::bit_ceil(first + 1);
    if (scouts.undecided == 0) return 0;
  }
  return std::nullopt;
}

Survey survey_to_limit(Pipeline& pipeline, const Problem& problem, Size size, const ShareDone& progress,
                       std::vector<std::string>& warnings) {
  const std::uint64_t limit = problem.scene.iteration.max_iter.value();
  Probes probes = run_probes(pipeline, problem.view.resampled(size), limit, progress);
  if (problem.scene.iteration.cycles && probes.undecided == probes.count) {
    warnings.push_back(fmt::format(
        "nothing in the view escapes or settles within {} steps, so the picture is blank; try --max-iter auto", limit));
  }
  return findings_of(std::move(probes), limit);
}

// Doubles the limit until that frees under a thousandth of the probes.
Survey find_limit(Pipeline& pipeline, const Problem& problem, Size size, const ShareDone& progress,
                  std::vector<std::string>& warnings) {
  const bool is_cut = problem.reference && problem.reference->wait(progress).is_cut;
  const std::uint64_t ceiling = is_cut ? problem.reference->request().limit : most_steps;
  const std::uint64_t farthest = std::min(ceiling, pipeline.farthest_scout());
  for (std::uint64_t limit = least_auto_limit;;) {
    Probes probes = run_probes(pipeline, problem.view.resampled(size), limit, progress);
    std::optional<std::uint64_t> next = probes.escaped_from(limit / 2) * 1000 >= probes.count ? 2 * limit : 0;
    if (next == 0U && probes.undecided * 2 > probes.count)
      next = scout_ahead(pipeline, problem.view, limit, farthest, progress);
    if (next > 0U && limit < ceiling) {
      limit = std::min(*next, ceiling);
      continue;
    }
    if (next != 0U && probes.undecided * 1000 >= probes.count) {
      warnings.push_back(
          fmt::format("some of the view neither escapes nor settles within {} steps, and is drawn as interior; "
                      "give --max-iter to look further",
                      next ? limit : std::max(limit, farthest)));
    }
    return findings_of(std::move(probes), limit);
  }
}

}  // namespace

Size survey_size(const Problem& problem) {
  // Where it only fits the palette, the survey of a small picture must not cost more than the picture.
  constexpr double most = 96 * 96;
  const Size picture = problem.view.size;
  const double probes =
      problem.scene.iteration.max_iter ? std::clamp(static_cast<double>(picture.area()) / 16, 16.0, most) : most;
  const double stretch = std::sqrt(std::clamp(static_cast<double>(picture.width) / picture.height, 1 / 16.0, 16.0));
  return {static_cast<std::uint32_t>(std::lround(std::sqrt(probes) * stretch)),
          static_cast<std::uint32_t>(std::lround(std::sqrt(probes) / stretch))};
}

Survey take_survey(Pipeline& pipeline, const Problem& problem, const ShareDone& progress,
                   std::vector<std::string>& warnings) {
  const Size size = survey_size(problem);
  const Iteration& iteration = problem.scene.iteration;
  if (!iteration.max_iter && !iteration.cycles) {
    // The limit must not depend on --cycles, and without it the interior would stay undecided for ever.
    Problem watchful = problem;
    watchful.scene.iteration.cycles = true;
    const Plan plan = make_plan(watchful, {.band_pixels = size.area()}, pipeline.device().info());
    Pipeline other(pipeline.device(), watchful, plan);
    Survey survey = take_survey(other, watchful, progress, warnings);
    StageTimes times = other.timeline().take();
    times[Stage::Reference] = {};  // The two pipelines share it.
    pipeline.timeline().add(times);
    return survey;
  }
  Survey survey;
  pipeline.timeline().charge_to(Stage::Survey, [&] {
    survey = (iteration.max_iter ? survey_to_limit : find_limit)(pipeline, problem, size, progress, warnings);
  });
  return survey;
}

}  // namespace escapade
