#include <gtest/gtest.h>

#include <cmath>

#include "sequence/monitor.hpp"

namespace escapade {
namespace {

// A dive to a minibrot: 200 light doublings, of which the last few cost a thousand times as much.
double effort_of_dive(int depth) { return 100 + 1e5 * std::exp2(-depth / 2.0); }

TEST(Forecast, FollowsTheCostOfTheFramesThatAreLeft) {
  constexpr double points_a_depth = 1e6;
  const auto iterating = [](int depth) { return Seconds(points_a_depth * (effort_of_dive(depth) + 50) / 1e9); };
  constexpr Seconds encoding(0.5);
  PointsByDepth work;
  Seconds total{};
  for (int depth = 0; depth < 200; ++depth) {
    work[depth] = points_a_depth;
    total += iterating(depth) + encoding;
  }
  int samples = 0;
  Forecast forecast;
  EXPECT_FALSE(forecast.time_left(200));
  forecast.plan(work, sample_effort(work, [&](int depth) { return ++samples, effort_of_dive(depth); }));
  EXPECT_LE(samples, 12);

  Seconds elapsed{};
  for (int depth = 199; depth > 0; --depth) {
    elapsed += iterating(depth) + encoding;
    forecast.add_work(depth, points_a_depth, iterating(depth));
    forecast.add_frames(1, elapsed);
    if (depth > 197) continue;
    ASSERT_NEAR(forecast.time_left(depth).value() / (total - elapsed), 1, 0.35) << depth;
  }
}

}  // namespace
}  // namespace escapade
