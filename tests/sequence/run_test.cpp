#include "sequence/run.hpp"

#include <gtest/gtest.h>

#include <cmath>
#include <map>
#include <numeric>

#include "base/error.hpp"
#include "interop/load_scene.hpp"
#include "render/oracle.hpp"
#include "sequence/movie.hpp"
#include "sequence/survey_cache.hpp"

namespace escapade {
namespace {

constexpr std::string_view seahorse_re = "-0.743643887037158704752191506114774";
constexpr std::string_view seahorse_im = "0.131825904205311970493132056385139";

Sequence to_seahorse(std::string_view words, const Motion& motion, bool reuse) {
  return {keys_of({fmt::format("center={},{} {}", seahorse_re, seahorse_im, words)}), motion, reuse};
}

// From direct iteration into perturbation, with a limit that differs from frame to frame.
Sequence across_the_methods(std::string_view words, bool reuse) {
  return to_seahorse(fmt::format("zoom=4e12 size=45x27 {}", words),
                     {.from = Decimal("5e10"), .frames = 9, .spin = 70, .drift = 0.3}, reuse);
}

TEST(Sequences, FramesHaveTheCountsOfTheirZoomAndTurn) {
  // Orbits near this center are short, so few of them hang on rounding.
  const std::string re = "-0.10109636384562";
  const std::string im = "0.95628651080914";
  const Movie movie = film(across_the_methods(fmt::format("center={},{} max-iter=9000", re, im), false));
  ASSERT_EQ(movie.frames.size(), 9U);
  EXPECT_EQ(movie.report.frames.front().method, Method::Direct);
  EXPECT_EQ(movie.report.frames.back().method, Method::Perturb);
  for (const int frame : {0, 3, 7}) {
    const double share = frame / 8.0;
    const oracle::Place place{re, im, fmt::format("{}", 5e10 * std::pow(80, share)), 9000, {45, 27}, 70 * (share - 1)};
    expect_true_counts(place, movie.frames[frame], oracle::mandelbrot);
  }
  for (std::size_t frame = 0; frame < movie.frames.size(); ++frame) {
    const auto& counts = movie.frames[frame].counts;
    EXPECT_EQ(std::accumulate(counts.begin(), counts.end(), StepSum{}), movie.report.frames[frame].steps.iterations);
  }
}

TEST(Sequences, BatchesBandsAndOrdersChangeNoFrame) {
  const Sequence sequence = across_the_methods("samples=2", false);
  const Movie alone = film(sequence, "schedule=static", 1);
  EXPECT_NE(alone.report.frames.front().max_iter, alone.report.frames.back().max_iter);
  for (const char* execution :
       {"schedule=static", "order=shuffled", "order=linear band-pixels=4000", "access=packed band-pixels=400"}) {
    const Movie movie = film(sequence, execution);
    EXPECT_EQ(movie.report.batch > 1, !std::string_view(execution).starts_with("access"));
    for (std::size_t frame = 0; frame < alone.frames.size(); ++frame) {
      EXPECT_TRUE(movie.frames.at(frame).counts == alone.frames[frame].counts) << execution << ", frame " << frame;
      EXPECT_TRUE(movie.frames.at(frame).colors == alone.frames[frame].colors) << execution << ", frame " << frame;
    }
  }
}

TEST(Sequences, AFrameIsWhatRenderDrawsFromItsScene) {
  const Movie movie = film(across_the_methods("", false));
  for (const int frame : {1, 7}) {
    Wish wish("");
    wish.scene = scene_of(std::array{SceneSource{"frame", movie.frames[frame].scene}});
    const Drawing drawing = draw(wish);
    if (movie.report.frames[frame].method == Method::Direct) {
      EXPECT_TRUE(drawing.colors == movie.frames[frame].colors);
    } else {
      const std::size_t equal =
          std::inner_product(drawing.counts.begin(), drawing.counts.end(), movie.frames[frame].counts.begin(), 0U,
                             std::plus(), std::equal_to());
      EXPECT_GT(equal, drawing.counts.size() * 95 / 100);
    }
  }
}

TEST(Strips, GiveFramesNearerToManySamplesThanOneSampleIs) {
  const Motion outward{.from = Decimal("900"), .frames = 7, .spin = -200};
  const auto shallow = [&](std::string_view words, bool reuse) {
    return to_seahorse(fmt::format("zoom=300 size=64x80 coloring=histogram rotate=30 {}", words), outward, reuse);
  };
  for (const auto& sequence : {std::function<Sequence(std::string_view, bool)>(shallow), {across_the_methods}}) {
    const Movie truth = film(sequence("samples=16", false));
    const Movie one = film(sequence("", false));
    const Movie reused = film(sequence("", true));
    const Movie in_bands = film(sequence("", true), "band-pixels=1000");
    for (std::size_t frame = 0; frame < truth.frames.size(); ++frame) {
      EXPECT_GT(psnr(reused.frames.at(frame), truth.frames[frame]), psnr(one.frames[frame], truth.frames[frame]) + 3)
          << frame;
      EXPECT_TRUE(reused.frames[frame].colors == in_bands.frames.at(frame).colors);
    }
  }
}

TEST(Strips, KeepStatisticsAndAreLitAsPicturesAre) {
  const auto lit = [](std::string_view words, bool reuse) {
    Scene scene = Wish(fmt::format("center=1.1,0.2 zoom=12 size=80x56 max-iter=300 stripes=1 {}", words)).scene;
    apply_toml("[[layer]]\npalette = 'gray'\nvalue = 'light(stripe, 300)'", "lit.toml", {}, scene);
    return Sequence(std::array{Key{scene}}, {.from = Decimal("7"), .frames = 3, .spin = 100}, reuse);
  };
  const Movie truth = film(lit("samples=8", false));
  const Movie one_by_one = film(lit("samples=8", false), "", 1);
  const Movie reused = film(lit("", true));
  for (std::size_t frame = 0; frame < truth.frames.size(); ++frame) {
    EXPECT_TRUE(truth.frames[frame].colors == one_by_one.frames.at(frame).colors);
    EXPECT_GT(psnr(reused.frames.at(frame), truth.frames[frame]), 32) << frame;
  }
}

TEST(Strips, ComeIntoViewWithoutAPop) {
  // The three frames are a millionth of a doubling apart, and the outermost strip changes at the middle one.
  const Sequence sequence = to_seahorse(
      "zoom=400 size=81x45",
      {.from = Decimal("199.9999"), .frames = 4, .keys = {{1, Decimal("200")}, {2, Decimal("200.0001")}}}, true);
  const Movie movie = film(sequence);
  EXPECT_EQ(movie.report.strips_computed, 6U);
  EXPECT_GT(psnr(movie.frames[0], movie.frames[1]), 55);
  EXPECT_GT(psnr(movie.frames[1], movie.frames[2]), 55);
}

TEST(Sequences, AFailingOutputEndsTheRunWithItsError) {
  for (const bool reuse : {false, true}) {
    const Sequence sequence = to_seahorse("zoom=1e4 size=16x9", {.frames = 300}, reuse);
    MemoryOutput output(only_colors);
    output.fails_at = 5;
    FrameSelection selection = all_of(sequence);
    selection.batch = 4;
    EXPECT_THROW(
        render_sequence(std::array{&test_renderer()}, sequence, {}, selection, std::array<FrameOutput*, 1>{&output}),
        RunError);
    EXPECT_EQ(output.frames.size(), 5U);
  }
}

TEST(Surveys, BlendWithoutJumpsAndEndAtTheDeepest) {
  std::mt19937 random(3);
  std::map<int, Survey> surveys;
  for (int station = 0; station < 14; ++station) {
    const auto least = static_cast<double>(random() % 5000);
    surveys[station] = {1024U << random() % 5, {least, least + 10 + static_cast<double>(random() % 900), least + 3000}};
  }
  surveys[5].quantiles.clear();
  const auto at = [&](double depth) {
    return blend_surveys(depth, [&](int station) -> const Survey& {
      EXPECT_GE(station, stations_between(depth, depth).first);
      EXPECT_LE(station, stations_between(depth, depth).last);
      return surveys.at(station);
    });
  };
  EXPECT_EQ(at(0).quantiles, surveys[0].quantiles);
  for (int step = 0; step < 9000; ++step) {
    const Survey here = at(step / 1000.0);
    const Survey next = at((step + 1) / 1000.0);
    ASSERT_TRUE(std::ranges::is_sorted(next.quantiles));
    ASSERT_NEAR(static_cast<double>(next.max_iter) / static_cast<double>(here.max_iter), 1, 0.005) << step;
    ASSERT_NEAR((next.quantiles.front() + 1) / (here.quantiles.front() + 1), 1, 0.01) << step;
    ASSERT_NEAR(next.quantiles.back() / here.quantiles.back(), 1, 0.01) << step;
  }
}

TEST(Shards, TakeEachFrameOnceAndEqualWork) {
  // Most of the work lies in the deepest third.
  const auto effort = [](int depth) { return 1e8 / (depth + 10); };
  for (const bool reuse : {false, true}) {
    const Sequence sequence = to_seahorse("zoom=1e24 size=64x36", {.frames = 4001}, reuse);
    FrameSelection selection = all_of(sequence);
    std::vector<std::uint32_t> taken;
    std::vector<double> work;
    for (selection.shard = {0, 7}; selection.shard.index < 7; ++selection.shard.index) {
      work.push_back(0);
      for (const std::uint32_t frame : frames_of_shard(sequence, selection, effort)) {
        taken.push_back(frame);
        work.back() += effort(std::max(0, static_cast<int>(sequence.path().pose(frame).depth) - 3));
      }
    }
    std::ranges::sort(taken);
    EXPECT_EQ(taken, selection.missing);
    EXPECT_LT(std::ranges::max(work) / std::ranges::min(work), 1.05);
  }
}

}  // namespace
}  // namespace escapade
