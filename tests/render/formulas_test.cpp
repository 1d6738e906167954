#include <gmock/gmock.h>

#include <numeric>
#include <set>

#include "render/oracle.hpp"

namespace escapade {
namespace {

struct FormulaCase {
  std::string words;
  oracle::Place place;
  oracle::Step step;
};

// Cycle detection is on, so these also show that it changes no count.
TEST(Formulas, GiveTheCountsOfMpfrOnTheTunedKernel) {
  const std::vector<FormulaCase> cases{
      {"formula=burning-ship", {"-1.76", "-0.02", "60", 500}, oracle::burning_ship},
      {"julia=-0.123,0.745", {"0", "0", "1.6", 600, {65, 37}}, oracle::julia("-0.123", "0.745")},
      // Past 2, and under a small bailout, an orbit may leave the circle and come back.
      {"julia=-3,0", {"0", "0", "1.5", 100, {65, 37}}, oracle::julia("-3", "0")},
      {"formula=z^3-z+c", {"0", "0", "1.4", 300, {64, 36}, 0, 1.25}, oracle::two_critical_points},
      {"formula=z^2+c;burning-ship;z^3+c", {"-0.2", "0", "1.6", 700}, oracle::hybrid}};
  for (const auto& [words, place, step] : cases) {
    SCOPED_TRACE(words);
    oracle::expect_true_counts(place, draw(place.words() + words), step);
  }
}

TEST(Formulas, GiveThePlainKernelsPictureUnderAnyOrderAndPass) {
  for (const char* scene :
       {"formula=z^2+c;burning-ship;z^3+c coloring=period", "formula=c*sin(z) bailout=50 zoom=0.7 relief=on"}) {
    SCOPED_TRACE(scene);
    const Drawing plain = draw(fmt::format("{} size=97x55 max-iter=1500 kernel=plain schedule=static", scene));
    Wish wish(fmt::format("{} size=97x55 max-iter=1500 order=shuffled access=packed", scene));
    wish.execution.pass_steps = 200;
    const Drawing tuned = draw(wish);
    EXPECT_EQ(tuned.counts, plain.counts);
    EXPECT_TRUE(tuned.colors == plain.colors);
  }
}

// Only a large picture gives each work-item of a CPU a whole pool.
TEST(Formulas, GiveThePlainKernelsPictureWhenManyVectorsSharePools) {
  for (const char* scene : {"formula=z^2+c;burning-ship;z^3+c coloring=period", "center=-0.7453,0.1127 zoom=300"}) {
    const std::string words = fmt::format("{} size=641x361 max-iter=1111", scene);
    const Drawing plain = draw(words + " kernel=plain schedule=static");
    for (const char* how : {" schedule=compact", " schedule=compact order=shuffled", " schedule=static"}) {
      const Drawing tuned = draw(words + how);
      EXPECT_TRUE(tuned.counts == plain.counts) << scene << how;
      EXPECT_TRUE(tuned.colors == plain.colors) << scene << how;
      EXPECT_TRUE(tuned.report.steps.taken == plain.report.steps.taken) << scene << how;
    }
  }
}

TEST(Formulas, TypedOrNamedShareOneProgram) {
  const Drawing named = draw("size=32x18 max-iter=100");
  const Drawing typed = draw("size=32x18 max-iter=100 formula=c+z*z center=-0.65,0 zoom=1.5");
  EXPECT_EQ(typed.report.programs_compiled, 0);
  EXPECT_EQ(typed.counts, named.counts);
}

TEST(Cycles, AreFoundWithTheirPeriods) {
  const std::vector<std::pair<const char*, unsigned>> points{
      {"0.1,0.2", 1},  {"-1.1,0.1", 2},    {"-0.12,0.75", 3},         {"-1.7548,0", 3}, {"-1.31,0", 4},
      {"-1.772,0", 6}, {"0.379,0.335", 5}, {"-1.9999999997648,0", 0}, {"0,1", 0}};
  for (const auto& [center, period] : points) {
    EXPECT_EQ(records_of(fmt::format("size=1x1 max-iter=20000 center={}", center)).details.at(0).period, period)
        << center;
  }
}

TEST(Cycles, ChangeNoCountEvenWithALooseToleranceBesideATinyMinibrot) {
  // The minibrot of period 11 nearest the tip is about 1e-12 across, so escaping orbits return far within the
  // tolerance.
  for (const char* scene : {"center=-1.9999964703350087,0 zoom=1e12 method=direct cycle-tolerance=1e-3",
                            "center=-1.7548776662,0 zoom=100", "center=0.25,0 zoom=3000"}) {
    SCOPED_TRACE(scene);
    const Drawing watched = draw(fmt::format("{} size=48x27 max-iter=30000", scene));
    const Drawing full = draw(fmt::format("{} size=48x27 max-iter=30000 cycles=off", scene));
    EXPECT_EQ(watched.counts, full.counts);
    EXPECT_TRUE(watched.report.steps.taken < full.report.steps.taken);
  }
}

TEST(AutoLimit, LeavesFewPixelsThatMoreStepsWouldFree) {
  for (const char* scene : {"zoom=1.5", "center=-0.7453,0.1127 zoom=615"}) {
    const Drawing chosen = draw(fmt::format("{} size=160x90", scene));
    const auto limit = static_cast<std::int64_t>(chosen.report.max_iter);
    const Drawing doubled = draw(fmt::format("{} size=160x90 max-iter={}", scene, 2 * limit));
    EXPECT_LT(
        std::ranges::count_if(doubled.counts, [&](std::int64_t count) { return count >= limit && count < 2 * limit; }),
        160 * 90 / 500);
    EXPECT_EQ(draw(fmt::format("{} size=160x90 cycles=off", scene)).report.max_iter, limit);
  }
}

TEST(AutoLimit, IsNotFooledWhereNothingEscapesEarly) {
  // At -0.75 + ei the count is about pi / e.
  const Drawing neck = draw("center=-0.75,1e-4 zoom=1e11 size=8x8");
  EXPECT_NEAR(neck.counts.at(0), 31416, 10);
  EXPECT_EQ(draw("center=-0.1,0 zoom=100 size=8x8").report.max_iter, 1024);
}

TEST(AutoLimit, DrawsPixelsThatEscapeLongAfterTheOthers) {
  for (const char* scene : {"julia=0.250001,0", "julia=-0.75,0.001", "julia=0.2500000001,0", "center=-0.75,0 zoom=1000",
                            "center=-0.75,0 zoom=30", "center=-0.75,0 zoom=1000 size=401x201"}) {
    const Drawing chosen = draw(fmt::format("size=161x91 {}", scene));
    const Drawing patient = draw(fmt::format("size=161x91 {} max-iter=3e6", scene));
    const auto escaping = [](const Drawing& drawing) {
      return std::ranges::count_if(drawing.counts,
                                   [&](std::uint64_t count) { return count < drawing.report.max_iter; });
    };
    EXPECT_GE(escaping(patient), 90) << scene;
    EXPECT_GE(escaping(chosen), escaping(patient) - escaping(patient) / 500) << scene;
  }
}

TEST(AutoLimit, SaysHowManyPixelsStayUndecided) {
  EXPECT_THAT(draw("center=-0.1,0 zoom=100 size=4x4").report.warnings, testing::IsEmpty());
  EXPECT_THAT(draw("size=161x91").report.warnings, testing::IsEmpty());
  // A rotation neither escapes nor contracts.
  EXPECT_THAT(draw("formula=i*z center=0,0 zoom=10 size=4x4").report.warnings,
              testing::ElementsAre(testing::StartsWith("16 of the 16 pixels")));
  // Nor does any orbit within a parabolic Julia set.
  const Drawing parabolic = draw("julia=0.25,0 size=32x18");
  EXPECT_THAT(parabolic.report.warnings,
              testing::ElementsAre(testing::StartsWith(fmt::format(
                  "{} of the 576 pixels", std::ranges::count(parabolic.counts, parabolic.report.max_iter)))));
}

TEST(AutoLimit, StaysLowWhereManyOrbitsNeverEndAndFewEscapeLate) {
  const Report report = draw("formula=burning-ship size=320x240").report;
  EXPECT_LE(report.max_iter, 32768);
  EXPECT_EQ(report.warnings.size(), 1);
}

TEST(AutoLimit, DoesNotFollowTheLastEscapesOfAChaoticRegion) {
  // Three quarters of these orbits stay for millions of steps, and every doubling frees a few thousandths more.
  const Report report = draw("formula=burning-ship center=-0.6,-0.6 zoom=10 size=32x18").report;
  EXPECT_LE(report.max_iter, 65536);
  EXPECT_THAT(report.warnings, testing::ElementsAre(testing::HasSubstr("neither escape nor settle")));
}

TEST(Survey, DoesNotChaseProbesThatLieWhereNoPixelDoes) {
  // The probes of these pictures have a row on the real axis, where many orbits are chaotic.
  for (const char* scene : {"size=64x36", "size=64x4 center=-1.9,0 zoom=1000"}) {
    const Drawing drawing = draw(fmt::format("{} max-iter=1e12", scene));
    EXPECT_GT(std::set(drawing.colors.begin(), drawing.colors.end()).size(), 10) << scene;
  }
}

TEST(SinglePrecision, NearlyAgreesWithDoubleOnAShallowView) {
  const Drawing single = draw("size=160x90 max-iter=200 precision=single");
  const Drawing exact = draw("size=160x90 max-iter=200");
  const int equal = std::transform_reduce(single.counts.begin(), single.counts.end(), exact.counts.begin(), 0,
                                          std::plus(), std::equal_to());
  EXPECT_GT(equal, 160 * 90 * 0.995);
}

}  // namespace
}  // namespace escapade
