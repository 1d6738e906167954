#include <gmock/gmock.h>

#include <algorithm>
#include <cstdlib>
#include <escapade/escapade.hpp>
#include <numeric>
#include <utility>

#include "support/scratch_folder.hpp"

namespace escapade {
namespace {

using testing::HasSubstr;
using testing::ThrowsMessage;

Renderer opened() {
  const char* const choice = std::getenv("ESCAPADE_TEST_DEVICE");
  return Renderer(choice != nullptr ? choice : "auto");
}

// Five steps from points that are multiples of 1/4 round too little to change a count.
const RenderRequest coarse{.settings = {{"extent", "-2,2,-1,1"}, {"size", "8x4"}, {"max-iter", "5"}}};

std::vector<std::int64_t> coarse_counts() {
  std::vector<std::int64_t> counts;
  for (int pixel = 0; pixel < 32; ++pixel) {
    const int row = pixel / 8;
    const double re = -1.75 + 0.5 * (pixel % 8);
    const double im = 0.75 - 0.5 * row;
    std::int64_t count = 0;
    for (double x = re, y = im; count < 5 && x * x + y * y <= 4; ++count) {
      y = 2 * std::exchange(x, x * x - y * y + re) * y + im;
    }
    counts.push_back(count);
  }
  return counts;
}

TEST(Library, GivesTheCountsOfAPlainLoopAndReportsTheirSum) {
  Renderer renderer = opened();
  const Picture picture = renderer.render(coarse);
  EXPECT_EQ(picture.width, 8);
  EXPECT_EQ(picture.height, 4);
  EXPECT_EQ(picture.counts, coarse_counts());
  const auto sum = std::accumulate(picture.counts.begin(), picture.counts.end(), std::int64_t{0});
  EXPECT_THAT(picture.report, HasSubstr("\"iterations\": " + std::to_string(sum) + ","));
  EXPECT_THAT(picture.report, HasSubstr(renderer.device_name()));
}

TEST(Library, GivenPointsGetTheCountsOfAPlainLoop) {
  std::vector<std::complex<double>> points;
  for (const double im : {0.75, 0.25, -0.25, -0.75}) {
    for (int column = 0; column < 8; ++column) points.emplace_back(-1.75 + 0.5 * column, im);
  }
  std::vector<std::int64_t> counts(points.size());
  Renderer renderer = opened();
  renderer.iterate({.settings = {{"max-iter", "5"}}}, points, 8, counts);
  EXPECT_EQ(counts, coarse_counts());
  EXPECT_THROW(renderer.iterate({}, points, 7, counts), BadInput);
  EXPECT_THROW(renderer.iterate({}, points, 0, std::span(counts).first(3)), BadInput);
}

TEST(Library, AReceiverGetsTheFramesInOrderAndTheLastIsThePicture) {
  RenderRequest request{.settings = {{"center", "-0.75,0.1"}, {"zoom", "30"}, {"size", "16x8"}}};
  Renderer renderer = opened();
  const Picture picture = renderer.render(request);
  request.settings["frames"] = "7";
  std::vector<Picture> frames;
  renderer.zoom(request, [&](std::uint32_t number, Picture frame) {
    EXPECT_EQ(number, frames.size());
    frames.push_back(std::move(frame));
  });
  ASSERT_EQ(frames.size(), 7);
  EXPECT_EQ(png_of(frames.back()), png_of(picture));
  EXPECT_NE(frames.front().colors, picture.colors);
}

TEST(Library, ColorsLineUpWithCountsAcrossBands) {
  RenderRequest request = coarse;
  request.settings.insert({{"interior", "123456"}, {"dither", "off"}, {"band-pixels", "8"}});
  const Picture picture = opened().render(request);
  ASSERT_EQ(picture.counts, coarse_counts());
  ASSERT_EQ(picture.colors.size(), 3 * 32);
  for (std::size_t pixel = 0; pixel < 32; ++pixel) {
    const auto* const color = &picture.colors[3 * pixel];
    EXPECT_EQ(color[0] == 0x12 && color[1] == 0x34 && color[2] == 0x56, picture.counts[pixel] == 5) << pixel;
  }
}

TEST(Library, SettingsOverrideTextWhichOverridesFiles) {
  const ScratchFolder folder;
  folder.write("a.toml", "[view]\nsize = \"6x2\"\n[iteration]\nmax_iter = 9\n");
  Renderer renderer = opened();
  RenderRequest request{.files = {folder / "a.toml"}};
  EXPECT_EQ(renderer.render(request).width, 6);
  request.scene = "[view]\nsize = \"5x2\"\n";
  EXPECT_EQ(renderer.render(request).width, 5);
  request.settings["size"] = "4x2";
  const Picture picture = renderer.render(request);
  EXPECT_EQ(picture.width, 4);
  EXPECT_EQ(std::ranges::max(picture.counts), 9);
  EXPECT_EQ(renderer.render({.scene = picture.scene}).colors, picture.colors);
}

TEST(Library, BadInputIsNamedAndLeavesTheRendererUsable) {
  Renderer renderer = opened();
  const std::vector<std::pair<RenderRequest, std::string>> cases{
      {{.settings = {{"zom", "2"}}}, "did you mean zoom?"},
      {{.settings = {{"zoom", "0"}}}, "zoom = 0: "},
      {{.settings = {{"order", "none"}}}, "order = none: "},
      {{.settings = {{"device", "cpu"}}}, "give it to the Renderer"},
      {{.settings = {{"extent", "0,1,0,1"}, {"zoom", "2"}}}, "extent"},
      {{.scene = "[view]\nzoom = -1\n"}, "scene:2: "},
      {{.files = {"no-such.toml"}}, "no-such.toml: "}};
  for (const auto& row : cases) {
    EXPECT_THAT([&] { return renderer.render(row.first); }, ThrowsMessage<BadInput>(HasSubstr(row.second)));
  }
  EXPECT_THAT([] { return Renderer("no such device"); }, ThrowsMessage<BadInput>(HasSubstr("no such device")));
  EXPECT_EQ(renderer.render(coarse).counts, coarse_counts());
}

TEST(Library, ProgressRisesToTheEnd) {
  RenderRequest request = coarse;
  request.settings["band-pixels"] = "8";
  std::vector<double> shares;
  const Picture picture = opened().render(request, [&](std::string_view stage, double share) {
    if (stage == "iterate") shares.push_back(share);
  });
  EXPECT_EQ(picture.counts, coarse_counts());
  ASSERT_GE(shares.size(), 4);
  EXPECT_TRUE(std::ranges::is_sorted(shares));
  EXPECT_EQ(shares.back(), 1);
}

// Either request would take very long: the first in its pixels, and the second in its reference orbit.
TEST(Library, AStopCancelsAndLeavesTheRendererUsable) {
  Renderer renderer = opened();
  const std::vector<std::pair<std::string, RenderRequest>> cases{
      {"iterate", {.settings = {{"size", "4000x4000"}, {"max-iter", "1e7"}, {"cycles", "off"}, {"zoom", "0.2"}}}},
      {"reference", {.settings = {{"center", "-0.75,1e-9"}, {"zoom", "1e20000"}, {"max-iter", "1e10"}}}}};
  for (const auto& row : cases) {
    std::stop_source stop;
    const auto stop_in_stage = [&](std::string_view stage, double /*share*/) {
      if (stage == row.first) stop.request_stop();
    };
    EXPECT_THROW(std::ignore = renderer.render(row.second, stop_in_stage, stop.get_token()), Cancelled) << row.first;
    EXPECT_EQ(renderer.render(coarse).counts, coarse_counts());
  }
}

TEST(Library, AMachineWithoutDriversIsAFailedRun) {
  GTEST_FLAG_SET(death_test_style, "threadsafe");
  const auto open_without_drivers = [] {
    setenv("OCL_ICD_VENDORS", "/no-such-folder/", 1);
    unsetenv("OCL_ICD_FILENAMES");
    try {
      const Renderer renderer;
    } catch (const FailedRun& error) {
      std::fputs(error.what(), stderr);
      std::_Exit(1);
    }
  };
  EXPECT_EXIT(open_without_drivers(), testing::ExitedWithCode(1), "no OpenCL device");
}

}  // namespace
}  // namespace escapade
