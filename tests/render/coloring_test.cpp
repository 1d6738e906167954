#include <gtest/gtest.h>

#include <cmath>
#include <complex>
#include <functional>
#include <numbers>
#include <set>

#include "support/drawing.hpp"

namespace escapade {
namespace {

TEST(SmoothCounts, HaveNoJumpWhereTheCountChanges) {
  // Along the real axis to the right of each set, the smooth count falls steadily.
  for (const char* scene : {"", "bailout=50", "power=7", "formula=3*z^3-z+c", "formula=z^2+c;burning-ship;z^3+c"}) {
    SCOPED_TRACE(scene);
    const HostRecords row = records_of(fmt::format("extent=0.8,3,-1e-3,1e-3 size=4000x1 max-iter=100 {}", scene));
    EXPECT_GT(row.counts.front(), row.counts.back());
    for (std::size_t i = 1; i < row.counts.size(); ++i) ASSERT_NEAR(row.smooth(i), row.smooth(i - 1), 0.01) << i;
  }
}

TEST(SmoothCounts, KeepTheirFractionPastTwentyFourBits) {
  // The count is about pi / Im c, so these rows lie a fifth of a step apart.
  const Drawing column =
      draw("extent=-0.7500000000001,-0.7499999999999,1e-7,1.0000003e-7 size=1x16 max-iter=4e7 dither=off depth=16");
  EXPECT_NEAR(column.counts.at(0), std::numbers::pi * 1e7, 100);
  std::set<std::vector<std::uint8_t>> shades;
  for (auto pixel = column.colors.begin(); pixel != column.colors.end(); pixel += 6) shades.emplace(pixel, pixel + 6);
  EXPECT_GT(shades.size(), std::set(column.counts.begin(), column.counts.end()).size());
}

TEST(Distance, IsThatToTheUnitCircleForTheJuliaSetOfZero) {
  // There the estimate |z| ln |z| / |dz| is exactly r ln r, and points away from the origin.
  const HostRecords row = records_of("julia=0,0 center=0,1.5 zoom=4 size=1x100 max-iter=100 coloring=distance");
  for (std::size_t i = 0; i < row.details.size(); ++i) {
    const double radius = 2 - (static_cast<double>(i) + 0.5) / 100;
    EXPECT_NEAR(row.details[i].distance, 100 * radius * std::log(radius), 0.01);
    EXPECT_NEAR(row.details[i].normal, std::numbers::pi / 2, 1e-5);
  }
}

TEST(Colorings, HaveNoSeamBetweenBands) {
  for (const char* look : {"coloring=smooth samples=3", "coloring=bands", "coloring=histogram depth=16",
                           "coloring=period", "coloring=distance relief=on"}) {
    const std::string scene = fmt::format("center=-0.7453,0.1127 zoom=500 size=90x70 max-iter=900 {}", look);
    EXPECT_TRUE(draw(scene).colors == draw(scene + " band-pixels=1200 order=sorted").colors) << look;
  }
}

TEST(Colors, ComeWithAWarningWhenTheLimitLeavesThePictureBlank) {
  const std::string scene = "center=-0.743643887037158,0.131825904205311 zoom=4e9 size=32x18 max-iter=";
  EXPECT_EQ(draw(scene + "500").report.warnings.size(), 1U);
  EXPECT_TRUE(draw(scene + "5000").report.warnings.empty());
  EXPECT_TRUE(draw("center=0,0 zoom=100 size=32x18 max-iter=500").report.warnings.empty());
}

TEST(Colors, AreThoseAskedFor) {
  const Drawing drawing = draw("extent=-1.5,4.5,-1,1 size=2x1 max-iter=50 interior=#123456 palette=#fedcba");
  EXPECT_EQ(drawing.colors, std::vector<std::uint8_t>({0x12, 0x34, 0x56, 0xfe, 0xdc, 0xba}));
}

TEST(CountColoring, FollowsEachCurveOfTheSmoothCountAtTheBailout) {
  const auto mu_at = [](std::complex<double> c) {
    double n = 1;
    std::complex<double> z = c;
    for (; std::abs(z) <= 1e4; ++n) z = z * z + c;
    return n - std::log2(std::log(std::abs(z)) / std::log(1e4));
  };
  const std::vector<std::pair<const char*, std::function<double(double)>>> curves{
      {"linear", [](double mu) { return mu; }},
      {"linear flat=on", [](double mu) { return std::floor(mu); }},
      {"sqrt", [](double mu) { return std::sqrt(mu); }},
      {"cbrt", [](double mu) { return std::cbrt(mu); }},
      {"root4", [](double mu) { return std::pow(mu, 0.25); }},
      {"log", [](double mu) { return std::log(mu); }},
      {"loglog", [](double mu) { return std::log1p(std::log1p(mu)); }},
      {"atan", [](double mu) { return std::atan(mu); }}};
  for (const auto& [name, curve] : curves) {
    const Drawing row =
        draw(fmt::format("extent=0.251,0.551,-1e-9,1e-9 size=30x1 max-iter=1000 bailout=1e4 coloring=count "
                         "count-curve={} palette=#000,#f00 "
                         "palette-blend=cosine palette-scale=150 palette-offset=0.3 dither=off",
                         name));
    for (std::size_t i = 0; i < 30; ++i) {
      // With these two keys, red is one whole cosine wave.
      const double turns = 150 * curve(mu_at(0.256 + 0.01 * static_cast<double>(i))) / 1024 + 0.3;
      EXPECT_NEAR(row.colors.at(3 * i), 255 * (1 - std::cos(2 * std::numbers::pi * turns)) / 2, 1.6)
          << name << ", " << i;
    }
  }
}

TEST(Samples, AreAveragedInLinearLightAndLeaveTheCountsAlone) {
  // The unit circle halves this pixel, and half of white's light is 188 in sRGB.
  const std::string scene = "julia=0,0 center=1.000001,0 zoom=1000 size=1x1 max-iter=100 palette=#fff dither=off";
  const Drawing sampled = draw(scene + " samples=256");
  EXPECT_NEAR(sampled.colors.at(0), 188, 2);
  EXPECT_EQ(sampled.counts, draw(scene).counts);
}

TEST(Dither, KeepsTheMeanOfASlowGradient) {
  const std::string scene = "center=0.8,0.9 zoom=1e5 size=16x16 max-iter=100 palette-offset=0.2";
  const Drawing fine = draw(scene + " depth=16");
  const Drawing dithered = draw(scene);
  for (std::size_t channel = 0; channel < 3; ++channel) {
    double mean = 0;
    for (std::size_t pixel = 0; pixel < 256; ++pixel) mean += dithered.colors.at(3 * pixel + channel) / 256.0;
    EXPECT_NEAR(mean, (fine.colors.at(2 * channel) * 256 + fine.colors.at(2 * channel + 1)) / 257.0, 0.06);
  }
}

// The smooth count and the distance of z^power + c, by long doubles, whose range no such step passes.
struct FarTruth {
  double smooth;
  double distance;
};

FarTruth far_truth(std::complex<long double> c, int power) {
  std::complex<long double> z = c;
  std::complex<long double> derivative = 1;
  int steps = 0;
  for (; std::abs(z) < 1e30L; ++steps) {
    derivative = static_cast<long double>(power) * std::pow(z, power - 1) * derivative + 1.0L;
    z = std::pow(z, power) + c;
  }
  return {static_cast<double>(steps + 1 - std::log(std::log2(std::abs(z))) / std::log(power)),
          static_cast<double>(std::abs(z) * std::log(std::abs(z)) / std::abs(derivative))};
}

TEST(SmoothCounts, AndDistancesSurviveAStepThatOverflows) {
  for (const auto& [power, words] : {std::pair(64, "bailout=1e10"),
                                     {64, "bailout=1e10 method=perturb"},
                                     {64, "precision=single kernel=plain"},
                                     {5, "bailout=1e10 precision=single method=direct"}}) {
    SCOPED_TRACE(fmt::format("power {} {}", power, words));
    const HostRecords row = records_of(
        fmt::format("center=2,0.3 zoom=400 size=200x1 max-iter=100 coloring=distance power={} {}", power, words));
    for (std::size_t i = 0; i < row.counts.size(); ++i) {
      const FarTruth truth = far_truth({1.005L + 0.01L * i, 0.3L}, power);
      ASSERT_NEAR(row.smooth(i), truth.smooth, 1e-3) << i;
      ASSERT_NEAR(row.details[i].distance / (100 * truth.distance), 1, 1e-3) << i;
    }
  }
}

TEST(SmoothCounts, AndDistancesHaveNoJumpWhateverTheLeadingCoefficient) {
  for (const char* formula : {"c*z*(1-z) bailout=100", "z^2/c+c;c*z^3+1", "3*z^3-z+c"}) {
    SCOPED_TRACE(formula);
    const HostRecords row = records_of(
        fmt::format("center=4,2.5 zoom=4000 size=6000x1 max-iter=100 coloring=distance formula={}", formula));
    for (std::size_t i = 1; i < row.counts.size(); ++i) {
      ASSERT_NEAR(row.smooth(i), row.smooth(i - 1), 0.004) << i;
      ASSERT_NEAR(row.details[i].distance / row.details[i - 1].distance, 1, 0.025) << i;
    }
  }
}

TEST(SmoothCounts, AreTrueWhereTheLeadingCoefficientDependsOnTheDirection) {
  const HostRecords row =
      records_of("center=2,0.5 zoom=400 size=200x1 max-iter=100 coloring=distance formula=z^2+conj(z)^2/2+c");
  for (std::size_t i = 0; i < row.counts.size(); ++i) {
    const std::complex<long double> c(1.005L + 0.01L * i, 0.5L);
    std::complex<long double> z = c;
    int steps = 0;
    for (; std::abs(z) < 1e2000L; ++steps) z = z * z + std::conj(z * z) / 2.0L + c;
    ASSERT_NEAR(row.smooth(i), steps + 1 - std::log2(std::log2(std::abs(z))), 2e-3) << i;
  }
}

}  // namespace
}  // namespace escapade
