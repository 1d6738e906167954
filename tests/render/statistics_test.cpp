// The orbit statistics equal their definitions in docs/looks.md, worked out by plain MPFR iteration.
#include <gtest/gtest.h>

#include <complex>
#include <numbers>
#include <random>

#include "render/oracle.hpp"

namespace escapade {
namespace {

using Plain = std::complex<double>;
using Values = std::array<double, statistic_names.size()>;

// One program of each method serves all these tests.
constexpr std::string_view all_statistics = R"toml(
[look]
trap_center = "0.1,-0.2"
trap_angle = 25
[[layer]]
value = "0.3*fitted + stripe + triangle + curvature + kf_triangle + (point_trap + line_trap + cross_trap + circle_trap)/4 + 0.01*re(z)"
[[layer]]
region = "inside"
value = "0.3*abs(multiplier) + 0.002*interior_distance"
)toml";

Plain plain(const oracle::Complex& z) { return {z.re.value(), z.im.value()}; }
double& at(Values& values, Statistic kind) { return values.at(static_cast<std::size_t>(kind)); }

// Gives each accumulated statistic's term for z, from 0 to 1.
Values terms_of(Plain z, Plain w, Plain c, Plain step, Plain step_before) {
  const double shorter = std::min(abs(w), abs(c));
  const double kf_least = std::abs(norm(w) - norm(c)) / (std::sqrt(norm(w) + norm(c)) + abs(c));
  const Plain from_trap = (z - Plain(0.1, -0.2)) * std::polar(1.0, -25 * std::numbers::pi / 180);
  const auto trap = [&](double distance) { return std::min(distance + std::max(norm(z) / 4 - 1, 0.0) / 4, 1.0); };
  // The triangle's excess is |z| less the longer side, in a form that a double can hold for a large z.
  const double excess = (shorter * shorter + 2 * (w * conj(c)).real()) / (abs(z) + std::max(abs(w), abs(c)));
  return {0.5 + 0.5 * std::sin(5 * arg(z)),
          0.5 + 0.5 * excess / (shorter + 0x1p-16),
          step_before == 0.0 ? 0 : std::abs(arg(step / step_before)) / std::numbers::pi,
          (abs(z) - kf_least) / (abs(w) + abs(c) - kf_least),
          trap(abs(from_trap)),
          trap(std::abs(from_trap.imag())),
          trap(std::min(std::abs(from_trap.real()), std::abs(from_trap.imag()))),
          trap(std::abs(abs(from_trap) - 0.5))};
}

// The orbit must escape. With a `last_steps` of 0, all steps count alike.
Values true_exterior(const oracle::Complex& c, const oracle::Step& step, double last_steps) {
  const double fade = last_steps > 0 ? 1 - 1 / last_steps : 1;
  const double ageing = last_steps > 0 ? 1 / (8 * last_steps) : 0;
  Values sums{0, 0, 0, 0, 1, 1, 1, 1};
  Values before{};
  Values now{};
  oracle::Complex z = c;
  oracle::Complex last;
  Plain step_before;
  std::optional<Plain> escaped;
  for (double weights = 1, steps = 0;; ++steps, weights = weights * fade + 1) {
    const Values terms = terms_of(plain(z), plain(z - c), plain(c), plain(z - last), step_before);
    before = now;
    for (std::size_t k = 0; k < 3; ++k) now.at(k) = (sums.at(k) = sums.at(k) * fade + terms.at(k)) / weights;
    now[3] = steps > 0 ? (sums[3] += terms[3]) / steps : 0;
    for (std::size_t k = 4; k < 8; ++k) now.at(k) = sums.at(k) = std::min(sums.at(k) + ageing, terms.at(k));
    if (!escaped && norm(plain(z)) > 4) escaped = plain(z);
    if (abs(plain(z)) > 128) break;
    step_before = plain(z - last);
    last = z;
    z = step(z, c, std::llround(steps));
  }
  const auto height = [](double norm) { return std::log(std::log2(std::max(norm, 2.0))); };
  const double weight =
      (height(128 * 128) - height(norm(plain(last)))) / (height(norm(plain(z))) - height(norm(plain(last))));
  for (std::size_t k = 0; k < 8; ++k)
    now.at(k) = std::lerp(before.at(k), now.at(k), k == 3 ? weight : weight * weight * (3 - 2 * weight));
  at(now, Statistic::FinalX) = escaped.value().real();
  at(now, Statistic::FinalY) = escaped.value().imag();
  return now;
}

// This is the textbook estimate for z² + c, from second derivatives. It is empty unless this period's cycle attracts.
std::optional<Values> true_interior(const oracle::Complex& c, int period, const oracle::Real& pixel) {
  const oracle::Complex one{1, 0};
  oracle::Complex start;
  oracle::Complex dz;
  oracle::Complex by_c;
  for (int round = 0; round < 40; ++round) {
    oracle::Complex z = start;
    oracle::Complex dc;
    oracle::Complex dzdz;
    oracle::Complex dcdz;
    dz = one;
    for (int step = 0; step < period; ++step) {
      dcdz = (z + z) * dcdz + (dz + dz) * dc;
      dzdz = (z + z) * dzdz + (dz + dz) * dz;
      dc = (z + z) * dc + one;
      dz = (z + z) * dz;
      z = z * z + c;
    }
    by_c = dcdz + dzdz * dc / (one - dz);
    start = start + (z - start) / (one - dz);
  }
  if (abs(plain(dz)) >= 0.98) return std::nullopt;
  Values values{};
  at(values, Statistic::MultiplierX) = dz.re.value();
  at(values, Statistic::MultiplierY) = dz.im.value();
  at(values, Statistic::InteriorDistance) = ((oracle::Real(1) - norm(dz)) / sqrt(norm(by_c)) / pixel).value();
  return values;
}

struct Tolerances {
  double accumulated = 1e-4, final_z = 1e-4, multiplier = 1e-5, distance_share = 0.02;
};

void expect_near(std::span<const float> found, const Values& truth, const Tolerances& allowed) {
  for (std::size_t k = 0; k < truth.size(); ++k) {
    const double tolerance = k < 8    ? allowed.accumulated
                             : k < 10 ? allowed.final_z
                             : k < 12 ? allowed.multiplier
                                      : allowed.distance_share * truth.at(k);
    EXPECT_NEAR(found[k], truth.at(k), tolerance) << statistic_names.at(k);
  }
}

// Checks the escaping pixels that are not chaotic, and those in the component of this period.
void expect_true_statistics(const oracle::Place& place, const Drawing& drawing, int period, double last_steps,
                            const Tolerances& allowed) {
  ASSERT_EQ(drawing.statistics.size(), Values().size() * place.size.area());
  std::array<int, 2> compared{};
  std::mt19937 random(7);
  for (int trial = 0; trial < 150; ++trial) {
    const std::size_t pixel = random() % place.size.area();
    const std::size_t whole_row = pixel / place.size.width;
    const auto row = static_cast<double>(whole_row);
    const auto column = static_cast<double>(pixel % place.size.width);
    const oracle::Complex c = oracle::point_at(place, column, row);
    const bool inside = drawing.counts[pixel] == place.limit;
    if (!inside && oracle::mandelbrot_distance_at(place, column, row) < 0.01) continue;
    const std::optional<Values> truth =
        inside ? true_interior(c, period, oracle::point_at(place, column + 1, row).re - c.re)
               : true_exterior(c, oracle::mandelbrot, last_steps);
    if (!truth) continue;
    SCOPED_TRACE(fmt::format("pixel {},{}", column, row));
    expect_near(std::span(drawing.statistics).subspan(pixel * truth->size()), *truth, allowed);
    ++compared.at(inside ? 1 : 0);
  }
  EXPECT_GT(compared[0], 40);
  EXPECT_GE(compared[1], period > 0 ? 8 : 0);
}

// Finds a minibrot beside i by Newton's method, and frames it. Its size is 1 / |β·λ²|.
oracle::Place minibrot_beside_i(int period) {
  oracle::Place place{.limit = 400L * period, .size = {64, 48}, .bits = 768};
  mpfr_set_default_prec(place.bits);
  const oracle::Complex one{1, 0};
  oracle::Complex c{0, 1};
  oracle::Complex inverse_size;
  for (int round = 0; round < 60; ++round) {
    oracle::Complex z = c;
    oracle::Complex dc = one;
    oracle::Complex dz = one;
    for (int step = 1; step < period; ++step) {
      dc = (z + z) * dc + one;
      dz = (z + z) * dz;
      z = z * z + c;
    }
    c = c - z / dc;
    inverse_size = dz * dc;
  }
  // The view is a little off the nucleus, as a person's would be.
  c = c + oracle::Complex{-0.3, 0.1} / inverse_size;
  place.re = c.re.text(140);
  place.im = c.im.text(140);
  place.zoom = fmt::format("{:.3e}", 1.6 * abs(plain(inverse_size)));
  return place;
}

const oracle::Place home_place{"-0.5", "0.1", "1.6", 3000, {96, 64}};

TEST(OrbitStatistics, MatchMpfrDirectly) {
  expect_true_statistics(home_place, draw(home_place.words(), all_statistics), 1, 16, {});
  expect_true_statistics(home_place, draw(home_place.words() + "last-steps=all", all_statistics), 1, 0, {});
  const oracle::Place valley{"-0.7453", "0.1127", "615", 10000, {64, 36}};
  expect_true_statistics(valley, draw(valley.words() + "last-steps=5", all_statistics), 0, 5, {});
}

TEST(OrbitStatistics, LoseLittleWhenOnlyTheLastStepsAreRetraced) {
  const oracle::Place spiral{"-0.743643887037158", "0.131825904205311", "1e7", 20000, {64, 36}};
  const Drawing drawing = draw(spiral.words(), "[look]\ncoloring = 'stripe'");
  int compared = 0;
  for (std::size_t column = 0; column < spiral.size.width; ++column) {
    const auto x = static_cast<double>(column);
    if (drawing.counts[column] == spiral.limit || oracle::mandelbrot_distance_at(spiral, x, 0) < 0.01) continue;
    EXPECT_GT(drawing.counts[column], 200);
    EXPECT_NEAR(drawing.statistics.at(column), true_exterior(oracle::point_at(spiral, x, 0), oracle::mandelbrot, 16)[0],
                2e-4);
    ++compared;
  }
  EXPECT_GT(compared, 10);
}

TEST(OrbitStatistics, AreSmoothAcrossTheEdgesBetweenCounts) {
  const Drawing row = draw("extent=0.5,0.95,0.019,0.021 size=20000x1 max-iter=100", all_statistics);
  EXPECT_GT(row.counts.front(), row.counts.back());
  const std::size_t count = statistic_names.size();
  for (std::size_t i = count; i < row.statistics.size(); ++i) {
    if (i % count >= 8) continue;
    ASSERT_NEAR(row.statistics[i], row.statistics[i - count], 0.004) << statistic_names.at(i % count) << i / count;
  }
}

TEST(OrbitStatistics, DependOnNoOrderScheduleOrPass) {
  const std::string view = "center=-0.7453,0.1127 zoom=400 size=67x41 max-iter=1500 ";
  const Drawing usual = draw(view, all_statistics);
  for (const char* execution : {"order=shuffled access=packed schedule=compact", "schedule=static band-pixels=700"}) {
    Wish wish(view + execution);
    wish.execution.pass_steps = 64;
    EXPECT_TRUE(draw(job_with(wish, all_statistics), wish.execution).statistics == usual.statistics) << execution;
  }
}

TEST(DeepStatistics, MatchMpfrAroundAMinibrotPast1e100) {
  const oracle::Place place = minibrot_beside_i(134);
  ASSERT_GT(std::stod(place.zoom), 1e100);
  const Drawing drawing = draw(place.words(), all_statistics);
  EXPECT_TRUE(drawing.report.steps.taken * 4 < drawing.report.steps.iterations);
  expect_true_statistics(place, drawing, 134, 16, {.accumulated = 1e-3, .final_z = 0.02});
  Wish cut(place.words() + "order=shuffled schedule=compact");
  cut.execution.pass_steps = 64;
  EXPECT_TRUE(draw(job_with(cut, all_statistics), cut.execution).statistics == drawing.statistics);
}

TEST(DeepStatistics, MatchMpfrOverWholeOrbitsAt1e100) {
  const oracle::Place place{.re = "0", .im = "1", .zoom = "1e100", .limit = 2000, .size = {48, 32}, .bits = 512};
  expect_true_statistics(place, draw(place.words(), all_statistics), 0, 16, {.accumulated = 1e-3, .final_z = 0.02});
  expect_true_statistics(place, draw(place.words() + "last-steps=all", all_statistics), 0, 0,
                         {.accumulated = 1e-3, .final_z = 0.02});
}

TEST(DeepStatistics, GiveTheSamePictureAsDirectIteration) {
  for (const char* view : {"center=-0.5,0.1 zoom=1.6", "center=-0.743643887037158,0.131825904205311 zoom=1e8",
                           "center=-1.7497,0.00001 zoom=3e4"}) {
    const std::string words = fmt::format("{} size=96x54 max-iter=6000 ", view);
    const Drawing direct = draw(words + "method=direct", all_statistics);
    const Drawing perturbed = draw(words + "method=perturb", all_statistics);
    // A pixel is smooth here if its count is within 1 of its neighbor's.
    std::size_t smooth = 0;
    std::size_t differing = 0;
    for (std::size_t pixel = 1; pixel < direct.counts.size(); ++pixel) {
      if (std::abs(direct.counts[pixel] - direct.counts[pixel - 1]) > 1) continue;
      ++smooth;
      const auto differs = [&](std::size_t i) {
        return std::abs(direct.colors[3 * pixel + i] - perturbed.colors[3 * pixel + i]) > 1;
      };
      differing += differs(0) || differs(1) || differs(2) ? 1 : 0;
    }
    EXPECT_GT(smooth, 500U) << view;
    EXPECT_LE(differing * 100, smooth) << view;
  }
}

// The reference is drawn to the same cycle and never comes back exactly, so no orbit returns to an entry.
TEST(DeepStatistics, HaveTheMultiplierFarInsideAComponent) {
  const Drawing drawing = draw("center=-0.3,0.2 zoom=1e30 size=8x8 max-iter=70", all_statistics);
  const Plain multiplier = 1.0 - sqrt(1.0 - 4.0 * Plain(-0.3, 0.2));
  for (auto values = drawing.statistics.begin(); values != drawing.statistics.end(); values += Values().size())
    ASSERT_LT(abs(Plain(values[10], values[11]) - multiplier), 1e-5);
}

// The renderer keeps a reference for the next job, whose BLAs may need more room or less.
TEST(DeepStatistics, LeaveAReferenceFitForAJobWithoutThem) {
  const std::string view = "center=-1.543692061437618,0 zoom=1e13 size=4x4 max-iter=2500";
  const Drawing before = draw(view);
  EXPECT_EQ(draw(view, all_statistics).counts, before.counts);
  EXPECT_TRUE(draw(view).report.steps.taken == before.report.steps.taken);
}

}  // namespace
}  // namespace escapade
