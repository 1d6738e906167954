// Repeats measurements in interleaved rounds, and summarizes their samples.
#pragma once

#include <algorithm>
#include <functional>
#include <vector>

namespace escapade {

struct Repeats {
  unsigned warmup = 1;
  unsigned runs = 5;
};

// Returns 1 for a base of 0, since a view may take no steps, and a device's clock may miss a short launch.
inline double ratio_of(double value, double base) { return base > 0 ? value / base : 1; }

struct Summary {
  double median = 0;
  double least = 0;
  double most = 0;

  // Returns the range as a share of the median.
  [[nodiscard]] double spread() const { return median > 0 ? (most - least) / median : 0; }
};

// `samples` must not be empty.
template <class Sample, class Figure = std::identity>
Summary summarize(const std::vector<Sample>& samples, const Figure& figure = {}) {
  std::vector<double> values(samples.size());
  std::ranges::transform(samples, values.begin(), figure);
  std::ranges::sort(values);
  return {(values[(values.size() - 1) / 2] + values[values.size() / 2]) / 2, values.front(), values.back()};
}

// Calls run(subject, is_timed) for each subject in turn, round after round, so that a drift in the clock rate or in the
// load affects all alike. Each round starts one subject later, so that none is always the first.
inline void interleave(std::size_t subjects, Repeats repeats, const std::function<void(std::size_t, bool)>& run) {
  for (unsigned round = 0; round < repeats.warmup + repeats.runs; ++round) {
    for (std::size_t turn = 0; turn < subjects; ++turn) run((round + turn) % subjects, round >= repeats.warmup);
  }
}

}  // namespace escapade
