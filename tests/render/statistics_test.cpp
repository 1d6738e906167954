// An orbit statistic sees every z of an orbit, whatever the method and the order.
#include <gtest/gtest.h>

#include "support/drawing.hpp"
#include "support/oracle.hpp"

namespace escapade {
namespace {

std::vector<OrbitStatistic> two_statistics() {
  return {{"least", "1e30f", "x * x + y * y < value ? x * x + y * y : value"}, {"sum", "0", "value + x"}};
}

// Gives the least |z|² and the sum of Re z, over the values from the pixel's own to the last before the escape.
std::array<double, 2> true_statistics(const oracle::Place& place, std::size_t pixel, std::int64_t count) {
  const std::size_t row = pixel / place.size.width;
  const oracle::Complex c =
      oracle::point_at(place, static_cast<double>(pixel % place.size.width), static_cast<double>(row));
  std::array<double, 2> values{1e30, 0};
  for (oracle::Complex z = c; count > 0; --count) {
    values = {std::min(values[0], norm(z).value()), values[1] + z.re.value()};
    z = z * z + c;
  }
  return values;
}

void expect_true_statistics(const oracle::Place& place, Method method, const std::string& more_words) {
  const Wish wish(place.words() + more_words);
  Job job = job_of(wish.scene);
  ASSERT_EQ(job.method(), method);
  job.statistics = two_statistics();
  const Drawing drawing = draw(job, wish.execution);
  ASSERT_EQ(drawing.statistics.size(), 2 * place.size.area());
  std::size_t compared = 0;
  for (std::size_t pixel = 0; pixel < place.size.area(); ++pixel) {
    if (drawing.counts[pixel] == place.limit) continue;
    const auto [least, sum] = true_statistics(place, pixel, drawing.counts[pixel]);
    EXPECT_NEAR(drawing.statistics[2 * pixel], least, 1e-4 * least) << pixel;
    EXPECT_NEAR(drawing.statistics[2 * pixel + 1], sum, 1e-3) << pixel;
    ++compared;
  }
  EXPECT_GT(compared, place.size.area() / 2);
}

TEST(OrbitStatistics, MatchMpfrDirectly) {
  const oracle::Place place{"-0.5", "0.3", "1.5", 300, {24, 16}};
  expect_true_statistics(place, Method::Direct, "");
  expect_true_statistics(place, Method::Direct, "order=shuffled access=packed schedule=compact");
}

TEST(OrbitStatistics, MatchMpfrAtDepth) {
  expect_true_statistics({.re = "0", .im = "1", .zoom = "1e40", .limit = 2000, .size = {24, 16}, .bits = 256},
                         Method::Perturb, "");
}

// The renderer keeps a reference for the next job, which may use the transform though a statistic does not.
TEST(OrbitStatistics, LeaveAReferenceFitForAJobWithoutThem) {
  const Wish wish("center=-1.543692061437618,0 zoom=1e13 size=4x4 max-iter=2500");
  Job job = job_of(wish.scene);
  job.statistics = two_statistics();
  EXPECT_TRUE(draw(job, wish.execution).report.steps.taken > 16 * 500);
  EXPECT_TRUE(draw(wish).report.steps.taken <= 16 * 101);
}

}  // namespace
}  // namespace escapade
