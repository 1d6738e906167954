#include "sequence/timeline/path.hpp"

#include <gtest/gtest.h>

#include <algorithm>
#include <cmath>
#include <random>

#include "base/error.hpp"

namespace escapade {
namespace {

using MotionFlags = std::vector<std::pair<std::string, std::string>>;

Path path_to(std::string_view to, const MotionFlags& flags) {
  Motion motion;
  apply_settings(motion_settings(), flags, motion);
  apply_settings(zoom_settings(), flags, motion);
  return {Place(), {{}, Decimal(to)}, motion};
}

std::string path_refusal(std::string_view to, const MotionFlags& flags) {
  try {
    path_to(to, flags);
  } catch (const InputError& error) {
    return error.what();
  }
  return "accepted";
}

// Doublings from one frame to the next.
double speed_after(const Path& path, std::uint32_t frame) {
  return path.pose(frame).depth - path.pose(frame + 1).depth;
}

// How far `zoom` is from from · (to/from)^(k/n), as a share of it. A root and a power need no logarithm.
double error_of_zoom(const Decimal& zoom, const Decimal& from, const Decimal& to, unsigned k, unsigned n) {
  constexpr mpfr_prec_t bits = 256;
  const BigFloat start(from, bits);
  BigFloat exact(to, bits);
  mpfr_div(exact.get(), exact.get(), start.get(), MPFR_RNDN);
  mpfr_rootn_ui(exact.get(), exact.get(), n, MPFR_RNDN);
  mpfr_pow_ui(exact.get(), exact.get(), k, MPFR_RNDN);
  mpfr_mul(exact.get(), exact.get(), start.get(), MPFR_RNDN);
  mpfr_div(exact.get(), BigFloat(zoom, bits).get(), exact.get(), MPFR_RNDN);
  mpfr_sub_ui(exact.get(), exact.get(), 1, MPFR_RNDN);
  return std::abs(exact.to_double());
}

TEST(Path, ZoomsFormAGeometricSeriesToTwentyDigitsAtAnyMagnitude) {
  const MotionFlags ends{{"1", "4e9"}, {"0.3", "7.7e5000"}, {"1e900000", "2.5"}, {"1e-9", "1.0000001e-9"}};
  for (const auto& [from, to] : ends) {
    const Path path = path_to(to, {{"from", from}, {"frames", "98"}});
    for (unsigned frame = 0; frame < 98; ++frame) {
      ASSERT_LE(error_of_zoom(path.pose(frame).zoom, Decimal(from), Decimal(to), frame, 97), 5.1e-20)
          << from << " to " << to << ", frame " << frame;
    }
  }
}

TEST(Path, RoundZoomsComeOutRound) {
  const Path path = path_to("1e5000", {{"frames", "11"}});
  for (int frame = 0; frame <= 10; ++frame) {
    EXPECT_EQ(path.pose(frame).zoom.text(), Decimal("1e" + std::to_string(500 * frame)).text());
    EXPECT_NEAR(path.pose(frame).depth, 500 * (10 - frame) * std::log2(10.0), 1e-10);
  }
}

TEST(Path, EndsAndKeysKeepEveryDigit) {
  const std::string from = "1.2345678901234567890123456789";
  const std::string key = "777.777777777777777777777777777";
  const std::string to = "9.8765432109876543210987654321e40";
  const Path path = path_to(to, {{"from", from}, {"frames", "50"}, {"key", "2:" + key}, {"ease", "both"}});
  EXPECT_EQ(path.pose(0).zoom, Decimal(from));
  EXPECT_EQ(path.pose(2).zoom, Decimal(key));
  EXPECT_EQ(path.pose(49).zoom, Decimal(to));
  EXPECT_EQ(path.pose(49).depth, 0);
  EXPECT_EQ(path_to(to, {{"from", to}, {"frames", "9"}}).pose(4).zoom, Decimal(to));
}

TEST(Path, ASingleFrameIsTheScene) {
  const Path path = path_to("50", {{"from", "1e9"}, {"frames", "1"}, {"spin", "90"}, {"drift", "1"}, {"ease", "in"}});
  const Pose pose = path.pose(0);
  EXPECT_EQ(pose.zoom.text(), "50");
  EXPECT_EQ(path.knots()[path.deepest()].place.zoom.text(), "50");
  EXPECT_EQ(pose.depth, 0);
  EXPECT_EQ(pose.rotation, 0);
  EXPECT_EQ(pose.drift, 0);
}

TEST(Path, LengthComesFromFramesOrSecondsOrDoublings) {
  EXPECT_EQ(path_to("8", {{"seconds", "2.5"}, {"fps", "24"}}).frames(), 60);
  EXPECT_EQ(path_to("8", {{"seconds", "1001"}, {"fps", "30000/1001"}}).frames(), 30000);
  EXPECT_EQ(path_to("8", {{"seconds", "100"}, {"fps", "29.97"}, {"hold", "5"}}).frames(), 2997);
  EXPECT_EQ(path_to("1024", {}).frames(), 601);
  EXPECT_EQ(path_to("1", {{"from", "1024"}, {"hold", "2"}}).frames(), 721);
  EXPECT_EQ(path_to("1", {}).frames(), 61);
}

TEST(Path, EasingStartsAndStopsGentlyAndIsSteadyBetween) {
  for (const std::string ease : {"in", "out", "both"}) {
    const Path path = path_to("1e30", {{"frames", "601"}, {"ease", ease}});
    const double mean = std::log2(1e30) / 600;
    const double top = speed_after(path, 300);
    EXPECT_NEAR(top / mean, ease == "both" ? 1 / 0.9 : 1 / 0.95, 1e-9);
    EXPECT_NEAR(speed_after(path, 0) / top, ease == "out" ? 1 : 0, 1e-3);
    EXPECT_NEAR(speed_after(path, 599) / top, ease == "in" ? 1 : 0, 1e-3);
    for (std::uint32_t frame = 1; frame < 600; ++frame) {
      ASSERT_GT(speed_after(path, frame), 0);
      ASSERT_LT(speed_after(path, frame), top * (1 + 1e-9));
      ASSERT_NEAR(speed_after(path, frame), speed_after(path, frame - 1), top / 39);
    }
  }
}

TEST(Path, KeysAreMetSmoothlyAndNeverOvershot) {
  std::mt19937 random(6);
  for (int trial = 0; trial < 40; ++trial) {
    std::vector<std::pair<std::uint32_t, int>> knots{{0, 0}};
    MotionFlags flags{{"ease", trial % 2 == 0 ? "none" : "both"}};
    for (int i = 0; i < 5; ++i) {
      knots.emplace_back(knots.back().first + 100'000 + random() % 900'000, random() % 6 * (random() % 40));
      if (i < 4) flags.emplace_back("key", fmt::format("{}:1e{}", knots.back().first, knots.back().second));
    }
    flags.emplace_back("frames", std::to_string(knots.back().first + 1));
    std::shuffle(flags.begin(), flags.end(), random);
    const Path path = path_to(fmt::format("1e{}", knots.back().second), flags);

    const int deepest = std::ranges::max(knots, {}, [](const auto& knot) { return knot.second; }).second;
    ASSERT_EQ(path.knots()[path.deepest()].place.zoom, Decimal(fmt::format("1e{}", deepest)));
    for (std::size_t i = 1; i < knots.size(); ++i) {
      const auto [start, low] = knots[i - 1];
      const auto [end, high] = knots[i];
      ASSERT_EQ(path.pose(end).zoom, Decimal(fmt::format("1e{}", high)));
      // A corner would change the speed by about 1e-4.
      if (i > 1) {
        ASSERT_NEAR(speed_after(path, start - 1), speed_after(path, start), 1e-6);
      }
      for (std::uint32_t step = 0; step <= 20; ++step) {
        const double speed = speed_after(path, start + (end - 1 - start) * step / 20);
        ASSERT_GE(speed * (high - low), -1e-9);
        ASSERT_TRUE(high != low || speed == 0);
      }
    }
  }
}

TEST(Path, AHoldStopsZoomAndSpinButNotDrift) {
  const Path path = path_to("256", {{"frames", "17"}, {"fps", "4"}, {"hold", "2"}, {"spin", "80"}, {"drift", "2"}});
  for (int frame = 0; frame < 17; ++frame) {
    const int moved = std::min(frame, 8);
    EXPECT_EQ(path.pose(frame).zoom.to_double(), 1 << moved);
    EXPECT_EQ(path.pose(frame).rotation, 10 * moved - 80);
    EXPECT_EQ(path.pose(frame).drift, frame / 8.0 - 2);
  }
}

TEST(Path, TextTellsPathsApartButNotSpellings) {
  const MotionFlags plain{{"frames", "120"}};
  const std::string text = path_to("1e6", plain).text();
  EXPECT_EQ(path_to("1000000", {{"seconds", "4"}, {"fps", "30"}, {"from", "1.0"}}).text(), text);
  EXPECT_NE(path_to("2e6", plain).text(), text);
  const MotionFlags changes{{"from", "2"},  {"frames", "121"}, {"ease", "in"},  {"ease", "out"},
                            {"key", "5:3"}, {"hold", "1"},     {"spin", "0.5"}, {"drift", "0.5"}};
  for (const auto& change : changes) EXPECT_NE(path_to("1e6", {plain[0], change}).text(), text) << change.first;
}

TEST(Path, ContradictionsAreRefusedWithTheFix) {
  const std::vector<std::pair<MotionFlags, std::string>> cases{
      {{{"frames", "9"}, {"seconds", "1"}}, "give only one"},
      {{{"frames", "0"}}, "from 1 to"},
      {{{"seconds", "0.001"}}, "has 0 frames"},
      {{{"seconds", "1e9"}}, "has 60000000000 frames"},
      {{{"frames", "61"}, {"hold", "1"}}, "shorten it"},
      {{{"key", "5:2"}}, "give --frames or --seconds"},
      {{{"frames", "9"}, {"key", "0:2"}}, "choose a frame between"},
      {{{"frames", "9"}, {"key", "8:2"}}, "choose a frame between"},
      {{{"frames", "90"}, {"hold", "1"}, {"key", "40:2"}}, "to frame 29"},
      {{{"frames", "9"}, {"key", "4:2"}, {"key", "3:2"}, {"key", "4:3"}}, "frame 4 has two keys"},
      {{{"key", "4"}}, "as 600:1e12"},
      {{{"from", "0"}}, "at least 1e-9"},
      {{{"from", "-2"}}, "at least 1e-9"},
      {{{"fps", "0/0"}}, "30000/1001"},
      {{{"fps", "1/2/3"}}, "30000/1001"},
      {{{"ease", "fast"}}, "none, in, out or both"}};
  for (const auto& [flags, fix] : cases) {
    const std::string message = path_refusal("100", flags);
    EXPECT_NE(message.find(fix), std::string::npos) << message << " lacks " << fix;
  }
}

}  // namespace
}  // namespace escapade
