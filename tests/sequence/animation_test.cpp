#include <gtest/gtest.h>

#include <map>

#include "interop/load_scene.hpp"
#include "render/oracle.hpp"
#include "render/palette_fit.hpp"
#include "sequence/movie.hpp"

namespace escapade {
namespace {

Wish wish_of(const KeptFrame& frame) {
  Wish wish("");
  wish.scene = scene_of(std::array{SceneSource{"frame", frame.scene}});
  return wish;
}

// Both places lie beside i, where orbits are short and few counts hang on rounding.
std::vector<Key> two_deep_places() {
  const std::string zeros(48, '0');
  return keys_of({"center=0,1 zoom=1e52 max-iter=500",
                  fmt::format("center=0.{0}31,1.{0}17 zoom=3e50 rotate=50 max-iter=900 palette=ember", zeros)},
                 "size=45x27");
}

std::vector<Key> morphing_keys() {
  return keys_of(
      {"julia=-0.8,0.16 center=0,0", "julia=-0.4,0.6 center=0.1,0 palette=ember interior=345", "julia=0.3,0.5 zoom=2"},
      "size=45x27");
}

TEST(Animations, AFlightHasTheTrueCountsOfEachFramesOwnCenter) {
  const Movie movie = film(Sequence(two_deep_places(), {.frames = 12}, false));
  EXPECT_GT(movie.report.batch, 1U);
  for (const KeptFrame& frame : movie.frames) {
    const Scene scene = wish_of(frame).scene;
    const ExactComplex& center = scene.framing.center.value();
    oracle::Place place{center.re.text(),
                        center.im.text(),
                        scene.framing.zoom.value().text(),
                        static_cast<std::int64_t>(scene.iteration.max_iter.value()),
                        {45, 27},
                        scene.framing.rotate};
    place.bits = 300;
    expect_true_counts(place, frame, oracle::mandelbrot, 40);
  }
}

TEST(Animations, KeysAreDrawnAsTheirPicturesAre) {
  for (const std::vector<Key>& keys : {two_deep_places(), morphing_keys()}) {
    const Sequence sequence(keys, {.frames = 9}, false);
    const Movie movie = film(sequence);
    for (std::size_t key = 0; key < keys.size(); ++key) {
      const Drawing picture = draw(job_of(keys[key].scene), {});
      EXPECT_TRUE(movie.frames.at(sequence.path().knots()[key].frame).colors == picture.colors) << key;
    }
  }
}

TEST(Animations, AMorphIsBatchedAndEachFrameIsWhatRenderDrawsFromItsScene) {
  for (const ColorMotion colors : {ColorMotion::Fit, ColorMotion::Flow}) {
    const Movie movie = film(Sequence(morphing_keys(), {.frames = 12, .loops = true, .colors = colors}, false));
    EXPECT_EQ(movie.report.batch, 12U);
    for (const KeptFrame& frame : movie.frames) {
      const Drawing picture = draw(wish_of(frame));
      ASSERT_TRUE(picture.counts == frame.counts);
      ASSERT_TRUE(picture.colors == frame.colors);
    }
  }
}

TEST(Animations, ValuesThatChangeHowOrbitsEscapeGiveTheCountsOfRenderWithoutACompileEach) {
  const std::vector<std::vector<std::string>> morphs{{"julia=-1.7,0", "julia=-3,0 bailout=1"},
                                                     {"formula=lambda julia=1,0.3", "formula=lambda julia=3,0.1"}};
  for (const std::vector<std::string>& scenes : morphs) {
    const Movie movie = film(Sequence(keys_of(scenes, "size=45x27 max-iter=200"), {.frames = 12}, false));
    EXPECT_LE(movie.report.whole.programs_compiled, 3U);
    for (const KeptFrame& frame : movie.frames) ASSERT_TRUE(draw(wish_of(frame)).colors == frame.colors);
  }
}

TEST(Animations, BatchesAndBandsChangeNoBlurredFrame) {
  for (const std::vector<Key>& keys : {two_deep_places(), morphing_keys()}) {
    const Sequence sequence(keys, {.frames = 7, .shutter = 0.7}, false);
    const Movie batched = film(sequence);
    const Movie in_bands = film(sequence, "band-pixels=400");
    for (std::size_t frame = 0; frame < 7; ++frame)
      EXPECT_TRUE(batched.frames.at(frame).colors == in_bands.frames.at(frame).colors) << frame;
  }
}

TEST(FlowingColors, StayWithACountAllAlongADive) {
  const Sequence dive(keys_of({"center=-0.7453,0.1127 zoom=600 size=45x27 coloring=bands dither=off"}),
                      {.from = std::nullopt, .frames = 12, .colors = ColorMotion::Flow}, false);
  std::map<std::int64_t, int> greens;
  int repeats = 0;
  for (const KeptFrame& frame : film(dive).frames) {
    const auto limit = static_cast<std::int64_t>(wish_of(frame).scene.survey.value().max_iter);
    for (std::size_t pixel = 0; pixel < frame.counts.size(); ++pixel) {
      if (frame.counts[pixel] == limit) continue;
      const auto [known, is_new] = greens.emplace(frame.counts[pixel], frame.colors[3 * pixel + 1]);
      ASSERT_NEAR(frame.colors[3 * pixel + 1], known->second, 1) << frame.counts[pixel];
      repeats += is_new ? 0 : 1;
    }
  }
  EXPECT_GT(repeats, 3000);
}

TEST(FlowingColors, GoToAndFroOnARamp) {
  std::vector<Key> keys = keys_of({"center=-0.7453,0.1127 zoom=600 size=45x27"});
  apply_toml("[[layer]]\npalette = '000,fff'\nrepeat = false", "ramp", {}, keys[0].scene);
  const Movie movie = film(Sequence(keys, {.frames = 2, .colors = ColorMotion::Flow}, false));
  const std::vector<std::uint8_t>& deepest = movie.frames.at(1).colors;
  EXPECT_LT(std::ranges::count(deepest, 255), std::ssize(deepest) / 10);
}

TEST(Animations, APauseOnAFrameOfAnotherSequenceKeepsOnePicture) {
  for (const ColorMotion colors : {ColorMotion::Fit, ColorMotion::Flow}) {
    const Key key{wish_of(film(Sequence(morphing_keys(), {.frames = 9, .colors = colors}, false)).frames.at(2)).scene};
    const Movie pause = film(Sequence(std::array{key, key}, {.frames = 7}, false));
    for (const KeptFrame& frame : pause.frames) EXPECT_GT(psnr(frame, pause.frames.front()), 60);
  }
}

TEST(FlowingColors, HaveAnEvenDensityAtEveryDepth) {
  // The spread of the counts grows with them, and then falls again.
  std::vector<Survey> views;
  for (double least = 5; views.size() < 90; least += (views.back().quantiles[1] - least) / 3) {
    const double spread = views.size() < 60 ? least : 1e4;
    views.push_back({1U << 30, {least, least + spread, least + 9 * spread}});
  }
  const Survey flowing = flowing_survey(views);
  const auto turns_at = [&](double count) {
    const auto above = std::ranges::upper_bound(flowing.quantiles, count);
    const double steps =
        static_cast<double>(above - flowing.quantiles.begin()) - (*above - count) / (*above - above[-1]);
    return flowing.turns * steps / static_cast<double>(flowing.quantiles.size() - 1);
  };
  for (const std::size_t view : {10, 30, 50, 65, 80}) {
    const double turns = turns_at(views[view].quantiles[1]) - turns_at(views[view].quantiles[0]);
    // A view's own fit takes `turns` from its least count to its median.
    const double ratio = turns / fit_palette(views[view].quantiles).turns;
    EXPECT_GT(ratio, 1) << view;
    EXPECT_LT(ratio, 5) << view;
  }
}

TEST(Animations, FittedColorsDoNotFlickerInAPanOrAMorph) {
  const std::vector<Key> pan = keys_of({"center=-0.76,0.11", "center=-0.73,0.17"}, "zoom=300 size=45x27");
  for (const std::vector<Key>& keys : {pan, morphing_keys()}) {
    std::vector<double> turns;  // A count of 200 lies so far into the palette.
    for (const KeptFrame& frame : film(Sequence(keys, {.frames = 240}, false)).frames) {
      const PaletteFit fit = fit_palette(wish_of(frame).scene.survey.value().quantiles);
      turns.push_back(fit.turns * std::log2(1 + std::max(200 - fit.least, 0.0) / fit.spread));
    }
    for (std::size_t frame = 1; frame + 1 < turns.size(); ++frame)
      ASSERT_NEAR(turns[frame], (turns[frame - 1] + turns[frame + 1]) / 2, 0.01) << frame;
  }
}

// Gives the mean of the frames' light, in sRGB.
Drawing mean_of(std::span<const KeptFrame> frames) {
  Drawing mean;
  for (std::size_t i = 0; i < frames.front().colors.size(); ++i) {
    double light = 0;
    for (const KeptFrame& frame : frames)
      light += linear_from_srgb(frame.colors[i] / 255.0) / static_cast<double>(frames.size());
    mean.colors.push_back(to_srgb({0, 0, light}) & 255);
  }
  return mean;
}

TEST(MotionBlur, GivesTheMeanOfTheFramesWhileTheShutterIsOpen) {
  const std::vector<Key> zoom = keys_of({"center=0,1 zoom=400 size=64x36 max-iter=999 samples=16"});
  const std::vector<Key> morph = keys_of({"julia=-0.8,0.3", "julia=-0.3,0.9"}, "size=64x36 max-iter=99 samples=16");
  for (const auto& [keys, reuse] : {std::pair(zoom, false), std::pair(zoom, true), std::pair(morph, false)}) {
    Motion motion{.from = Decimal("150"), .frames = 65, .colors = ColorMotion::Flow};
    const Movie fine = film(Sequence(keys, motion, false));
    const Drawing truth = mean_of(std::span(fine.frames).subspan(24, 17));
    motion.frames = 3;
    motion.shutter = 0.5;
    EXPECT_GT(psnr(film(Sequence(keys, motion, reuse)).frames.at(1), truth), psnr(fine.frames[32], truth) + 5) << reuse;
  }
}

TEST(Strips, TakeOverFromTheFramesThatOpenOnTheWholeSet) {
  const auto from_whole = [](int samples, bool reuse) {
    return Sequence(keys_of({fmt::format("center=-0.7453,0.1127 zoom=600 rotate=169 size=64x36 samples={}", samples)}),
                    {.from = std::nullopt, .frames = 12}, reuse);
  };
  const Movie truth = film(from_whole(32, false));
  const Movie one = film(from_whole(1, false));
  const Movie reused = film(from_whole(1, true));
  EXPECT_GT(reused.report.strips_computed, 0U);
  EXPECT_TRUE(reused.frames.at(0).colors == draw("size=64x36 samples=4").colors);
  for (std::size_t frame = 0; frame < 12; ++frame)
    EXPECT_GT(psnr(reused.frames.at(frame), truth.frames[frame]), psnr(one.frames[frame], truth.frames[frame]) + 2)
        << frame;
}

TEST(Yuv, IsBt709InTheLimitedRangeWithChromaOnTheLeftPixel) {
  for (const auto& [depth, bits] : {std::pair(8U, 8U), std::pair(16U, 10U)}) {
    const Sequence sequence(keys_of({fmt::format("zoom=2 size=46x27 max-iter=99 depth={}", depth)}), {.frames = 3},
                            false);
    const std::vector<std::uint8_t> rgb = film(sequence).frames.at(1).colors;
    MemoryOutput output(only_colors, bits);
    render_sequence(std::array{&test_renderer()}, sequence, {}, all_of(sequence), std::array<FrameOutput*, 1>{&output});
    const std::vector<std::uint8_t>& yuv = output.frames.at(1).colors;
    const bool is_wide = depth == 16;
    const auto level = [&](std::size_t i) {
      return is_wide ? (rgb.at(2 * i) * 256 + rgb.at(2 * i + 1)) / 65535.0 : rgb.at(i) / 255.0;
    };
    const auto sample = [&](std::size_t i) {
      return is_wide ? (yuv.at(2 * i) + 256 * yuv.at(2 * i + 1)) / 4.0 : yuv.at(i);
    };
    const auto luma = [&](std::size_t at) {
      return 0.2126 * level(3 * at) + 0.7152 * level(3 * at + 1) + 0.0722 * level(3 * at + 2);
    };
    const double rounding = is_wide ? 0.126 : 0.501;
    for (std::size_t pixel = 0; pixel < std::size_t{46} * 27; ++pixel) {
      const std::size_t column = pixel % 46;
      const std::size_t row_start = 2 * (pixel - column);
      ASSERT_NEAR(sample(row_start + column), 16 + 219 * luma(pixel), rounding);
      if (column % 2 == 1) continue;
      const auto chroma = [&](std::size_t channel) {
        const auto at = [&](std::size_t other) { return level(3 * other + channel) - luma(other); };
        return (at(column > 0 ? pixel - 1 : pixel) + 2 * at(pixel) + at(pixel + 1)) / 4;
      };
      ASSERT_NEAR(sample(row_start + 46 + column / 2), 128 + 224 * chroma(2) / 1.8556, rounding);
      ASSERT_NEAR(sample(row_start + 69 + column / 2), 128 + 224 * chroma(0) / 1.5748, rounding);
    }
  }
}

}  // namespace
}  // namespace escapade
