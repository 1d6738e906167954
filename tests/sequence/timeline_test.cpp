#include "sequence/timeline/timeline.hpp"

#include <gmock/gmock.h>

#include <complex>
#include <random>

#include "interop/load_scene.hpp"
#include "scene/expression.hpp"
#include "sequence/movie.hpp"

namespace escapade {
namespace {

using testing::HasSubstr;

Scene frame_of(const Timeline& timeline, double frame) { return timeline.scene_at(timeline.path().pose(frame)); }

// Gives the camera's move from the scenes' own digits: along Re and Im in halves of the view's height, and inward in
// powers of e. Van Wijk and Nuij's apparent speed is its length.
std::array<double, 3> move_between(const Scene& from, const Scene& to) {
  constexpr mpfr_prec_t bits = 8000;
  const BigFloat first(from.framing.zoom.value(), bits);
  const BigFloat last(to.framing.zoom.value(), bits);
  const BigFloat scale = applied(mpfr_sqrt, first * last) / 2;
  const BigComplex way = big_of(to.framing.center.value(), bits) - big_of(from.framing.center.value(), bits);
  return {(way.re * scale).to_double(), (way.im * scale).to_double(), std::log((last / first).to_double())};
}

std::array<double, 3> velocity_after(const Timeline& timeline, double frame) {
  constexpr double step = 1.0 / 4096;
  const auto [x, y, z] = move_between(frame_of(timeline, frame), frame_of(timeline, frame + step));
  return {x / step, y / step, z / step};
}

double distance_between(const std::array<double, 3>& a, const std::array<double, 3>& b = {}) {
  return std::hypot(a[0] - b[0], a[1] - b[1], a[2] - b[2]);
}

// The places share their first `common` digits, and each lies up to `depth` digits deeper.
std::vector<Key> random_places(std::mt19937& random, std::size_t count, unsigned common, unsigned depth) {
  const auto digits = [&](unsigned length) {
    std::string text;
    while (text.size() < length) text += static_cast<char>('0' + random() % 10);
    return text;
  };
  const std::string re = digits(common);
  const std::string im = digits(common);
  std::vector<std::string> places;
  while (places.size() < count) {
    const unsigned own = random() % (depth + 1);
    const std::string own_re = digits(own + 4);
    const std::string own_im = digits(own + 4);
    places.push_back(
        fmt::format("center=-0.{}{},0.{}{} zoom={}e{}", re, own_re, im, own_im, 1 + random() % 9, common + own));
  }
  return keys_of(places);
}

std::string timeline_refusal(std::span<const Key> keys, const Motion& motion = {}) {
  try {
    const Timeline timeline(keys, motion);
  } catch (const InputError& error) {
    return error.what();
  }
  return "accepted";
}

TEST(Flights, FollowTheFormulasOfVanWijkAndNuij) {
  const Timeline timeline(keys_of({"center=-1,0.5 zoom=8", "center=0.2,-0.4 zoom=3"}), {.frames = 21});
  const double w0 = 0.5;
  const double w1 = 4.0 / 3;
  const double distance = 1.5;
  const auto r_of = [&](double w, double sign) {
    const double b = (w1 * w1 - w0 * w0 + sign * 4 * distance * distance) / (4 * w * distance);
    return std::log(std::sqrt(b * b + 1) - b);
  };
  const double r0 = r_of(w0, 1);
  // These frames lie near the top, where no shift fades.
  for (int frame = 4; frame < 20; ++frame) {
    const double r = std::lerp(r0, r_of(w1, -1), frame / 20.0);
    const double u = w0 / 2 * (std::cosh(r0) * std::tanh(r) - std::sinh(r0));
    const Framing framing = frame_of(timeline, frame).framing;
    EXPECT_NEAR(4 / framing.zoom.value().to_double(), w0 * std::cosh(r0) / std::cosh(r), 1e-12) << frame;
    EXPECT_NEAR(framing.center.value().re.to_double(), -1 + 0.8 * u, 1e-12) << frame;
    EXPECT_NEAR(framing.center.value().im.to_double(), 0.5 - 0.6 * u, 1e-12) << frame;
  }
}

TEST(Flights, HaveASteadySpeedAtAnyDepthAndKeepAKeyInView) {
  std::mt19937 random(1);
  for (int trial = 0; trial < 30; ++trial) {
    const std::vector<Key> keys = random_places(random, 2, trial % 3 * 400, trial % 2 == 0 ? 3 : 900);
    const Timeline timeline(keys, {});
    const std::uint32_t last = timeline.path().frames() - 1;
    EXPECT_EQ(to_toml(frame_of(timeline, 0)), to_toml(keys[0].scene));
    EXPECT_EQ(to_toml(frame_of(timeline, last)), to_toml(keys[1].scene));
    const double speed = timeline.path().length() * std::numbers::ln2 / last;
    for (int step = 0; step < 40; ++step) {
      const double frame = last * (step + 0.5) / 40;
      ASSERT_NEAR(distance_between(velocity_after(timeline, frame)) / speed, 1, 0.08) << trial << ", " << frame;
      Scene anchor = keys[timeline.path().pose(frame).anchor].scene;
      const Scene scene = frame_of(timeline, frame);
      ASSERT_GE(move_between(scene, anchor)[2], -1e-9);
      anchor.framing.zoom = scene.framing.zoom;
      ASSERT_LE(distance_between(move_between(scene, anchor)), 1);
    }
  }
}

TEST(Flights, PassKeysAndCloseLoopsWithoutAJolt) {
  std::mt19937 random(2);
  for (int trial = 0; trial < 40; ++trial) {
    const bool loops = trial % 2 == 0;
    const std::vector<Key> keys = random_places(random, 4, trial % 3 * 30, trial % 5 < 3 ? 1 : 60);
    const Timeline timeline(keys, {.loops = loops});
    const double usual = std::numbers::ln2 / 60;
    for (std::size_t key = loops ? 0 : 1; key < (loops ? 4 : 3); ++key) {
      const double frame = timeline.path().knots()[key].frame;
      ASSERT_EQ(to_toml(frame_of(timeline, frame)), to_toml(keys[key].scene));
      for (const double at : {frame, frame + 1, frame + 45, frame + 90, frame + 150}) {
        ASSERT_LT(distance_between(velocity_after(timeline, at - 1.0 / 4096), velocity_after(timeline, at)),
                  usual / 500)
            << trial << ", key " << key << ", frame " << at;
      }
    }
  }
}

TEST(Flights, KeepMovingThroughAKeyThatLiesOnTheirWay) {
  const Timeline timeline(keys_of({"center=0,0", "center=0.5,0", "center=0.9,0.3"}, "zoom=2"), {.frames = 201});
  EXPECT_GT(distance_between(velocity_after(timeline, 100)), 0.8 * distance_between(velocity_after(timeline, 50)));
}

TEST(Timelines, ALoopEndsOneFrameBeforeItsStart) {
  const Timeline timeline(
      keys_of({"rotate=0", "rotate=120 palette-offset=0.3333333333", "rotate=240 palette-offset=0.6666666667"}),
      {.frames = 36, .loops = true});
  ASSERT_EQ(timeline.path().frames(), 36);
  for (int frame = 0; frame < 36; ++frame) {
    EXPECT_NEAR(frame_of(timeline, frame).framing.rotate, 10 * frame, 1e-9);
    EXPECT_NEAR(frame_of(timeline, frame).look.palette_offset, frame / 36.0, 1e-9);
  }
}

TEST(Timelines, TwoKeysOfOneCenterGiveTheScenesOfAZoom) {
  const Motion motion{.from = Decimal("3"), .frames = 50, .ease = Ease::Both};
  const Timeline zoom(keys_of({"zoom=7e30"}, "center=0,1"), motion);
  const Timeline animation(keys_of({"zoom=3", "zoom=7e30"}, "center=0,1"), motion);
  for (int frame = 0; frame < 50; ++frame)
    EXPECT_EQ(to_toml(frame_of(animation, frame)), to_toml(frame_of(zoom, frame)));
}

TEST(Timelines, AZoomFromTheWholeSetOpensUprightWhateverItsSpin) {
  const std::vector<Key> keys =
      keys_of({"formula=ship center=-1.76,-0.03 zoom=1e9 rotate=169 stretch=5 stretch-angle=20"});
  const Framing home = framing_with_home(keys_of({"formula=ship"})[0].scene);
  for (const double spin : {0.0, -720.0}) {
    const Timeline timeline(keys, {.from = std::nullopt, .frames = 100, .spin = spin});
    const Framing first = frame_of(timeline, 0).framing;
    EXPECT_EQ(first.center, home.center);
    EXPECT_EQ(first.zoom, home.zoom);
    EXPECT_EQ(first.rotate, 0);
    EXPECT_EQ(first.stretch, 1);
    EXPECT_EQ(frame_of(timeline, 30).framing.center, keys[0].scene.framing.center);
    EXPECT_EQ(to_toml(frame_of(timeline, 99)), to_toml(keys[0].scene));
  }
  EXPECT_THAT(timeline_refusal(keys, {.from = std::nullopt, .spin = 90}), HasSubstr("whole turns"));
}

TEST(Timelines, EveryContinuousSettingMoves) {
  std::vector<Key> keys =
      keys_of({"rotate=350 julia=0,1 param=a=1 max-iter=100 bailout=2 palette=000,fff palette-offset=0 interior=000 "
               "light=10,20 "
               "trap-center=0,0",
               "rotate=30 stretch=4 stretch-angle=30 julia=1,0.5 param=a=2,-1 max-iter=400 bailout=8 palette=fff,000 "
               "palette-offset=3 palette-scale=9 interior=fff light=-50,60 relief=1 line-width=3 trap-center=1,-1 "
               "trap-radius=1"},
              "formula=z^2+a*c");
  apply_toml("[[layer]]\nvalue = 'w = -2*rise; w - 1e-1*log2(count)'", "a", {}, keys[0].scene);
  apply_toml("[[layer]]\nvalue = 'w=4*rise;w+0.02*log2(count)'\nopacity = '0'", "b", {}, keys[1].scene);
  const Scene half = frame_of(Timeline(keys, {.frames = 3}), 1);
  EXPECT_NEAR(half.framing.rotate, 370, 1e-12);
  EXPECT_NEAR(half.framing.stretch, 2, 1e-12);
  EXPECT_NEAR(half.framing.stretch_angle, 30, 1e-12);
  EXPECT_EQ(half.formula.julia.value().text(), "0.5,0.75");
  EXPECT_EQ(half.formula.parameters.at("a").text(), "1.5,-0.5");
  EXPECT_EQ(half.iteration.max_iter, 200);
  EXPECT_EQ(half.iteration.bailout, 4);
  // Half of Oklab's lightness is an eighth of white's light.
  EXPECT_THAT(half.look.palette.keys, testing::ElementsAre(0x636363, 0x636363));
  EXPECT_EQ(half.look.interior, 0x636363);
  EXPECT_EQ(half.look.palette_offset, 1.5);
  EXPECT_NEAR(half.look.palette_scale, 3, 1e-12);
  EXPECT_EQ(half.look.light.azimuth, -20);
  EXPECT_EQ(half.look.light.elevation, 40);
  EXPECT_EQ(half.look.relief, 0.5);
  EXPECT_EQ(half.look.line_width, 1.5);
  EXPECT_EQ(half.look.statistics.trap_center, std::complex(0.5, -0.5));
  EXPECT_EQ(half.look.statistics.trap_radius, 0.75);
  EXPECT_EQ(half.look.layers.at(0).value, "w = 1 * rise; w - 0.04 * log2 ( count )");
  EXPECT_EQ(half.look.layers.at(0).opacity, "0.5");
  EXPECT_EQ(to_toml(scene_of(std::array{SceneSource{"frame", to_toml(half)}})), to_toml(half));
}

TEST(Timelines, ANumberMayChangeItsSignAnywhereInAnExpression) {
  for (const std::string text :
       {"2rise", "1 - 2^3", "rise^2 * 4", "min(1, 2)/3", "w = 1; -w + 2", "rise\u00b2 \u2212 1"}) {
    NumbersInText parts = numbers_in(text);
    for (double& number : parts.numbers) number = -number;
    EXPECT_NO_THROW(parse_expression(parts.spelled())) << text;
    EXPECT_EQ(numbers_in(parts.spelled()).numbers, parts.numbers) << text;
  }
}

TEST(Timelines, AJuliaConstantMovesExactlyAtAnyDepthAndWithoutACorner) {
  const std::string digits(70, '3');
  const Timeline timeline(
      keys_of({"julia=0." + digits + "1,0", "julia=0." + digits + "5,0", "julia=0." + digits + "6,0"}),
      {.frames = 2001});
  const auto last_digits = [&](double frame) {
    const Decimal re = frame_of(timeline, frame).formula.julia.value().re;
    EXPECT_EQ(re.digits().substr(0, 70), digits);
    return std::stod("0." + re.digits().substr(70));
  };
  EXPECT_NEAR((last_digits(1001) - last_digits(1000)) / (last_digits(1000) - last_digits(999)), 1, 0.01);
  for (int frame = 0; frame < 2000; frame += 50) ASSERT_GT(last_digits(frame + 50), last_digits(frame));
}

TEST(Timelines, UnlikePalettesFadeWithoutAJumpAtEitherKey) {
  for (const char* other : {"palette=ember", "palette=f00@0.1,ff0@0.2,00f@0.9 palette-blend=cosine"}) {
    const std::vector<Key> keys = keys_of({"", other});
    const Timeline timeline(keys, {.frames = 1001});
    for (const auto& [key, frame] : {std::pair(0, 1), std::pair(1, 999)}) {
      const std::vector<LinearRgb> wanted = sample_ring(keys.at(key).scene.look.palette, 1024);
      const std::vector<LinearRgb> found = sample_ring(frame_of(timeline, frame).look.palette, 1024);
      for (std::size_t i = 0; i < wanted.size(); ++i) ASSERT_NEAR(found[i].green, wanted[i].green, 0.02) << other << i;
    }
  }
}

TEST(Timelines, TimesPutKeysOnTheirFrames) {
  const std::vector<Key> keys = keys_of({"zoom=1", "zoom=2", "zoom=4"});
  const auto frames_of = [&](const Motion& motion) {
    const Timeline timeline(keys, motion);
    std::vector<std::uint32_t> frames;
    for (const Knot& knot : timeline.path().knots()) frames.push_back(knot.frame);
    frames.push_back(timeline.path().frames());
    return frames;
  };
  using testing::ElementsAre;
  EXPECT_THAT(frames_of({.fps = 10, .times = {0, 1, 4}}), ElementsAre(0, 10, 40, 41));
  EXPECT_THAT(frames_of({.seconds = 4, .fps = 10, .times = {0, 1, 4}}), ElementsAre(0, 10, 39, 40));
  EXPECT_THAT(frames_of({.seconds = 6, .fps = 10, .times = {0, 1, 4}}), ElementsAre(0, 10, 40, 60));
  EXPECT_THAT(frames_of({.fps = 10, .times = {0, 1, 4, 5}, .loops = true}), ElementsAre(0, 10, 40, 50, 50));
  EXPECT_THAT(frames_of({.seconds = 9, .fps = 10, .times = {0, 1, 4}, .loops = true}), ElementsAre(0, 10, 40, 90, 90));
  EXPECT_THAT(frames_of(draft_of({.frames = 241, .times = {0, 1, 4}})), ElementsAre(0, 15, 59, 60));
  EXPECT_THAT(timeline_refusal(keys, {.times = {0, 1}}), HasSubstr("3 scenes; give one time for each"));
  EXPECT_THAT(timeline_refusal(keys, {.seconds = 3, .times = {0, 1, 4}}), HasSubstr("second 4 lies past the end"));
  EXPECT_THAT(timeline_refusal(keys, {.times = {0, 0.001, 4}}), HasSubstr("two scenes fall on frame 0"));
  EXPECT_THAT(timeline_refusal(keys, {.frames = 2}), HasSubstr("3 scenes need a frame each"));
}

TEST(Timelines, WhatCannotMoveIsNamed) {
  for (const std::string setting : {"formula=ship", "power=3", "mirror=on", "size=8x8", "julia=0,1", "converge=1e-3",
                                    "cycles=off", "coloring=bands", "samples=4", "stripes=3", "interior=transparent"}) {
    EXPECT_THAT(timeline_refusal(keys_of({"", "", setting})),
                testing::AllOf(HasSubstr("key1 and key2"), HasSubstr("--" + setting.substr(0, setting.find('=')))));
  }
  EXPECT_THAT(timeline_refusal(keys_of({"look=ink", "look=silk"})), HasSubstr("--look"));
  std::vector<Key> keys = keys_of({"", ""});
  apply_toml("[[layer]]\nvalue = '2*rise'", "a", {}, keys[0].scene);
  apply_toml("[[layer]]\nvalue = '2*rank'", "b", {}, keys[1].scene);
  EXPECT_THAT(timeline_refusal(keys), HasSubstr("layer 1's value"));
  keys = keys_of({"", "palette=f00,00f"});
  for (Key& key : keys) apply_toml("[[layer]]\nrepeat = false", "ramp", {}, key.scene);
  EXPECT_EQ(timeline_refusal(keys), "accepted");
  for (Key& key : keys) key.scene.look.layers[0].opacity = "0.5";
  EXPECT_THAT(timeline_refusal(keys), HasSubstr("both a ring and a ramp"));
}

}  // namespace
}  // namespace escapade
