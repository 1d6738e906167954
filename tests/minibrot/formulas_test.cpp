#include <gmock/gmock.h>

#include <numbers>
#include <random>
#include <set>

#include "minibrot/exact_orbits.hpp"

namespace escapade {
namespace {

std::vector<ExactFormula> exact_formulas() {
  const auto starts_at = [](double value) { return [=](const BigComplex& c) { return exact_number(value, c); }; };
  const auto celtic = [](const BigComplex& z, const BigComplex& c) {
    return BigComplex{applied(mpfr_abs, (z * z).re), (z * z).im} + c;
  };
  const auto eighth = [](const BigComplex& z, const BigComplex& c) { return raised(exact_fold(z), 8) + c; };
  const auto with_parameter = [](const BigComplex& z, const BigComplex& c) {
    return z * z * (z + BigComplex{big_of(1), big_of(0.25)}) + c;
  };
  const auto moving = [](const BigComplex& z, const BigComplex& c) { return z * z + z * c + c; };
  const auto nova = [](const BigComplex& z, const BigComplex& c) {
    return z - (z * z * z - exact_number(1, c)) / (z * z * exact_number(3, c)) + c;
  };
  const auto magnet = [](const BigComplex& z, const BigComplex& c) {
    return raised((z * z + c - exact_number(1, c)) / (z + z + c - exact_number(2, c)), 2);
  };
  const auto inverted = [](const BigComplex& z, const BigComplex& c) { return z * z + exact_number(1, c) / c; };
  return {ship_formula,
          hybrid_formula,
          {{"tricorn"}, {exact_tricorn}},
          {{"celtic"}, {celtic}},
          {{"ship", 8}, {eighth}},
          {{"z^3 + c; tricorn; z^2 + c"}, {exact_cube, exact_tricorn, exact_square}},
          {{.text = "z^3 + a*z^2 + c", .parameters = {{"a", parse_complex("1,0.25")}}}, {with_parameter}},
          {{.text = "z^2 + c*z + c", .start = "critical"},
           {moving},
           [](const auto& c) { return c * exact_number(-0.5, c); }},
          {{.text = "z^2 + 1/c", .start = "0"}, {inverted}, starts_at(0)},
          {{"nova"}, {nova}, starts_at(1)},
          {{"magnet"}, {magnet}, starts_at(0)}};
}

// Gives log2 of how far the orbit of c is from its start after so many steps.
double log2_return(const ExactFormula& formula, const BigComplex& c, std::uint64_t steps) {
  return log2_gap(formula.after(c, steps), formula.start(c));
}

// The orbit of a nucleus returns far more closely than that of a point beside it does, and no sooner.
void expect_nucleus(const ExactFormula& formula, const Scene& framed, std::uint64_t period) {
  const BigComplex nucleus = point_in(framed, 0);
  const double beside = log2_return(formula, point_in(framed, {-0.1, 0.1}), period);
  EXPECT_LT(log2_return(formula, nucleus, period), beside - 50);
  for (std::uint64_t divisor = formula.steps.size(); divisor < period; divisor += formula.steps.size()) {
    if (period % divisor != 0) continue;
    EXPECT_GT(log2_return(formula, nucleus, divisor), beside - 10) << divisor;
  }
}

TEST(Minibrots, OfFoldsHybridsAndRationalFormulasHaveTrueNucleiWithinTheView) {
  for (const ExactFormula& formula : exact_formulas()) {
    SCOPED_TRACE(formula.choice.text);
    const Scene whole = formula.whole_set();
    const std::vector<Minibrot> minibrots = minibrots_in(whole, 3);
    ASSERT_EQ(minibrots.size(), 3);
    for (const Minibrot& minibrot : minibrots) {
      expect_nucleus(formula, moved_to_minibrot(whole, minibrot, 1), minibrot.period);
      const PixelPlace place = place_in(view_in(whole), minibrot.nucleus);
      EXPECT_LE(std::max(std::abs(place.column - 159.5) / 160, std::abs(place.row - 89.5) / 90), 1 + 1e-9);
    }
  }
}

// Tells whether the orbit of a place in a picture stays near the minibrot for so many periods.
bool stays(const ExactFormula& formula, const Scene& scene, std::complex<double> place, std::uint64_t steps) {
  const BigComplex c = point_in(scene, place);
  BigComplex z = c;
  for (std::uint64_t n = 0; n < steps && length_of(z) < 4; ++n) z = formula.steps[n % formula.steps.size()](z, c);
  return length_of(z) < 4;
}

// A deep minibrot's picture is in units in which a period takes w to about w² + c, whatever its folds and its skew.
void expect_upright_unskewed_and_whole(const ExactFormula& formula, const Scene& framed, std::uint64_t period) {
  // The step before the orbit's return is linear in c, and its length is the same in all directions of the picture.
  const auto log2_miss = [&](std::complex<double> place, std::uint64_t periods) {
    return log2_length(complex_of(formula.after(point_in(framed, place), periods * period - 1)));
  };
  for (int turn = 0; turn < 12; ++turn) {
    const std::complex<double> direction = std::polar(1.0, turn * std::numbers::pi / 6);
    EXPECT_NEAR(log2_miss(direction * 0.5, 1), log2_miss(0.5, 1), 1e-3);
    EXPECT_FALSE(stays(formula, framed, direction * 0.99, 30 * period)) << turn;
  }
  // The picture is 2.2 sizes up from the middle, and the component of twice the period lies one size to the left.
  EXPECT_LT(log2_miss(-1 / 2.2, 2), log2_miss(-1 / 2.2, 1) - 10);
  int lean = 0;
  for (const double x : {-0.4, -0.2, 0.0, 0.2}) {
    for (const double y : {0.1, 0.25, 0.4})
      lean += int{stays(formula, framed, {x, y}, 30 * period)} - int{stays(formula, framed, {x, -y}, 30 * period)};
  }
  EXPECT_GT(lean, 0);
}

TEST(Minibrots, FromTheWholeShipOrAHybridPass1e30AndAreFramedTruly) {
  for (const ExactFormula& formula : {ship_formula, hybrid_formula}) {
    SCOPED_TRACE(formula.choice.text);
    Scene scene = formula.whole_set();
    scene = moved_to_minibrot(scene, minibrots_in(scene, 2)[1], 1);
    const MisiurewiczPoint point = list_misiurewicz_points(formula_of(scene), view_in(scene), 1, 54, 100'000)[0];
    scene = moved_to_point(scene, point, Decimal("1e16"));
    const Minibrot minibrot = minibrots_in(scene, 1)[0];
    scene = moved_to_minibrot(scene, minibrot, 1);
    ASSERT_GT(scene.framing.zoom->to_double(), 1e30);
    EXPECT_GT(scene.framing.stretch, 1.05);
    expect_nucleus(formula, scene, minibrot.period);
    expect_upright_unskewed_and_whole(formula, scene, minibrot.period);

    const Framing again = moved_to_minibrot(scene, minibrots_in(scene, 1)[0], 1).framing;
    EXPECT_EQ(again.center, scene.framing.center);
    EXPECT_EQ(again.rotate, scene.framing.rotate);
    EXPECT_EQ(again.mirror, scene.framing.mirror);
  }
}

// Where no fold acts, the ship's orbits are those of z² + c, so its bulk has the Mandelbrot set's size.
TEST(Minibrots, OnTheShipsAntennaAreSizedByTheSideOfTheirBulk) {
  Scene scene = ship_formula.whole_set();
  scene.framing.center = parse_complex("-1.75,0");
  scene.framing.zoom = Decimal("20");
  const Minibrot minibrot = minibrots_in(scene, 1)[0];
  EXPECT_EQ(nucleus_of(minibrot).text(), "-1.7548776662466927600495,0");
  EXPECT_EQ(size_of(minibrot).text(), "0.0190355");
  EXPECT_EQ(minibrot.stretch.factor, 1);
  EXPECT_EQ(minibrot.mirror, true);
}

TEST(Minibrots, OfZSquaredPlusCAreTheSameWhenTheGraphTakesTheSteps) {
  std::mt19937 random(11);
  const auto between = [&](double least, double most) { return std::uniform_real_distribution(least, most)(random); };
  for (int trial = 0; trial < 20; ++trial) {
    Scene scene = mandelbrot_formula.whole_set();
    scene.framing.zoom = Decimal(fmt::format("{}", std::pow(10, between(2, 14))));
    const double radius = 1 / scene.framing.zoom->to_double();
    scene.framing.center = parse_complex(fmt::format("{},{}", between(-radius, radius), 1 + between(-radius, radius)));
    const Minibrot plain = minibrots_in(scene, 1)[0];
    // Halving z turns this step into z² + c.
    scene.formula = {.text = "z^2/2 + 2*c", .start = "0"};
    const Minibrot scaled = minibrots_in(scene, 1)[0];
    EXPECT_EQ(scaled.period, plain.period);
    EXPECT_EQ(nucleus_of(scaled), nucleus_of(plain));
    EXPECT_EQ(size_of(scaled), size_of(plain));
    EXPECT_EQ(degrees_of(scaled), degrees_of(plain));
  }
}

TEST(Minibrots, AreListedWithoutCopiesInAnOrderThatDoesNotDependOnTheCount) {
  for (const ExactFormula& formula : {mandelbrot_formula, ship_formula}) {
    const std::vector<Minibrot> many = minibrots_in(formula.whole_set(), 12);
    ASSERT_EQ(many.size(), 12);
    std::set<std::string> sizes;
    for (const Minibrot& minibrot : many) sizes.insert(size_of(minibrot).text());
    EXPECT_EQ(sizes.size(), many.size());
    for (const std::size_t count : {1, 2, 7})
      EXPECT_EQ(nucleus_of(minibrots_in(formula.whole_set(), count).back()), nucleus_of(many[count - 1]));
  }
}

TEST(Minibrots, OfAFoldAreRefusedInAnEmptyViewAndTheirListCanBeCancelled) {
  Scene scene = ship_formula.whole_set();
  std::stop_source stop;
  int reports = 0;
  const Progress progress([&](const Status&) { ++reports == 500 && stop.request_stop(); }, stop.get_token());
  EXPECT_THROW(list_minibrots(formula_of(scene), view_in(scene), 50, 1000, progress), Stopped);
  scene.framing.zoom = Decimal("50");
  for (const char* center : {"1,1", "-0.2,-0.2"}) {
    scene.framing.center = parse_complex(center);
    EXPECT_THAT([&] { minibrots_in(scene, 1); }, testing::ThrowsMessage<InputError>(testing::HasSubstr("holds no")));
  }
}

}  // namespace
}  // namespace escapade
