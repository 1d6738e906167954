#include <gtest/gtest.h>

#include <numeric>

#include "render/oracle.hpp"
#include "render/stages/pacer.hpp"

namespace escapade {
namespace {

std::int64_t count_of_point(std::string_view words) { return draw(fmt::format("size=1x1 {}", words)).counts.at(0); }

TEST(Counts, AreTheStepsTakenBeforeEscape) {
  EXPECT_EQ(count_of_point("center=3,0 max-iter=100"), 0);
  EXPECT_EQ(count_of_point("center=2,0 max-iter=100"), 1);
  EXPECT_EQ(count_of_point("center=1,0 max-iter=100"), 2);
  EXPECT_EQ(count_of_point("center=1,0 max-iter=1"), 1);
  EXPECT_EQ(count_of_point("center=1,0 max-iter=100 bailout=30"), 4);
  EXPECT_EQ(count_of_point("center=-2,0 max-iter=101"), 101);
  EXPECT_EQ(count_of_point("center=0,1 max-iter=77"), 77);
}

TEST(Counts, PassThirtyTwoBits) { EXPECT_EQ(count_of_point("center=0,0 max-iter=1e12"), 1'000'000'000'000); }

TEST(Counts, EqualThoseOfMpfr) {
  const std::vector<oracle::Place> places{{"-0.6", "0", "1.4", 300},
                                          {"-0.1592", "1.0317", "300", 2000, {45, 61}, 123},
                                          {"0.2925", "-0.0149", "5000", 3001, {64, 36}, -90, 100},
                                          {"-0.5", "0", "2", 200, {64, 36}, 0, 0.9},
                                          {"-1.25066", "0.02012", "1e9", 4000, {33, 17}, 180}};
  for (const oracle::Place& place : places) {
    SCOPED_TRACE(place.words());
    oracle::expect_true_counts(place, draw(place.words()));
  }
}

TEST(Counts, OfAnExtentAreThoseOfTheSameCenteredView) {
  const Drawing centered = draw("center=-0.5,0.25 zoom=2 size=64x32 max-iter=200");
  EXPECT_EQ(draw("extent=-2.5,1.5,-0.75,1.25 size=64x32 max-iter=200").counts, centered.counts);
  std::vector<std::int64_t> mirrored = draw("extent=1.5,-2.5,1.25,-0.75 size=64x32 max-iter=200").counts;
  std::ranges::reverse(mirrored);
  EXPECT_EQ(mirrored, centered.counts);
}

TEST(Shortcuts, ChangeNoCountAndAreNotReportedAsSteps) {
  const Drawing quick = draw("size=301x201 max-iter=2000");
  const Drawing full = draw("size=301x201 max-iter=2000 cycles=off");
  EXPECT_EQ(quick.counts, full.counts);
  const StepSum sum = std::accumulate(full.counts.begin(), full.counts.end(), std::int64_t{0});
  EXPECT_TRUE(quick.report.steps.iterations == sum);
  EXPECT_TRUE(full.report.steps.iterations == sum);
  EXPECT_TRUE(full.report.steps.taken == sum);
  EXPECT_TRUE(quick.report.steps.taken < sum / 4);
}

TEST(Passes, OfAnyLengthGiveTheSameCounts) {
  Wish wish("center=-0.7453,0.1127 zoom=600 size=97x55 max-iter=3001");
  const Drawing whole = draw(wish);
  for (const std::uint32_t steps : {1, 2, 200, 201, 700, 701}) {
    wish.execution.schedule = steps % 2 == 0 ? Schedule::Static : Schedule::Compact;
    wish.execution.pass_steps = steps;
    const Drawing cut = draw(wish);
    EXPECT_GT(cut.report.launches.count, 3);
    EXPECT_EQ(cut.counts, whole.counts);
    EXPECT_EQ(cut.colors, whole.colors);
  }
}

TEST(Pacer, BoundsBothTheStepsAndTheLanesOfALaunch) {
  const Pacer pacer(1e9, 1e7);
  for (const std::uint64_t lanes : {1, 256, 1 << 16, 1 << 28}) {
    const std::uint64_t steps = pacer.steps_for(lanes);
    EXPECT_LT(static_cast<double>(steps) / 1e7, 0.05);
    EXPECT_LT(static_cast<double>(steps * std::min(lanes, pacer.lanes_for(steps))) / 1e9, 0.05);
  }
}

TEST(Pacer, LearnsFromSurvivorsAndBacksOffAfterASlowLaunch) {
  Pacer pacer(1e9, 1e7);
  const std::uint64_t guessed = pacer.lanes_for(1000);
  pacer.learn({1000, 0, Seconds(0.001), Seconds(0.001)});
  EXPECT_EQ(pacer.lanes_for(1000), guessed);
  pacer.learn({1000, 100'000, Seconds(0.01), Seconds(0.01)});
  EXPECT_NEAR(pacer.lanes_for(1000), 10 * guessed, 20);
  pacer.learn({1000, 100'000, 5 * Pacer::aim, 5 * Pacer::aim});
  EXPECT_NEAR(pacer.lanes_for(1000), 2 * guessed, 20);
}

}  // namespace
}  // namespace escapade
