#include <gmock/gmock.h>

#include <numeric>
#include <set>

#include "render/oracle.hpp"
#include "render/survey.hpp"

namespace escapade {
namespace {

// The minibrot of period 40 that is nearest the tip.
constexpr std::string_view tip_minibrot =
    "center=-1.99999999999999999999998775408187877626974572395292895,0 zoom=2.5e46 ";

void expect_true_and_varied(const oracle::Place& place, std::string_view words, const oracle::Step& step, int pixels) {
  SCOPED_TRACE(fmt::format("zoom {} {}", place.zoom, words));
  const Drawing drawing = draw(place.words().append(words));
  EXPECT_EQ(drawing.report.plan.method, Method::Perturb);
  EXPECT_GT(std::set(drawing.counts.begin(), drawing.counts.end()).size(), 3);
  oracle::expect_true_counts(place, drawing, step, pixels);
}

// The orbit of i is repelled from a cycle, so there is detail beside it at every depth.
oracle::Place beside_i(int decades) {
  return {"0", "1", fmt::format("3e{}", decades), 4 * decades + 100, {33, 19}, 25, 2, decades * 10 / 3 + 100};
}

TEST(DeepZoom, HasNoSeamWhereNumbersLeaveTheRangeOfDouble) {
  for (const int decades : {12, 15, 60, 119, 120, 121, 122, 240})
    expect_true_and_varied(beside_i(decades), "", oracle::mandelbrot, 20);
  for (int decades = 290; decades <= 330; ++decades)
    expect_true_and_varied(beside_i(decades), "", oracle::mandelbrot, 6);
}

TEST(DeepZoom, IsTruePastTenToTheFiveThousand) { expect_true_and_varied(beside_i(5010), "", oracle::mandelbrot, 3); }

TEST(DeepZoom, IsTrueWhenTheCenterEscapesFirst) {
  expect_true_and_varied({"-2.00000000000000000000000000000000000000015", "0", "1e40", 500, {64, 37}, 0, 2, 256}, "",
                         oracle::mandelbrot, 100);
  const oracle::Place shallow{"1", "1", "0.8", 300};
  expect_true_and_varied(shallow, "method=perturb", oracle::mandelbrot, 150);
}

// There, orbits run along the bailout circle far more closely than a double can tell.
TEST(DeepZoom, IsTrueAndSmoothAtTheTip) {
  expect_true_and_varied({"-2", "0", "1e400", 2000, {64, 36}, 0, 2, 3000}, "", oracle::mandelbrot, 40);
  const HostRecords left = records_of("center=-2,0 zoom=1e40 size=2x1 max-iter=500");
  const HostRecords farther = records_of("center=-2,0 zoom=0.25e40 size=2x1 max-iter=500");
  EXPECT_EQ(left.counts.at(0), 0);
  // Each step multiplies the distance from 2 by four.
  EXPECT_NEAR(left.smooth(0) - farther.smooth(0), 1, 1e-3);
}

TEST(DeepZoom, IsTrueForFoldsJuliaSetsAndSeveralCriticalPoints) {
  expect_true_and_varied({"-1.7692814093073007584002449942762710",
                          "-0.0444511837220613144357159120648281",
                          "1e26",
                          2000,
                          {48, 27},
                          0,
                          2,
                          256},
                         "formula=burning-ship", oracle::burning_ship, 100);
  expect_true_and_varied({"-2", "0", "1e350", 2000, {32, 18}, 0, 2, 2600}, "formula=burning-ship", oracle::burning_ship,
                         30);
  // The critical point itself lies on this Julia set, and squares the depth.
  expect_true_and_varied({"0", "0", "1e200", 3000, {48, 27}, 0, 2, 1500}, "julia=0,1", oracle::julia("0", "1"), 30);
  expect_true_and_varied({"0.5993649662988429992474112857178017",
                          "0.5451442437918137890075048715844365",
                          "1e26",
                          2000,
                          {48, 27},
                          0,
                          2,
                          256},
                         "formula=z^3-z+c", oracle::two_critical_points, 100);
  expect_true_and_varied({"-0.2", "0", "1.6", 700}, "formula=z^2+c;burning-ship;z^3+c method=perturb", oracle::hybrid,
                         150);
}

TEST(DeepZoom, GivesOnePictureUnderAnyKernelOrderAndPass) {
  const std::string scene = fmt::format("{} size=61x35 max-iter=20000 coloring=distance samples=2", tip_minibrot);
  const Drawing plain = draw(scene + " kernel=plain order=linear schedule=static");
  for (const char* how :
       {"order=shuffled access=packed", "order=sorted schedule=static", "band-pixels=500 order=hilbert"}) {
    Wish wish(fmt::format("{} {}", scene, how));
    wish.execution.pass_steps = 100;
    const Drawing tuned = draw(wish);
    EXPECT_EQ(tuned.counts, plain.counts) << how;
    EXPECT_TRUE(tuned.colors == plain.colors) << how;
    EXPECT_TRUE(tuned.report.steps.taken == plain.report.steps.taken) << how;
  }
}

// A lone lane, a vector and a regrouped vector meet quiet blocks, speculative ones and tested steps in different
// places.
TEST(DeepLoops, MakeTheSameMovesWhicheverTakesThem) {
  const std::string seahorse = fmt::format("center={},{} max-iter=60000 ", oracle::seahorse_re, oracle::seahorse_im);
  for (const std::string& view :
       {seahorse + "zoom=1e13", seahorse + "zoom=1e16", seahorse + "zoom=1e25 precision=single",
        std::string("formula=burning-ship center=-1.75953653558585329756518125,-0.02012632350919928000468125 "
                    "zoom=5e22 max-iter=6000"),
        std::string("formula=z^2+c;burning-ship;z^3+c center=-0.2,0 zoom=1.6 max-iter=3000 method=perturb")}) {
    const Drawing alone = draw(view + " size=48x27 kernel=plain order=linear schedule=static");
    EXPECT_GT(std::set(alone.counts.begin(), alone.counts.end()).size(), 20) << view;
    for (const auto& [how, pass_steps] :
         {std::pair("order=tiled", 1U << 30), {"order=shuffled schedule=compact", 700}}) {
      Wish wish(fmt::format("{} size=48x27 {}", view, how));
      wish.execution.pass_steps = pass_steps;
      const Drawing together = draw(wish);
      EXPECT_EQ(together.counts, alone.counts) << view << " " << how;
      EXPECT_TRUE(together.report.steps.taken == alone.report.steps.taken) << view << " " << how;
    }
  }
}

TEST(DeepZoom, IsTrueThroughLongRunsOfBlocks) {
  for (const char* zoom : {"1e13", "1e25"}) {
    expect_true_and_varied({oracle::seahorse_re, oracle::seahorse_im, zoom, 20000, {48, 27}, 0, 2, 256}, "",
                           oracle::mandelbrot, 25);
  }
}

TEST(DeepZoom, IsTrueWhereACriticalPointLiesOnOrOutsideTheBailoutCircle) {
  for (const char* slope : {"4", "4.2"}) {
    const auto step = [slope](const oracle::Complex& z, const oracle::Complex& c, std::int64_t) {
      return z * (z + oracle::Complex{oracle::Real(slope), oracle::Real("0")}) + c;
    };
    expect_true_and_varied({"0", "0", "100", 100, {48, 27}, 10},
                           fmt::format("formula=z*(z+{})+c method=perturb", slope), step, 100);
  }
}

TEST(DeepZoom, TakesAPeriodAsOneMoveBesideAMinibrot) {
  const oracle::Place place{
      "-1.99999999999999999999998775408187877626974572395292895", "0", "2.5e46", 20000, {48, 27}, 20, 2, 400};
  expect_true_and_varied(place, "", oracle::mandelbrot, 60);
  // Inside, each period of 40 steps would otherwise take a step and some BLAs.
  const Report inside = draw(place.words() + "zoom=1e49 cycles=off").report;
  EXPECT_TRUE(inside.steps.iterations == place.size.area() * 20000);
  EXPECT_TRUE(inside.steps.taken <= inside.steps.iterations / 39);

  const HostRecords records = records_of(place.words() + "coloring=distance");
  int compared = 0;
  for (std::uint32_t row = 0; row < place.size.height; ++row) {
    const float distance = records.details.at(row * place.size.width + 10).distance;
    if (distance < 0.01) continue;
    EXPECT_NEAR(distance / oracle::mandelbrot_distance_at(place, 10, row), 1, 1e-3) << row;
    ++compared;
  }
  EXPECT_GT(compared, 10);
}

TEST(DeepZoom, TakesAPeriodAsOneMoveAtTheEdgeOfAMinibrot) {
  for (const char* zoom : {"2.5e48", "2.5e52"}) {
    const oracle::Place place{"-1.99999999999999999999998775408187877626974572397478777963",
                              "-0.00000000000000000000000000000000000000000000002407186667",
                              zoom,
                              100000,
                              {48, 27},
                              0,
                              2,
                              400};
    const Drawing drawing = draw(place.words());
    EXPECT_TRUE(drawing.report.steps.taken < drawing.report.steps.iterations / 25) << zoom;
    // Most pixels that escape late are unstable here, so a sample of the early ones is compared.
    std::vector<std::uint32_t> pixels(drawing.counts.size());
    std::iota(pixels.begin(), pixels.end(), 0);
    std::ranges::stable_sort(pixels, {}, [&](std::uint32_t pixel) { return drawing.counts[pixel]; });
    for (std::size_t rank = 0; rank < 40; rank += 5) {
      const auto [row, column] = std::div(static_cast<int>(pixels[rank]), static_cast<int>(place.size.width));
      EXPECT_EQ(drawing.counts[pixels[rank]], oracle::count_at(place, oracle::mandelbrot, column, row)) << zoom;
      EXPECT_LT(drawing.counts[pixels[rank]], 100000) << zoom;
    }
  }
}

TEST(DeepZoom, ReportsAPixelTimeThatHoldsTheSurveyAndIteration) {
  const Stopwatch whole;
  const Report report = draw(beside_i(100).words()).report;
  EXPECT_GE(report.pixel_time, std::max(report.stages[Stage::Survey], report.stages[Stage::Iterate]));
  EXPECT_LE(report.pixel_time, whole.elapsed() - report.stages[Stage::Compile]);
}

// A GPU's pictures take their surveys in this way.
class SurveyBesideIteration : public testing::Test {
 protected:
  SurveyBesideIteration() { renderer.begin(job, {}, {}); }

  DeviceRenderer& renderer = test_renderer();
  const Wish wish{fmt::format("{} size=200x120 max-iter=5000", tip_minibrot)};
  const Job job = job_of(wish.scene);
  const Batch batch{job.method(), bound_of(job.view), {{{job.view}, 5000}}};
  const Progress progress;
  std::vector<std::string> warnings;
};

TEST_F(SurveyBesideIteration, ChangesNeitherOfThem) {
  std::vector<std::int64_t> counts;
  const auto iterate = [&] {
    counts = renderer.iteration(batch, progress)
                 .records({batch.frames, 0, job.view.size}, 0, progress)
                 .download<std::int64_t>(test_device(), Channel::Count);
  };
  const Survey survey = take_survey_during(iterate, renderer, batch, progress, warnings);
  EXPECT_GT(renderer.take_report().stages[Stage::Survey].count(), 0);
  EXPECT_GT(std::set(survey.quantiles.begin(), survey.quantiles.end()).size(), 30);
  EXPECT_EQ(survey.quantiles, take_survey(renderer, batch, progress, warnings).quantiles);
  EXPECT_EQ(counts, draw(wish).counts);
}

TEST_F(SurveyBesideIteration, CanBeTakenAgainAfterTheIterationFails) {
  EXPECT_THROW(take_survey_during([] { throw Stopped(); }, renderer, batch, progress, warnings), Stopped);
  const Survey survey = take_survey_during([] {}, renderer, batch, progress, warnings);
  EXPECT_EQ(survey.quantiles, take_survey(renderer, batch, progress, warnings).quantiles);
}

TEST(DeepZoom, EstimatesTheDistancesOfDirectIteration) {
  const std::string scene =
      "center=-0.10109636,0.95628651 zoom=1e6 rotate=40 size=40x30 max-iter=3000 coloring=distance method=";
  const HostRecords direct = records_of(scene + "direct");
  const HostRecords perturbed = records_of(scene + "perturb");
  int compared = 0;
  for (std::size_t i = 0; i < direct.details.size(); ++i) {
    if (direct.details[i].distance < 0.01) continue;
    EXPECT_NEAR(perturbed.details[i].distance / direct.details[i].distance, 1, 1e-3);
    EXPECT_NEAR(perturbed.smooth(i), direct.smooth(i), 1e-3);
    ++compared;
  }
  EXPECT_GT(compared, 100);
}

TEST(DeepZoom, EstimatesTheDistancesOfMpfr) {
  for (const int decades : {3, 40}) {
    const oracle::Place place = beside_i(decades);
    const HostRecords records = records_of(place.words() + "coloring=distance");
    for (std::uint32_t row = 0; row < place.size.height; row += 2) {
      const double truth = oracle::mandelbrot_distance_at(place, 5, row);
      EXPECT_NEAR(records.details.at(row * place.size.width + 5).distance / truth, 1, 1e-3) << decades << ", " << row;
    }
  }
}

TEST(DeepZoom, FindsTheInteriorOfAMinibrotAndItsPeriod) {
  const HostRecords records = records_of(fmt::format("{} size=32x18 max-iter=1e10", tip_minibrot));
  EXPECT_EQ(records.counts.at(8 * 32 + 15), 10'000'000'000);
  EXPECT_EQ(records.details.at(8 * 32 + 15).period, 40);

  // Near the neck the orbit alternates as it settles, and returns more closely after two periods than after one.
  const HostRecords neck = records_of(fmt::format("{} zoom=1.25e48 size=200x2 max-iter=1e6", tip_minibrot));
  std::vector<unsigned> periods;
  for (const RecordDetail& detail : std::span(neck.details).first(200)) periods.push_back(detail.period);
  std::erase(periods, 0);
  EXPECT_GT(std::ranges::count(periods, 40), 20);
  // Only the few pixels that lie in small bulbs beside the neck may have other periods.
  EXPECT_LE(std::erase_if(periods, [](unsigned period) { return period != 40 && period != 80; }), 4);
  EXPECT_TRUE(std::ranges::is_sorted(periods, std::greater()));

  const std::string scene = fmt::format("{} size=48x28 max-iter=1e6", tip_minibrot);
  const Drawing watched = draw(scene);
  const Drawing full = draw(scene + " cycles=off");
  EXPECT_EQ(watched.counts, full.counts);
  EXPECT_TRUE(watched.report.steps.taken < full.report.steps.taken / 4);
}

TEST(DeepZoom, ReportsMovesAndNotTheStepsThatTheySkip) {
  const Report report = draw(beside_i(1000).words()).report;
  EXPECT_TRUE(report.steps.taken < report.steps.iterations / 10);
}

TEST(DeepZoom, InSinglePrecisionNearlyAgreesWithDouble) {
  const Drawing single = draw(beside_i(400).words() + "precision=single");
  const Drawing exact = draw(beside_i(400).words());
  const int equal = std::transform_reduce(single.counts.begin(), single.counts.end(), exact.counts.begin(), 0,
                                          std::plus(), std::equal_to());
  EXPECT_GT(equal, 0.99 * static_cast<double>(exact.counts.size()));
}

TEST(PrecisionAdvice, ComesOnlyAfterASlowDeepRenderInSlowDoubles) {
  const auto advice = [](double double_rate, Method method, Precision precision, double seconds) {
    Report report;
    report.plan.method = method;
    report.plan.precision = precision;
    report.stages[Stage::Iterate] = Seconds(seconds);
    return precision_advice(report, {.name = "GPU", .double_rate = double_rate, .single_rate = 64});
  };
  EXPECT_THAT(advice(1, Method::Perturb, Precision::Double, 5),
              testing::Optional(testing::HasSubstr("--precision single may be about 18 times")));
  EXPECT_FALSE(advice(32, Method::Perturb, Precision::Double, 5));
  EXPECT_FALSE(advice(1, Method::Direct, Precision::Double, 5));
  EXPECT_FALSE(advice(1, Method::Perturb, Precision::Single, 5));
  EXPECT_FALSE(advice(1, Method::Perturb, Precision::Double, 0.5));
}

TEST(DeepZoom, IsTrueWhereOrbitsPassACriticalPoint) {
  // The second view holds a point that steps onto the critical one, away from its center.
  for (const auto& [re, im] : {std::pair("0", "0"), {"0.70710679", "-0.70710677"}})
    expect_true_and_varied({re, im, "5e7", 500, {64, 36}, 0, 2, 256}, "julia=0,1", oracle::julia("0", "1"), 60);
}

// The critical orbit of this constant lands on a repelling cycle, which magnifies whatever rounding it was handed.
constexpr std::array<const char*, 2> sensitive_at_power_16{"1.024408233499611586496771400696",
                                                           "0.217744691859138615404341542830"};

TEST(DeepZoom, IsTrueForHighPowersEvenAtAShallowZoom) {
  const auto [re, im] = sensitive_at_power_16;
  const auto step = [re, im](const oracle::Complex& z, const oracle::Complex&, std::int64_t) {
    return oracle::raised(z, 16) + oracle::Complex{oracle::Real(re), oracle::Real(im)};
  };
  for (const char* zoom : {"5", "20"})
    expect_true_and_varied({"0", "0", zoom, 500, {64, 36}, 0, 2, 400}, fmt::format("power=16 julia={},{}", re, im),
                           step, 150);
}

TEST(DeepZoom, IsTrueWhereOrbitsPassCriticalPointsTwiceInARow) {
  // This constant is a cube root of -2, so that the critical orbit lands on a fixed point of z^4 + c.
  const std::string re =
      "0.6299605249474365823836053036391141752851257323507539900409875560776498382569797418646982812181275471";
  const std::string im =
      "-1.0911236359717214035600726141898088813258733387403009407036410732367801100572237420333300838217730284";
  const auto step = [&](const oracle::Complex& z, const oracle::Complex&, std::int64_t count) {
    return count % 2 == 0 ? z * z : z * z + oracle::Complex{oracle::Real(re), oracle::Real(im)};
  };
  expect_true_and_varied({"0", "0", "1e20", 2000, {48, 27}, 0, 4, 600},
                         fmt::format("formula=z^2;z^2+c julia={},{}", re, im), step, 60);
}

// The pixels round it are far enough from the critical point for direct iteration.
TEST(DeepZoom, IsTrueAtTheOnePixelThatLiesOnACriticalPoint) {
  const std::string re = "0.6299605249474365824";
  const std::string im = "-1.0911236359717214036";
  const auto step = [&](const oracle::Complex& z, const oracle::Complex&, std::int64_t count) {
    return count % 2 == 0 ? z * z : z * z + oracle::Complex{oracle::Real(re), oracle::Real(im)};
  };
  const oracle::Place place{"0", "0", "20", 2000, {65, 37}, 0, 4, 256};
  const std::string words = place.words() + fmt::format("formula=z^2;z^2+c julia={},{}", re, im);
  const std::int64_t truth = oracle::count_at(place, step, 32, 18);
  ASSERT_EQ(oracle::count_at(place, step, 32.001, 18), truth);
  EXPECT_EQ(draw(words).counts.at(18 * 65 + 32), truth);
  EXPECT_EQ(job_of(Wish(words + " size=64x36").scene).method(), Method::Direct);
}

// Direct iteration moves most pixels here by 0.00002 of a pixel, and a few lone ones by far more than one.
TEST(DeepZoom, IsTrueAtScatteredPixelsThatMeetACriticalPointLate) {
  const std::string re = "0.6747896174281369649777662152";
  const std::string im = "0.6898043998230415120158577023";
  const auto step = [&](const oracle::Complex& z, const oracle::Complex&, std::int64_t count) {
    const oracle::Complex c{oracle::Real(re), oracle::Real(im)};
    const oracle::Complex shifted = z - oracle::Complex{0.25, 0};
    return count % 3 == 2 ? shifted * shifted + c * c : oracle::raised(z, count % 3 == 0 ? 2 : 16);
  };
  const oracle::Place place{"-0.57673365128967", "-0.42281376756679", "9.923e6", 1500, {33, 19}, 33, 2, 400};
  const Drawing drawing = draw(place.words() + fmt::format("formula=z^2;z^16;(z-0.25)^2+c^2 julia={},{}", re, im));
  EXPECT_EQ(drawing.counts.at(18 * 33 + 14), oracle::count_at(place, step, 14, 18));
  oracle::expect_true_counts(place, drawing, step);
}

TEST(DeepZoom, IsTrueWhereTheCriticalOrbitLandsOnTheBailoutCircle) {
  for (const auto& [re, im] : {std::pair("1", "0"), {"0", "2"}}) {
    const oracle::Place place{"0", "0", "1e9", 100, {64, 36}, 10, 2, 256};
    oracle::expect_true_counts(place, draw(place.words() + fmt::format("julia={},{}", re, im)), oracle::julia(re, im));
  }
}

TEST(Method, StaysDirectWhereOrbitsLoseNothing) {
  for (const char* scene :
       {"julia=0,1", "julia=0,1 center=0,0 zoom=1000", "julia=0,1 center=0,1 zoom=1e9", "julia=-0.8,0.156",
        "julia=-0.123,0.745 zoom=1e8", "julia=-1,0 center=1.618033988,0 zoom=1e8", "julia=0.25,0 center=0.5,0 zoom=1e4",
        "julia=0.5,0.5 power=64", "julia=-0.8,0.156 precision=single", "formula=c*z*(1-z)", "formula=z^2;z^2+c",
        "formula=c*sin(z) julia=1,0.3 bailout=50"}) {
    const Job job = job_of(Wish(scene).scene);
    EXPECT_EQ(job.method(), Method::Direct) << scene;
    EXPECT_TRUE(job.warnings.empty()) << scene;
  }
}

TEST(Method, FindsASmallPatchThatRoundingWouldSpoil) {
  const auto [re, im] = sensitive_at_power_16;
  for (const char* view : {"zoom=0.3", "center=0.9,0.4 zoom=1", "center=3,-2 zoom=0.1"})
    EXPECT_EQ(job_of(Wish(fmt::format("power=16 julia={},{} {}", re, im, view)).scene).method(), Method::Perturb)
        << view;
}

TEST(Method, WarnsWhereRoundingShowsAndPerturbationIsNoChoice) {
  // The sine is far too small to change an orbit, but it cannot be perturbed.
  for (const auto& [scene, advice] :
       {std::pair("formula=z^2+c+1e-99*sin(z)", "lower --zoom"), {"method=direct", "--method auto"}}) {
    const Job job = job_of(Wish(fmt::format("julia=0,1 center=0,0 zoom=5e7 {}", scene)).scene);
    EXPECT_THAT(job.warnings, testing::ElementsAre(testing::HasSubstr(advice)));
  }
}

TEST(Method, IsChosenByDepthAndRefusedWithAReason) {
  const auto job = [](std::string_view words) { return job_of(Wish(words).scene); };
  EXPECT_EQ(job("zoom=4e9 size=4096x4096").method(), Method::Direct);
  EXPECT_EQ(job("zoom=1e11").method(), Method::Perturb);
  EXPECT_EQ(job("zoom=1000 precision=single").method(), Method::Perturb);
  EXPECT_EQ(job("zoom=1e11 formula=exp(z)+c").method(), Method::Direct);
  EXPECT_THROW(job("zoom=1e14 formula=exp(z)+c"), InputError);
  EXPECT_THROW(job("method=perturb formula=exp(z)+c"), InputError);
  EXPECT_THROW(job("zoom=1e14 method=direct"), InputError);
  EXPECT_EQ(job("center=-0.743643887,0.131825904 zoom=1e30").warnings.size(), 1);
  EXPECT_TRUE(job("center=-0.743643887,0.131825904 zoom=1e9").warnings.empty());
  EXPECT_TRUE(job("center=0,1 zoom=1e30").warnings.empty());
}

}  // namespace
}  // namespace escapade
