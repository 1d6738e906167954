#include "render/survey.hpp"

#include <algorithm>
#include <bit>
#include <cmath>

namespace escapade {
namespace {

constexpr std::size_t quantile_count = 65;
constexpr std::uint64_t least_auto_limit = 1024;
// Below this limit, the way in which probes thin out says little about those that are left.
constexpr std::uint64_t least_telling_limit = 1U << 15;
// All undecided probes together may take the steps of so many long probes.
constexpr double long_probes_in_budget = 32;

struct Probes {
  std::size_t count = 0;
  std::uint64_t limit = 0;
  std::size_t undecided = 0;  // These have neither escaped nor reached a cycle.
  std::vector<std::uint64_t> escapes;
  std::vector<double> smooth_escapes;

  [[nodiscard]] std::size_t escaped_from(std::uint64_t steps) const {
    return std::ranges::count_if(escapes, [steps](std::uint64_t at) { return at >= steps; });
  }
};

Probes run_probes(Iteration& iteration, const View& grid, std::uint64_t limit) {
  Probes probes{grid.size.area(), limit};
  const FrameParams frame = iteration.frame_on(grid, limit);
  for (const Band& band : iteration.plan().bands(frame)) {
    const Records records = iteration.probe(band);
    const auto counts = records.download<std::uint64_t>(iteration.device(), Channel::Count);
    const auto details = records.download<RecordDetail>(iteration.device(), Channel::Detail);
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
// long probes go as far as `farthest`. If `needed` of them escape past the limit, this returns the limit that frees the
// first of those, or else 0.
std::uint64_t run_long_probes(Iteration& iteration, const View& view, std::uint64_t limit, std::uint64_t farthest,
                              std::size_t needed) {
  for (std::uint64_t steps = limit; steps < farthest;) {
    steps = std::min(64 * steps, farthest);
    Probes long_probes = run_probes(iteration, view.resampled({4, 4}), steps);
    std::erase_if(long_probes.escapes, [limit](std::uint64_t count) { return count < limit; });
    if (long_probes.escapes.size() >= needed) return std::bit_ceil(std::ranges::min(long_probes.escapes) + 1);
    if (long_probes.escapes.size() + long_probes.undecided < needed) break;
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
      100.0 * static_cast<double>(lost) / static_cast<double>(probes.count), late > 0 ? limit : probes.limit);
}

// The limit is given, so the survey only fits the palette. Probes may lie where no pixel does, such as on the real
// axis, and never end there. So they go only as far as a long probe does.
Survey survey_to_limit(Iteration& iteration, const Job& job, const View& view, std::vector<std::string>& warnings) {
  const std::uint64_t limit = job.scene.iteration.max_iter.value();
  const Size size = survey_size(job);
  const auto run = [&](const View& grid, std::uint64_t steps) {
    return run_probes(iteration, grid, std::min(limit, steps));
  };
  const std::uint64_t farthest = iteration.long_probe_steps();
  const std::uint64_t first_limit = iteration.method() == Method::Direct ? farthest / 16 : farthest;
  Probes probes = run(view.resampled(size), first_limit);
  const auto lacks_many = [&] { return probes.limit < limit && probes.undecided * 4 > probes.escapes.size(); };
  if (lacks_many() && first_limit < farthest) probes = run(view.resampled(size), farthest);
  // Some of the picture's own pixels cannot cost more than the picture.
  if (lacks_many()) probes = run(view.thinned(size.area()), limit);
  if (job.scene.iteration.cycles && probes.undecided == probes.count) {
    warnings.push_back(fmt::format(
        "nothing in the view escapes or settles within {} steps, so the picture is blank; try --max-iter auto", limit));
  }
  return findings_of(probes, limit);
}

// These are two runs of the same probes, the second to a higher limit.
struct ProbeRuns {
  Probes earlier, latest;

  void add(Probes probes) { earlier = std::exchange(latest, std::move(probes)); }

  // Estimates how many of the undecided probes may yet escape. Where they thin out steadily, as beside the edge of a
  // component, they are likely to go the way of those that were last decided. Else they may all be held up together.
  [[nodiscard]] std::size_t likely_escapes() const {
    if (latest.limit < least_telling_limit || 4 * latest.undecided >= 3 * earlier.undecided) return latest.undecided;
    const std::size_t freed = latest.escapes.size() - earlier.escapes.size();
    return std::min(latest.undecided, divide_up(latest.undecided * (freed + 1), earlier.undecided - latest.undecided));
  }
};

// A formula that is not holomorphic has chaotic regions, from which every doubling frees a few more probes. Tells
// whether the last one freed too few to pay for those that it left, and no sudden rise promises more.
bool is_chaotic(Iteration& iteration, const Probes& probes) {
  const std::size_t freed = probes.escaped_from(probes.limit / 2);
  const std::size_t freed_before = probes.escaped_from(probes.limit / 4) - freed;
  if (probes.limit < least_telling_limit || freed > 2 * freed_before) return false;
  // The steps of a perturbed probe do not tell its cost.
  const bool is_over_budget = iteration.method() == Method::Direct &&
                              static_cast<double>(probes.undecided) * static_cast<double>(probes.limit) >
                                  long_probes_in_budget / 4 * static_cast<double>(iteration.long_probe_steps());
  return freed * (is_over_budget ? 2 : 16) < probes.undecided;
}

// Doubles the limit until that frees under a thousandth of the probes, or only some of a chaotic region.
ProbeRuns double_limit(Iteration& iteration, const Job& job, const View& view, Size size, std::uint64_t ceiling) {
  const std::uint64_t farthest = std::min(ceiling, iteration.long_probe_steps());
  ProbeRuns runs;
  for (std::uint64_t limit = least_auto_limit;;) {
    runs.add(run_probes(iteration, view.resampled(size), limit));
    const Probes& probes = runs.latest;
    const bool may_be_chaotic = !job.traits.conformal && !probes.escapes.empty();
    const bool frees_enough =
        probes.escaped_from(limit / 2) * 1000 >= probes.count && !(may_be_chaotic && is_chaotic(iteration, probes));
    std::uint64_t next = frees_enough ? 2 * limit : 0;
    if (next == 0 && probes.undecided * 2 > probes.count)
      next = run_long_probes(iteration, view, limit, farthest, may_be_chaotic ? 4 : 1);
    if (next == 0 || limit >= ceiling) return runs;
    limit = std::min(next, ceiling);
  }
}

// Escaping pixels may lie along a line that no probe hits, as in the cleft between two bulbs. That matters in a small
// picture, and in one where little else escapes, so there the picture's own pixels take the probes' place.
std::optional<View> own_pixels_to_follow(Method method, const View& view, const Probes& probes) {
  constexpr std::uint64_t small_picture = 1U << 16;
  constexpr std::uint64_t most_pixels = 1U << 22;
  if (method == Method::Perturb || probes.escapes.size() == probes.count) return std::nullopt;
  if (view.size.area() > small_picture && probes.escapes.size() * 20 > probes.count) return std::nullopt;
  return view.thinned(most_pixels);
}

// Gives the steps that undecided probes may take. The greater their share and that of the late ones, the longer a wait
// they are worth, and the more of them there are, the more each step costs.
std::uint64_t budget_for(const Probes& probes, std::uint64_t limit, std::uint64_t long_probe_steps) {
  const auto undecided = static_cast<double>(probes.undecided);
  const double worth =
      std::max(static_cast<double>(probes.undecided + probes.escaped_from(limit)) / static_cast<double>(probes.count),
               1.0 / 128);
  return std::max(4 * limit, static_cast<std::uint64_t>(static_cast<double>(long_probe_steps) *
                                                        std::min(worth, long_probes_in_budget / undecided)));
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
Survey find_limit(Iteration& iteration, const Job& job, const View& view, std::vector<std::string>& warnings) {
  const Size size = survey_size(job);
  const std::uint64_t ceiling = iteration.greatest_limit();
  ProbeRuns runs = double_limit(iteration, job, view, size, ceiling);
  const Probes& probes = runs.latest;
  const std::uint64_t limit = probes.limit;
  Survey survey = findings_of(probes, limit);

  const std::optional<View> own_pixels = own_pixels_to_follow(iteration.method(), view, probes);
  const View grid = own_pixels.value_or(view.resampled(size));
  if (own_pixels) runs = {.latest = run_probes(iteration, grid, limit)};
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
    const std::uint64_t budget = std::min(ceiling, budget_for(probes, limit, iteration.long_probe_steps()));
    if (probes.limit >= budget) break;
    runs.add(run_probes(iteration, grid, std::min(4 * probes.limit, budget)));
  }

  if (late() > tolerated) survey.max_iter = std::min(ceiling, raised_limit(probes, limit));
  const std::size_t left_out = probes.escaped_from(survey.max_iter);
  // A row of pixels on the real axis has some chaotic orbits, and so few are no sign of a wrong picture.
  const std::size_t harmless = late() > tolerated ? tolerated : std::min(probes.count / 100, early / 20);
  if (left_out > tolerated || runs.likely_escapes() > harmless)
    warnings.push_back(undecided_warning(probes, survey.max_iter, view.size));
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

bool may_survey_meanwhile(const Job& job, const DeviceInfo& device) {
  // Direct passes are suited to the survey, and a few probes keep all of a CPU busy.
  return job.scene.iteration.max_iter && job.method() == Method::Perturb && !device.tuning.runs_items_in_turn;
}

Survey take_survey_during(const std::function<void()>& work, DeviceRenderer& renderer, const Batch& batch,
                          const Progress& progress, std::vector<std::string>& warnings) {
  const Job& job = renderer.job();
  const Size size = survey_size(job);
  Survey survey;
  std::vector<std::string> own_warnings;  // These are dropped if the work fails, since it may be tried again.
  renderer.probe_during(
      work, batch, std::max<std::uint64_t>(size.area(), job.view.size.width), progress,
      [&](Iteration& iteration) { survey = survey_to_limit(iteration, job, batch.frames.front().view, own_warnings); });
  std::ranges::move(own_warnings, std::back_inserter(warnings));
  return survey;
}

Survey take_survey(DeviceRenderer& renderer, const Batch& batch, const Progress& progress,
                   std::vector<std::string>& warnings) {
  const Job& job = renderer.job();
  const View& view = batch.frames.front().view;
  const bool has_limit = job.scene.iteration.max_iter.has_value();
  if (!has_limit && !job.scene.iteration.cycles && renderer.plan().workload.cycles != true) {
    // The limit must not depend on --cycles, and without it the interior would stay undecided for ever.
    DeviceRenderer with_cycles(renderer.device(), renderer.references());
    with_cycles.begin(job, {.band_pixels = survey_band_pixels},
                      {.channels = renderer.plan().workload.channels, .cycles = true});
    with_cycles.workspace().queues = renderer.workspace().queues;
    with_cycles.timer().share(renderer.timer().shared());
    const bool is_centered = batch.frames.front().offset == std::array<double, 2>{};
    Survey survey = take_survey(with_cycles, {batch.method, is_centered ? bound_of(view) : batch.bound, batch.frames},
                                progress, warnings);
    renderer.timer().add(with_cycles.timer().take());
    renderer.workspace().pixel_clock.add(with_cycles.workspace().pixel_clock);
    return survey;
  }
  Survey survey;
  Iteration iteration = renderer.iteration(batch, progress);
  renderer.within_memory([&] {
    renderer.timer().charge_to(
        Stage::Survey, [&] { survey = (has_limit ? survey_to_limit : find_limit)(iteration, job, view, warnings); });
  });
  return survey;
}

}  // namespace escapade
