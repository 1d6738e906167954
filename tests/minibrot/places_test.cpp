#include <gmock/gmock.h>

#include <numbers>
#include <random>

#include "minibrot/exact_orbits.hpp"

namespace escapade {
namespace {

Scene scene_at(const ExactFormula& formula, const std::string& center, const std::string& zoom) {
  Scene scene = formula.whole_set();
  scene.framing.center = parse_complex(center);
  scene.framing.zoom = Decimal(zoom);
  return scene;
}

std::vector<MisiurewiczPoint> points_in(const Scene& scene, std::size_t count, double log2_magnification = 0) {
  return list_misiurewicz_points(formula_of(scene), view_in(scene), count, log2_magnification, 100'000);
}

TEST(MisiurewiczPoints, ThatAreKnownExactlyAreFoundFromAnyDepth) {
  for (const char* zoom : {"1e4", "1e60"}) {
    const Scene scene = scene_at(mandelbrot_formula, "0,1", zoom);
    const MisiurewiczPoint point = points_in(scene, 1)[0];
    // The orbit is 0, i, −1 + i, −i, −1 + i.
    EXPECT_EQ(point.preperiod, 2);
    EXPECT_EQ(point.period, 2);
    EXPECT_EQ(moved_to_point(scene, point, Decimal("1")).framing.center->text(), "0,1");
  }
}

TEST(MisiurewiczPoints, HaveTheLeastPreperiodAndPeriodThatMpfrFinds) {
  for (const ExactFormula& formula : {mandelbrot_formula, ship_formula, hybrid_formula}) {
    const Scene whole = formula.whole_set();
    const std::vector<MisiurewiczPoint> points = points_in(whole, 5, 100 * std::log2(10));
    ASSERT_EQ(points.size(), 5);
    for (const MisiurewiczPoint& point : points) {
      SCOPED_TRACE(fmt::format("{}: {}, {}", formula.choice.text, point.preperiod, point.period));
      const Scene moved = moved_to_point(whole, point, Decimal("1e100"));
      // The pixel's orbit starts at z_1.
      const auto log2_lag = [&](std::uint64_t from, std::uint64_t steps) {
        return log2_gap(formula.after(point_in(moved, 0), from - 1),
                        formula.after(point_in(moved, 0), from - 1 + steps));
      };
      ASSERT_GT(point.preperiod, 1);
      EXPECT_LT(log2_lag(point.preperiod, point.period), -340);
      EXPECT_GT(log2_lag(point.preperiod - 1, point.period), -20);
      for (std::uint64_t shorter = formula.steps.size(); shorter < point.period; shorter += formula.steps.size())
        EXPECT_GT(log2_lag(point.preperiod, shorter), -20);
    }
  }
}

// The orbit of such a point would count as converged, and its picture would be plain.
TEST(MisiurewiczPoints, ThatLandOnAFixedPointAreLeftOutUnderATolerance) {
  Scene scene = mandelbrot_formula.whole_set();
  EXPECT_EQ(points_in(scene, 1)[0].period, 1);
  scene.iteration.converge = 1e-6;
  for (const MisiurewiczPoint& point : points_in(scene, 3)) EXPECT_GT(point.period, 1);
}

TEST(MisiurewiczPoints, HaveMoreDigitsThanTheCriticalStartOfTheirView) {
  const ExactFormula cubic{{.text = "z^3 - z + c", .start = "critical"},
                           {[](const BigComplex& z, const BigComplex& c) { return exact_cube(z, c) - z; }},
                           [](const BigComplex& c) {
                             return BigComplex{applied(mpfr_rec_sqrt, exact_number(3, c).re), BigFloat(c.re.bits())};
                           }};
  const MisiurewiczPoint point = points_in(cubic.whole_set(), 1, 1000)[0];
  EXPECT_LT(log2_gap(cubic.after(point.c, point.preperiod), cubic.after(point.c, point.preperiod + point.period)),
            -1000);
}

// Gives the greatest difference of the smooth counts of points on a circle in the picture and their turned copies.
double asymmetry(const ExactFormula& formula, const Scene& scene, std::uint64_t order) {
  const auto count_at = [&](double angle) {
    const BigComplex c = point_in(scene, std::polar(1.0, angle));
    BigComplex z = c;
    std::uint64_t steps = 0;
    for (; length_of(z) < 1e6 && steps < *scene.iteration.max_iter; ++steps) z = formula.steps[0](z, c);
    EXPECT_LT(steps, *scene.iteration.max_iter);
    return static_cast<double>(steps) - std::log(std::log(length_of(z))) / std::log(formula.choice.power.value_or(2));
  };
  double most = 0;
  for (int k = 0; k < 6; ++k) {
    const double angle = 2 * std::numbers::pi * (k + 0.3) / (6.0 * static_cast<double>(order));
    most =
        std::max(most, std::abs(count_at(angle) - count_at(angle + 2 * std::numbers::pi / static_cast<double>(order))));
  }
  return most;
}

TEST(DoublingStages, HaveTheirOrderOfSymmetryAndNoHigher) {
  const ExactFormula cubic{{"mandelbrot", 3}, {exact_cube}};
  for (const auto& [formula, center] : {std::pair(mandelbrot_formula, "0,1"), {cubic, "0.340625,1.27123"}}) {
    const Scene near = scene_at(formula, center, "100");
    const Scene spiral = moved_to_point(near, points_in(near, 1, 270)[0], Decimal("1e80"));
    const Minibrot minibrot = minibrots_in(spiral, 1)[0];
    // Seen from within the linear radius, half of the way to the minibrot is already past the first stage.
    for (const Scene& from : {spiral, moved_to_minibrot(spiral, minibrot, 0.2)}) {
      const std::vector<DoublingStage> stages = doubling_stages(from, minibrot);
      ASSERT_GE(stages.size(), 3);
      std::uint64_t order = 1;
      for (const DoublingStage& stage : std::span(stages).first(3)) {
        SCOPED_TRACE(stage.order);
        EXPECT_EQ(stage.order, order *= minibrot.power);
        EXPECT_LT(asymmetry(formula, stage.scene, order), 0.05);
        EXPECT_GT(asymmetry(formula, stage.scene, order * minibrot.power), 0.5);
      }
    }
    EXPECT_EQ(doubling_stages(moved_to_minibrot(spiral, minibrot, 0.7), minibrot)[0].order,
              minibrot.power * minibrot.power);
  }
}

// Here the view is far wider than the linear radius, and the minibrot is not much smaller than that.
TEST(DoublingStages, OfAShallowMinibrotAreSymmetricOutToTheSidesOfThePicture) {
  Scene from = scene_at(mandelbrot_formula, "-0.7453,0.1127", "615");
  from = moved_to_minibrot(from, minibrots_in(from, 3)[2], 1);
  int checked = 0;
  for (const Minibrot& minibrot : minibrots_in(from, 6)) {
    for (const auto& [order, scene] : doubling_stages(from, minibrot)) {
      const auto landing = [&, order = order, &scene = scene](double angle) {
        const BigComplex c = point_in(scene, std::polar(16 / 9.0, angle));
        return mandelbrot_formula.after(c, std::countr_zero(order) * minibrot.period) - c;
      };
      const BigComplex turned = landing(2 * std::numbers::pi / static_cast<double>(order));
      EXPECT_LT(log2_gap(landing(0), turned), log2_length(complex_of(turned))) << minibrot.period << ", " << order;
      ++checked;
    }
  }
  EXPECT_GE(checked, 4);
}

// Gives the ratio of the axes of the ellipse onto which a small circle of the picture falls, once the view's image is
// no longer small.
double skew_in(const ExactFormula& formula, const Scene& scene) {
  std::array points{point_in(scene, 0), point_in(scene, 0x1p-40), point_in(scene, {0, 0x1p-40})};
  std::array orbits = points;
  for (std::uint64_t n = 0; log2_gap(orbits[1], orbits[0]) < -44; ++n) {
    for (std::size_t k = 0; k < orbits.size(); ++k)
      orbits[k] = formula.steps[n % formula.steps.size()](orbits[k], points[k]);
  }
  const std::complex<double> right = rounded_point(orbits[1] - orbits[0]);
  const std::complex<double> up = rounded_point(orbits[2] - orbits[0]);
  const Mat2 image{right.real(), up.real(), right.imag(), up.imag()};
  return image.greatest_singular_value() / image.least_singular_value();
}

TEST(Unskewed, MakesTheImageOfACircleRoundWhateverTheStretchWas) {
  std::mt19937 random(5);
  double most_skew = 1;
  for (const ExactFormula& formula : {ship_formula, hybrid_formula}) {
    for (const MisiurewiczPoint& point : points_in(formula.whole_set(), 6, 120)) {
      // A fold runs along the real axis.
      if (std::abs(point.c.im.to_double()) < 1e-9) continue;
      Scene scene = moved_to_point(formula.whole_set(), point, Decimal("1e35"));
      scene.framing.stretch = 1;
      most_skew = std::max(most_skew, skew_in(formula, scene));
      scene.framing.stretch = 1 + random() % 50;
      scene.framing.stretch_angle = random() % 180;
      scene.framing.rotate = random() % 360;
      scene.framing.mirror = random() % 2 == 0;
      EXPECT_NEAR(skew_in(formula, unskewed(scene)), 1, 1e-3);
    }
  }
  EXPECT_GT(most_skew, 2);
}

// The first step is a conformal map of 4x + iy/4, and cannot be perturbed.
TEST(Unskewed, UndoesALinearChangeOfCoordinatesInAJuliaSet) {
  Scene scene = scene_at({{"exp(4*re(z) + i*im(z)/4) + c"}}, "0.5,0.3", "1e6");
  scene.formula.julia = ExactComplex();
  const Framing framing = unskewed(scene).framing;
  EXPECT_EQ(framing.stretch, 4);
  EXPECT_EQ(std::abs(framing.stretch_angle), 90);
}

}  // namespace
}  // namespace escapade
