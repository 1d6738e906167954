// The program's counts against plain MPFR iteration, on random views. ESCAPADE_SEEDS=FIRST:END runs other seeds than
// the few that every test run takes.
#include <gtest/gtest.h>

#include <numbers>
#include <set>

#include "app/process.hpp"
#include "app/random_views.hpp"
#include "support/pictures.hpp"

namespace escapade {
namespace {

// Whether the true count is the same all round the pixel, at a thousandth of a pixel and nearer.
bool is_stable(const oracle::RandomView& view, double column, double row, std::int64_t count) {
  for (int probe = 0; probe < 24; ++probe) {
    const double radius = 1e-3 / (1 + probe % 3 * 4);
    const double angle = probe * std::numbers::pi / 12;
    if (count_at(view.place, view.step, column + radius * std::cos(angle), row + radius * std::sin(angle)) != count)
      return false;
  }
  return true;
}

// Returns whether the view has detail, without which it shows little.
bool expect_true_stable_pixels(const Shell& shell, const oracle::RandomView& view) {
  const Outcome outcome = shell.escapade("render --quiet -o counts.npy " + view.flags());
  EXPECT_EQ(outcome.code, 0) << view.flags() << '\n' << outcome.err;
  const std::vector<std::int64_t> counts = read_counts(shell.folder() / "counts.npy");
  const auto [width, height] = view.place.size;
  std::mt19937 random(1);
  std::set<std::int64_t> true_counts;
  std::string wrong;
  for (unsigned sample = 0; sample < 120 && wrong.size() < 200; ++sample) {
    // Every other sample lies near the center, where the view is aimed.
    const unsigned share = sample % 2 == 0 ? 1 : 4;
    const unsigned column = (width - width / share) / 2 + random() % (width / share);
    const unsigned row = (height - height / share) / 2 + random() % (height / share);
    const std::int64_t truth = count_at(view.place, view.step, column, row);
    const std::int64_t drawn = counts.at(row * width + column);
    true_counts.insert(truth);
    if (drawn != truth && is_stable(view, column, row, truth))
      wrong += fmt::format(" ({}, {}) has {} for {};", column, row, drawn, truth);
  }
  EXPECT_EQ(wrong, "") << view.flags();
  return true_counts.size() > 3;
}

TEST(Differential, StablePixelsOfRandomViewsEqualMpfr) {
  constexpr int views_a_seed = 12;
  unsigned first = 0;
  unsigned end = 4;
  if (const char* const seeds = std::getenv("ESCAPADE_SEEDS")) {
    ASSERT_EQ(std::sscanf(seeds, "%u:%u", &first, &end), 2);
  }
  const Shell shell;
  unsigned with_detail = 0;
  for (unsigned seed = first; seed < end; ++seed) {
    SCOPED_TRACE(fmt::format("seed {}", seed));
    oracle::RandomViews views(seed);
    for (int view = 0; view < views_a_seed; ++view)
      with_detail += expect_true_stable_pixels(shell, views.next()) ? 1 : 0;
  }
  fmt::print("{} of {} views have detail\n", with_detail, views_a_seed * (end - first));
  EXPECT_GE(with_detail, views_a_seed * (end - first) / 3);
}

}  // namespace
}  // namespace escapade
