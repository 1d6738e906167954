#include <gtest/gtest.h>

#include <cmath>
#include <numbers>

#include "interop/load_scene.hpp"
#include "scene/look_settings.hpp"
#include "support/drawing.hpp"

namespace escapade {
namespace {

double level_at(const Drawing& drawing, std::size_t index) {
  return (256 * drawing.colors.at(2 * index) + drawing.colors.at(2 * index + 1)) / 65535.0;
}
double srgb_of(double linear) {
  return linear > 0.0031308 ? 1.055 * std::pow(linear, 1 / 2.4) - 0.055 : 12.92 * linear;
}

// From the right, the counts rise from 0 until the inside begins.
const std::string beside_the_cusp = "extent=0.2,2.6,-0.001,0.001 size=2400x1 max-iter=500 depth=16 ";

TEST(Layers, ExpressionsHaveTheValuesOfTheirFunctions) {
  using Function = double (*)(double);
  const std::vector<std::pair<std::string, Function>> cases{
      {"0.5 + sin(7*x)/3", [](double x) { return 0.5 + std::sin(7 * x) / 3; }},
      {"cos(-x)^2", [](double x) { return std::pow(std::cos(x), 2); }},
      {"0.5 + (x - 2)^3/20", [](double x) { return 0.5 + std::pow(x - 2, 3) / 20; }},
      {"exp(-x) + log(1 + x)/9", [](double x) { return std::exp(-x) + std::log(1 + x) / 9; }},
      {"atan(x)/pi + tanh(x - 1)/3", [](double x) { return std::atan(x) / std::numbers::pi + std::tanh(x - 1) / 3; }},
      {"sqrt(x - 1)/2 + log2(x + 1)/9",
       [](double x) { return std::sqrt(std::max(x - 1, 0.0)) / 2 + std::log2(x + 1) / 9; }},
      {"clamp(mix(0.9, 0.2, abs(x - 1)), 0.1, 0.8)",
       [](double x) { return std::clamp(std::lerp(0.9, 0.2, std::abs(x - 1)), 0.1, 0.8); }},
      {"smoothstep(2, 1, x)",
       [](double x) {
         const double t = std::clamp(2 - x, 0.0, 1.0);
         return t * t * (3 - 2 * t);
       }},
      {"min(max(fract(x), 0.3), 0.7)*step(1, x) + floor(x)/20",
       [](double x) { return std::clamp(x - std::floor(x), 0.3, 0.7) * (x >= 1 ? 1 : 0) + std::floor(x) / 20; }},
      {"0/0*x", [](double) { return 0.0; }}};
  // Each count has a case of its own, so that one program tries them all.
  std::string toml;
  for (std::size_t k = 0; k < cases.size(); ++k) {
    toml += fmt::format(
        "[[layer]]\npalette = 'gray'\nvalue = 'x = 3*fract(40*smooth); {}'\nopacity = '1 - abs(count - {})'\n",
        cases[k].first, k);
  }
  const Drawing row = draw(beside_the_cusp, toml);
  const HostRecords records = records_of(beside_the_cusp);
  std::vector<int> compared(cases.size());
  for (std::size_t pixel = 0; pixel < row.counts.size(); ++pixel) {
    const auto count = static_cast<std::size_t>(row.counts[pixel]);
    const float product = 40 * (static_cast<float>(count) + records.details[pixel].fraction);
    if (count >= cases.size()) continue;
    const double x = 3 * (product - std::floor(product));
    ASSERT_NEAR(level_at(row, 3 * pixel), std::clamp(cases[count].second(x), 0.0, 1.0), 1e-4)
        << cases[count].first << " at " << x;
    ++compared[count];
  }
  EXPECT_GT(std::ranges::min(compared), 5);
}

TEST(Layers, BlendByTheirModes) {
  const double under = 0.6;
  const double over = 0.3;
  const double a = linear_from_srgb(under);
  const double b = linear_from_srgb(over);
  const std::vector<std::pair<std::string, double>> modes{
      {"normal", b},
      {"multiply", a * b},
      {"screen", a + b - a * b},
      {"add", a + b},
      {"darken", b},
      {"lighten", a},
      {"difference", linear_from_srgb(under - over)},
      {"overlay", linear_from_srgb(1 - 2 * (1 - under) * (1 - over))},
      {"hard-light", linear_from_srgb(2 * under * over)}};
  std::string toml = "[[layer]]\npalette = '#999999'\n";
  for (std::size_t k = 0; k < modes.size(); ++k) {
    toml +=
        fmt::format("[[layer]]\npalette = 'gray'\nvalue = 0.3\nblend = '{}'\nopacity = '0.75*(1 - abs(count - {}))'\n",
                    modes[k].first, k);
  }
  const Drawing row = draw(beside_the_cusp + "interior=#ffffff", toml);
  for (std::size_t k = 0; k < modes.size(); ++k) {
    const std::size_t pixel = std::ranges::find(row.counts, k) - row.counts.begin();
    EXPECT_NEAR(level_at(row, 3 * pixel), srgb_of(std::lerp(a, modes[k].second, 0.75)), 1e-4) << modes[k].first;
  }
  EXPECT_EQ(level_at(row, 0), 1);
}

TEST(Layers, NumbersAndColorsAreArgumentsAndTextStaysOutOfTheProgram) {
  const auto shader = [](std::string_view words, std::string_view name, std::string_view number,
                         std::string_view colors) {
    const std::string toml = fmt::format(
        "[[layer]]\nname = '{0}'\nvalue = '{0} = stripe^{1}; {1}*{0} + {0}'\nopacity = {1}\nrelief = {1}\npalette = "
        "'{2}'",
        name, number, colors);
    return job_with(Wish(words), toml).shader;
  };
  const Shader one = shader("relief=0.2 line-width=1", "mine", "1", "000,fff");
  const Shader other =
      shader("relief=1 line-width=2.5 light=10,20 stripes=9", "kernel", "-0.25", "f00@0,0f0@0.2,00f@0.3");
  EXPECT_EQ(one.code, other.code);
  EXPECT_NE(one.numbers, other.numbers);
  EXPECT_EQ(one.code.find("mine"), std::string::npos);
}

TEST(Layers, WhatNoVisibleLayerUsesIsNotComputed) {
  const Job job =
      job_with(Wish("coloring=distance"), "[[layer]]\nvalue = 'stripe'\n[[layer]]\nvalue = 'trap'\nregion = 'both'");
  EXPECT_EQ(job.statistics.names(), std::vector<std::string_view>{"cross_trap"});
  EXPECT_FALSE(job.shader.needs_derivatives);
}

TEST(Layers, EachBuiltInLookIsASceneThatReadsBackAlike) {
  EXPECT_GE(look_files().size(), 10U);
  for (const EmbeddedFile& look : look_files()) {
    const Job job = job_of(Wish(fmt::format("look={}", look.name)).scene);
    const Job again = job_of(scene_of(std::array{SceneSource{"stored", to_toml(job.scene)}}));
    EXPECT_EQ(std::tie(again.shader.code, again.shader.numbers), std::tie(job.shader.code, job.shader.numbers))
        << look.name;
    EXPECT_EQ(to_toml(again.scene), to_toml(job.scene)) << look.name;
  }
}

// Outside the unit circle, which is the Julia set of 0, the smooth count is a constant less log2 ln r.
const std::string around_the_circle = "julia=0,0 zoom=0.8 size=200x200 max-iter=60 depth=16 ";
constexpr double circle_pixels = 40;

TEST(Light, FallsOnTheSlopeOfAValue) {
  const Drawing drawing =
      draw(around_the_circle + "light=30,40", "[[layer]]\npalette = 'gray'\nvalue = 'light(smooth, 12)'");
  const double azimuth = std::numbers::pi / 6;
  const double elevation = 40 * std::numbers::pi / 180;
  for (std::size_t pixel = 0; pixel < drawing.counts.size(); pixel += 37) {
    const std::size_t row = pixel / 200;
    const double x = static_cast<double>(pixel % 200) - 99.5;
    const double y = 99.5 - static_cast<double>(row);
    const double radius = std::hypot(x, y);
    if (radius < 1.5 * circle_pixels) continue;
    const double steepness = 12 / (radius * std::log(radius / circle_pixels) * std::numbers::ln2);
    const double facing = std::cos(std::atan2(y, x) - azimuth) * std::cos(elevation);
    ASSERT_NEAR(level_at(drawing, 3 * pixel), (std::sin(elevation) + steepness * facing) / std::hypot(1, steepness),
                0.015)
        << x << ',' << y;
  }
}

TEST(Lines, AreAsWideAsAskedOverATransparentPicture) {
  // Half of the line lies outside the circle, and it alone is opaque.
  for (const double width : {3.0, 0.8}) {
    const Drawing drawing =
        draw(around_the_circle +
             fmt::format("coloring=none interior=transparent line-color=#ff8000 samples=8 line-width={}", width));
    double area = 0;
    for (std::size_t pixel = 0; pixel < drawing.counts.size(); ++pixel) {
      area += level_at(drawing, 4 * pixel + 3);
      if (level_at(drawing, 4 * pixel + 3) == 0) continue;
      ASSERT_NEAR(level_at(drawing, 4 * pixel + 1), 128 / 255.0, 1e-3);
    }
    EXPECT_NEAR(area / (2 * std::numbers::pi * circle_pixels), width / 2, 0.03);
  }
}

double root_mean_square(const Drawing& one, const Drawing& other) {
  double squares = 0;
  for (std::size_t i = 0; i < one.colors.size(); ++i) squares += std::pow(one.colors[i] - other.colors.at(i), 2);
  return std::sqrt(squares / static_cast<double>(one.colors.size()));
}

TEST(AutomaticSamples, ComeAsNearAsSixteenWithUnderHalfAsMany) {
  const std::string view = "center=-0.16,1.035 zoom=40 size=160x90 max-iter=1000 dither=off samples=";
  const Drawing truth = draw(view + "256");
  const Drawing automatic = draw(view + "auto");
  EXPECT_LT(root_mean_square(automatic, truth), 1.05 * root_mean_square(draw(view + "16"), truth));
  EXPECT_LT(automatic.report.steps.samples, 8U * 160 * 90);
  EXPECT_EQ(draw("center=1.5,1.5 zoom=9 size=40x30 samples=auto").report.steps.samples, 40U * 30);
}

TEST(Neighbors, AreTheSameInAnyBands) {
  for (const char* samples : {"auto", "2"}) {
    const std::string view = fmt::format("center=-0.7453,0.1127 zoom=500 size=53x37 max-iter=900 samples={} ", samples);
    const std::string layer = "[[layer]]\nrelief = 30";
    const Drawing whole = draw(view, layer);
    for (const char* execution : {"band-pixels=1", "band-pixels=1000 order=shuffled access=packed"}) {
      const Drawing banded = draw(view + execution, layer);
      EXPECT_GT(banded.report.bands(), 2U);
      EXPECT_TRUE(banded.colors == whole.colors && banded.counts == whole.counts) << samples << ' ' << execution;
      EXPECT_TRUE(banded.report.steps.iterations == whole.report.steps.iterations);
    }
  }
}

// Kalles Fraktaler's colors are worked out here from its differences of the smooth count, as its source takes them.
TEST(KfLook, HasTheDistanceMethodAndTheSlopesOfItsAuthor) {
  const std::string place = "Re: 0.9\nIm: 0.6\nZoom: 6\nIterations: 500\nImageWidth: 320\nImageHeight: 180\n";
  const std::string look =
      "Colors: 40,90,200,250,180,30,\nColorMethod: 7\nIterDiv: 0.0002\nSlopes: 1\nSlopePower: 150\nSlopeRatio: "
      "60\nSlopeAngle: 30\n";
  const HostRecords records = records_of("center=0.9,0.6 zoom=6 max-iter=500 size=320x180 mirror=on bailout=10000");
  const auto mu = [&](std::size_t column, std::size_t row) { return records.smooth(row * 320 + column); };
  for (const int differences : {0, 3, 7}) {
    Scene scene =
        scene_of(std::array{SceneSource{"a.kfr", fmt::format("{}{}Differences: {}", place, look, differences)}});
    scene.look.dither = false;
    const Drawing drawing = draw(job_of(scene), {});
    const double unit = differences == 7 ? std::numbers::ln2 : 1;
    for (std::size_t row = 20; row < 180; row += 13) {
      for (std::size_t column = 150; column < 320; column += 17) {
        const double here = mu(column, row);
        const double left = mu(column - 1, row) - here;
        const double above = mu(column, row - 1) - here;
        const double diagonal = mu(column - 1, row - 1) - here;
        const double slope = differences == 7   ? unit * std::hypot(left, above)
                             : differences == 3 ? 2 * std::hypot(diagonal, left - above)
                                                : 1.414 * (std::abs(left) + std::abs(above)) + std::abs(diagonal) +
                                                      std::abs(mu(column - 1, row + 1) - here);
        const double turns = std::log(slope / 2 + 1) / 0.0002 / 1024;
        const double red = std::lerp(200, 30, (1 - std::cos(2 * std::numbers::pi * turns)) / 2) - 0.5;
        const double shade =
            0.6 * std::atan(unit * (left * std::sqrt(0.75) + above * 0.5) * 75) / (std::numbers::pi / 2);
        ASSERT_NEAR(drawing.colors[3 * (row * 320 + column)], std::lerp(red, shade > 0 ? 0 : 255, std::abs(shade)), 2.5)
            << differences << " at " << column << ',' << row;
      }
    }
  }
}

}  // namespace
}  // namespace escapade
