// A short head makes ordinary views take the paths of the longest references.
#include <gmock/gmock.h>

#include <set>

#include "render/oracle.hpp"

namespace escapade {
namespace {

Drawing draw_with_short_head(const std::string& words, std::optional<std::uint32_t> pass_steps = {}) {
  Wish wish(words);
  wish.execution.pass_steps = pass_steps;
  Job job = job_of(wish.scene);
  job.reference.value().head_values = 0;
  job.reference->cache_key += " with a short head";
  Drawing drawing = draw(job, wish.execution);
  EXPECT_GT(drawing.report.reference.steps, 1300U) << words;
  EXPECT_TRUE(drawing.report.plan.has_tail) << words;
  return drawing;
}

void expect_true_with_short_head(const oracle::Place& place, const std::string& words, const oracle::Step& step,
                                 int pixels) {
  SCOPED_TRACE(place.words() + words);
  const Drawing drawing = draw_with_short_head(place.words() + words);
  EXPECT_GT(std::set(drawing.counts.begin(), drawing.counts.end()).size(), 3);
  oracle::expect_true_counts(place, drawing, step, pixels);
}

TEST(DeepTail, IsTrueForTheMandelbrotSet) {
  for (const char* zoom : {"1e25", "1e31"})
    expect_true_with_short_head({oracle::seahorse_re, oracle::seahorse_im, zoom, 60000, {48, 27}, 0, 2, 256}, "",
                                oracle::mandelbrot, 20);
  // Here delta is too small for a double, and at the tip every entry is near the bailout.
  expect_true_with_short_head({"0", "1", "1e900", 4000, {32, 18}, 25, 2, 3200}, "", oracle::mandelbrot, 10);
  expect_true_with_short_head({"-2", "0", "1e1200", 4000, {32, 18}, 0, 2, 8200}, "", oracle::mandelbrot, 10);
}

TEST(DeepTail, SumsStatisticsAsAHeadDoes) {
  const std::string view = "center=0,1 zoom=1e900 max-iter=4000 size=32x18 coloring=stripe last-steps=all";
  const Drawing brief = draw_with_short_head(view);
  const Drawing whole = draw(view);
  EXPECT_THAT(brief.statistics, testing::Pointwise(testing::FloatNear(1e-5), whole.statistics));
  EXPECT_GT(std::ranges::max(whole.statistics) - std::ranges::min(whole.statistics), 1e-3);
}

TEST(DeepTail, GivesOnePictureWhereverAPassEnds) {
  const std::string view =
      fmt::format("center={},{} zoom=1e31 max-iter=300000 size=48x27 ", oracle::seahorse_re, oracle::seahorse_im);
  const Drawing whole = draw_with_short_head(view + "schedule=static");
  const Drawing cut = draw_with_short_head(view + "order=shuffled schedule=compact", 300);
  EXPECT_EQ(cut.counts, whole.counts);
  EXPECT_TRUE(cut.report.steps.taken == whole.report.steps.taken);
}

TEST(DeepTail, TakesAPeriodAsOneMoveAndFindsTheInterior) {
  const std::string view =
      fmt::format("center={},{} zoom=1e33 max-iter=1e12 size=16x9 ", oracle::seahorse_re, oracle::seahorse_im);
  const Drawing brief = draw_with_short_head(view);
  const Drawing whole = draw(view);
  EXPECT_GT(std::ranges::count(brief.counts, 1'000'000'000'000), 20);
  EXPECT_EQ(std::ranges::count(brief.counts, 1'000'000'000'000), std::ranges::count(whole.counts, 1'000'000'000'000));
  EXPECT_TRUE(brief.report.steps.taken < 2 * whole.report.steps.taken);
}

// The orbit repeats within its tail, and pixels are compared with their checkpoints there.
TEST(DeepTail, FindsCyclesWhereTheReferenceReturns) {
  const Drawing drawing = draw_with_short_head("center=-0.7499,0.00001 zoom=1e14 max-iter=1e15 size=4x3", 300);
  EXPECT_THAT(drawing.counts, ::testing::Each(1'000'000'000'000'000));
}

TEST(DeepTail, IsTrueForPhasesFoldsAndSeveralOrbits) {
  expect_true_with_short_head(
      {"-1.9", "0", "1e600", 9000, {32, 18}, 25, 2, 2200}, "formula=burning-ship;z^2+c",
      [](const oracle::Complex& z, const oracle::Complex& c, std::int64_t step) {
        return (step % 2 == 0 ? oracle::burning_ship : oracle::mandelbrot)(z, c, step);
      },
      10);
  expect_true_with_short_head({"0", "0", "1e400", 4000, {32, 18}, 10, 2, 3200}, "julia=0,1", oracle::julia("0", "1"),
                              10);
  expect_true_with_short_head(
      {"1e-300", "0", "1e900", 4000, {32, 18}, 10, 4, 3200}, "formula=z^3-3*z+c",
      [](const oracle::Complex& z, const oracle::Complex& c, std::int64_t) {
        return z * z * z - oracle::Complex{3, 0} * z + c;
      },
      10);
}

// Orbits creep past the cusp for 100,000 steps, during which all the shadow's errors have one sign. A pixel is 500
// steps from the next.
TEST(DeepTail, IsAsAccurateAsAHeadBesideAParabolicPoint) {
  for (const auto& [precision, most_steps] : {std::pair("double", 1), {"single", 5}}) {
    const std::string view =
        fmt::format("center=0.250000001,0 zoom=4e11 size=8x1 method=perturb max-iter=1e6 precision={}", precision);
    const Drawing brief = draw_with_short_head(view);
    const Drawing whole = draw(view);
    for (std::size_t i = 0; i < whole.counts.size(); ++i)
      EXPECT_NEAR(brief.counts[i], whole.counts[i], most_steps) << precision;
  }
}

// The view is too wide for long BLAs, so nearly all steps are plain, and lanes take them at different entries.
TEST(DeepTail, TakesBlocksOfStepsThatAreTrueInAnyLane) {
  const oracle::Place place{"-0.75", "0.0003", "1e7", 30000, {24, 14}, 20};
  expect_true_with_short_head(place, "method=perturb", oracle::mandelbrot, 20);
  const std::string view = place.words() + "method=perturb ";
  const Drawing tiled = draw_with_short_head(view);
  const Drawing shuffled = draw_with_short_head(view + "order=shuffled schedule=compact", 500);
  EXPECT_EQ(shuffled.counts, tiled.counts);
  EXPECT_TRUE(shuffled.report.steps.taken == tiled.report.steps.taken);
}

TEST(DeepTail, NearlyAgreesWithDoubleInSinglePrecision) {
  const std::string view = "center=0,1 zoom=1e900 max-iter=4000 size=32x18 ";
  const Drawing single = draw_with_short_head(view + "precision=single");
  const Drawing exact = draw(view);
  std::size_t agreed = 0;
  for (std::size_t i = 0; i < exact.counts.size(); ++i) agreed += single.counts[i] == exact.counts[i];
  EXPECT_GT(agreed, exact.counts.size() * 95 / 100);
}

}  // namespace
}  // namespace escapade
