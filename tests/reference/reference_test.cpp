#include <gmock/gmock.h>

#include <random>
#include <set>

#include "reference/exact.hpp"
#include "reference/orbit_stepper.hpp"

namespace escapade {
namespace {

using ::testing::ElementsAre;

BigComplex zero_point() { return {BigFloat(), BigFloat()}; }

const FloatExp* entry_of(const Reference& reference, std::size_t entry) {
  return reference.values.data() + entry * reference.columns;
}

// Whether a value is right to its last bit, or else to within 2^log2_slack.
bool agrees(FloatExp value, const Exact& truth, double log2_slack) {
  BigFloat widened;
  mpfr_set_d(widened.get(), value.mantissa, MPFR_RNDN);
  mpfr_mul_2si(widened.get(), widened.get(), value.exponent, MPFR_RNDN);
  const bool normal = value == FloatExp{} || (std::abs(value.mantissa) >= 1 && std::abs(value.mantissa) < 2);
  return normal && (truth - Exact(widened, 64)).log2_size() <= std::max(truth.log2_size() - 52, log2_slack);
}

// Checks the orbit from `first` to its end against the oracle, and gives the last Z.
Point expect_orbit(const ReferenceRequest& request, const Reference& reference, std::uint32_t first,
                   const BigComplex& from, const Step& step) {
  const mpfr_prec_t bits = 2 * reference.bits + 256;
  const std::optional<ExactComplex>& julia = request.formula.julia;
  const Point c(julia ? BigComplex{{julia->re, bits}, {julia->im, bits}} : request.view.center, bits);
  const auto end = std::ranges::lower_bound(reference.ends, first, {}, &OrbitEnd::entry);
  Point z(from, bits);
  std::size_t phase = reference.phases.empty() ? 0 : reference.phases[first];
  for (std::uint32_t entry = first;; ++entry) {
    const FloatExp* values = entry_of(reference, entry);
    const double slack = std::max(z.x.log2_size(), z.y.log2_size()) - 53;
    if (!agrees(values[0], z.x, slack) || !agrees(values[1], z.y, slack) ||
        (!reference.phases.empty() && reference.phases[entry] != phase)) {
      ADD_FAILURE() << "entry " << entry << " differs";
      return z;
    }
    if (entry == end->entry) return z;
    z = step(z, c, phase);
    phase = (phase + 1) % request.formula.steps.size();
  }
}

Point expect_main_orbit(const ReferenceRequest& request, const Reference& reference, const Step& step = square_plus_c) {
  return expect_orbit(request, reference, FIRST_ENTRY, request.view.center, step);
}

void expect_gap(const OrbitEnd& end, const Point& gap) {
  const double slack = std::max(gap.x.log2_size(), gap.y.log2_size()) - 50;
  EXPECT_TRUE(agrees(end.gap_x, gap.x, slack));
  EXPECT_TRUE(agrees(end.gap_y, gap.y, slack));
}

void expect_sound_layout(const Reference& reference) {
  for (const std::uint32_t origin : reference.origins) EXPECT_EQ(origin % 8, 7U);
  EXPECT_EQ(reference.ends.back().entry + 1, reference.entries());
  EXPECT_TRUE(std::ranges::is_sorted(reference.ends, {}, &OrbitEnd::entry));
  for (const OrbitEnd& end : reference.ends) {
    EXPECT_EQ(std::ranges::count(reference.ends, end.next, &OrbitEnd::entry), 0);
    if (reference.phases.empty()) continue;
    EXPECT_EQ(reference.phases.at(end.entry), reference.phases.at(end.next));
  }
}

TEST(Reference, FollowsMpfrAtAnyDepth) {
  std::mt19937_64 random(7);
  for (const char* zoom : {"1e30", "1e100", "1e320", "1e1100", "1e4000", "1e5100"}) {
    const ReferenceRequest request = request_of(at(fmt::format("-1.9{}", random()), "1e-20"), zoom, 300);
    const Reference reference = compute_reference(request);
    EXPECT_GT(reference.entries(), 50U);
    expect_main_orbit(request, reference);
  }
}

// These orbits are repelled all the way, or pass a critical point now and then, so their precision falls and rises.
TEST(Reference, FollowsMpfrWhileItsPrecisionFalls) {
  const Step ship = [](Point z, const Point& c, std::size_t) {
    for (Exact* part : {&z.x, &z.y}) mpfr_abs(part->value.get(), part->value.get(), MPFR_RNDN);
    return z * z + c;
  };
  for (const char* zoom : {"1e250", "1e900", "1e2000"}) {
    for (const ExactComplex& center : {at("0", "1"), at("-1.9", "0"), at("-1.7548776662466927600495", "1e-240")}) {
      const ReferenceRequest request = request_of(center, zoom, 6000);
      expect_main_orbit(request, compute_reference(request));
    }
    const ReferenceRequest request = request_of(at("0", "-1"), zoom, 6000, {.text = "burning-ship"});
    expect_main_orbit(request, compute_reference(request), ship);
  }
}

TEST(OrbitStepper, DropsBitsAsTheDerivativeGrowsAndTakesThemBackAtOnce) {
  const ReferenceRequest request = request_of(at("0", "1"), "1e600", 100);
  const Dynamics dynamics = dynamics_of(request, reference_bits(request));
  OrbitStepper stepper(request, dynamics, {});
  stepper.move_to(request.view.center, 0);
  MatrixExp derivative = identity_matrix;
  for (int step = 0; step < 1100; ++step) stepper.step(derivative);
  EXPECT_LT(stepper.position().re.bits(), dynamics.bits / 2);
  derivative = identity_matrix;
  stepper.step(derivative);
  EXPECT_GE(stepper.position().re.bits(), dynamics.bits);
}

TEST(Reference, HasTheSamePrecisionForPicturesOfAnyUsualSize) {
  ReferenceRequest request = request_of(at("0", "1"), "1e300", 100);
  std::set<mpfr_prec_t> precisions;
  for (const Size size : {Size{64, 36}, Size{1920, 1080}, Size{3840, 2160}}) {
    request.view = request.view.resampled(size);
    precisions.insert(reference_bits(request));
  }
  EXPECT_EQ(precisions.size(), 1U);
}

TEST(Reference, KeepsALongOrbitAsAHeadAndAFewWaypoints) {
  ReferenceRequest request = request_of(at("-0.75", "1e-5"), "1e30", 1'000'000);
  const Reference whole = compute_reference(request);
  request.head_values = 2048;
  const Reference brief = compute_reference(request);
  EXPECT_EQ(brief.steps, whole.steps);
  EXPECT_EQ(brief.entries(), FIRST_ENTRY + 1025U);
  EXPECT_LT(brief.tail.bytes(), brief.steps / 4);
  ASSERT_EQ(brief.ends.size(), 2U);
  EXPECT_EQ(brief.ends[0].next, TAIL_START);
  EXPECT_EQ(brief.ends[1].entry, TAIL_START + brief.steps - 1024);
  EXPECT_EQ(brief.ends[1].gap_x, whole.ends[0].gap_x);
  for (std::size_t stretch = 0; stretch < brief.tail.first_waypoints.size(); ++stretch) {
    ASSERT_EQ(brief.tail.waypoints[2 * brief.tail.first_waypoints[stretch]],
              *entry_of(whole, FIRST_ENTRY + 1024 + stretch * STRETCH_STEPS));
  }
}

TEST(Reference, GoesPastAnAutomaticLimitOnlyOnceItHasMagnifiedTheView) {
  ReferenceRequest request = request_of(at("0", "1"), "1e3000", 100);
  request.limit_is_automatic = true;
  EXPECT_EQ(compute_reference(request).limit, 1600U);
  request.view.center = big_of(at("0.25", "0"), 64);
  EXPECT_EQ(compute_reference(request).limit, 100U);
}

TEST(Reference, OfTheMandelbrotSetIsOneOrbitFromZero) {
  const Reference reference = compute_reference(request_of(at("-0.1", "0.2"), "1e30", 100));
  EXPECT_THAT(reference.origins, ElementsAre(7));
  EXPECT_EQ(reference.ends.size(), 1U);
  EXPECT_TRUE(reference.phases.empty());
  for (std::size_t i = 0; i < 16; ++i) EXPECT_EQ(reference.values[i], FloatExp{});
}

TEST(Reference, EndsOneStepPastTheLimit) {
  const ReferenceRequest request = request_of(at("-0.1", "0.2"), "1e30", 100);
  const Reference reference = compute_reference(request);
  EXPECT_EQ(reference.ends[0].entry, 8U + 101);
  EXPECT_EQ(reference.ends[0].next, 7U);
  expect_gap(reference.ends[0], expect_main_orbit(request, reference));
}

TEST(Reference, EndsWellPastTheBailout) {
  const Reference reference = compute_reference(request_of(at("1", "0"), "1e30", 10'000'000'000));
  // 1, 2, 5, 26.
  EXPECT_EQ(reference.entries(), 12U);
  EXPECT_EQ(to_double(reference.ends[0].gap_x), 26);
  EXPECT_EQ(reference.ends[0].gap_y, FloatExp{});
}

TEST(Reference, EndsBeforeItOutgrowsAFloatButTakesOneStep) {
  ReferenceRequest request = request_of(at("1", "0"), "1e30", 100);
  request.bailout = 1e15;
  EXPECT_EQ(to_double(compute_reference(request).ends[0].gap_x), 210066388901);
  EXPECT_EQ(compute_reference(request_of(at("1e12", "0"), "1e30", 100)).ends[0].entry, 9U);
}

// Newton's method for a real c whose orbit from 0 returns after `period` steps, moved by 2^log2_offset.
void move_near_nucleus(BigComplex& center, int period, long log2_offset) {
  const Exact one(BigFloat(Decimal("1"), 64), center.re.bits());
  Exact c(center.re, center.re.bits());
  for (int round = 0; round < 30; ++round) {
    Exact z = c;
    Exact slope = one;
    for (int step = 1; step < period; ++step) {
      slope = (z + z) * slope + one;
      z = z * z + c;
    }
    c = c - z.with(mpfr_div, slope);
  }
  Exact offset = one;
  mpfr_mul_2si(offset.value.get(), offset.value.get(), log2_offset, MPFR_RNDN);
  center.re = (c + offset).value;
}

TEST(Reference, EndsAtANucleusOnlyWhenTheViewHoldsIt) {
  ReferenceRequest request = request_of(at("-1.7548776662", "0"), "1e400", 100);
  const auto log2_radius = static_cast<long>(request.view.log2_radius());
  move_near_nucleus(request.view.center, 3, log2_radius - 2);
  const Reference reference = compute_reference(request);
  // The first return after 32 steps is the 11th, 33 entries from the origin.
  EXPECT_EQ(reference.ends[0].entry, 7U + 33);
  EXPECT_LT(reference.ends[0].gap_x.exponent, -1300);
  expect_gap(reference.ends[0], expect_main_orbit(request, reference));

  move_near_nucleus(request.view.center, 3, log2_radius + 2);
  EXPECT_EQ(compute_reference(request).ends[0].entry, 8U + 101);
}

TEST(Reference, LoopsBackWhereItIsPeriodic) {
  // A fixed point that attracts so weakly that the gap is not yet 0.
  const ReferenceRequest request = request_of(at("-0.7499", "0.00001"), "1e12", 10'000'000'000);
  const Reference reference = compute_reference(request);
  const OrbitEnd& end = reference.ends.at(0);
  ASSERT_TRUE(std::has_single_bit(end.next - 8));
  EXPECT_GE(2 * (end.entry - 8), 3 * (end.next - 8));
  const Point c(request.view.center, 256);
  Point saved = c;
  for (std::uint32_t entry = 8; entry < end.next; ++entry) saved = saved * saved + c;
  const Point gap = expect_main_orbit(request, reference) - saved;
  EXPECT_LT(std::max(gap.x.log2_size(), gap.y.log2_size()), request.view.log2_radius());
  EXPECT_NE(end.gap_x, FloatExp{});
  EXPECT_TRUE(agrees(end.gap_x, gap.x, request.view.log2_spacing() - 48));
  EXPECT_TRUE(agrees(end.gap_y, gap.y, request.view.log2_spacing() - 48));
}

// The orbit looks like a cycle in doubles long before it has reached it.
TEST(Reference, FindsAReturnAmongManyStatesThatLookAlike) {
  const ReferenceRequest request = request_of(at("-0.749", "0"), "1e200", 100'000'000);
  const Reference attracted = compute_reference(request);
  EXPECT_LT(attracted.steps, 1'000'000U);
  EXPECT_LT(attracted.ends.at(0).gap_x.exponent, request.view.log2_radius());
}

TEST(Reference, OfAJuliaSetHasASecondOrbitFromZero) {
  const ReferenceRequest request = request_of(at("0.1", "0.3"), "1e40", 50, {.julia = at("-0.8", "0.156")});
  const Reference reference = compute_reference(request);
  expect_sound_layout(reference);
  ASSERT_EQ(reference.ends.size(), 2U);
  EXPECT_GT(reference.origins[0], reference.ends[0].entry);
  expect_gap(reference.ends[0], expect_main_orbit(request, reference));
  expect_gap(reference.ends[1], expect_orbit(request, reference, reference.origins[0], zero_point(), square_plus_c));
  EXPECT_EQ(reference.ends[1].entry, reference.origins[0] + 51);
}

TEST(Reference, OfAHybridHasAnOrbitForEachPhase) {
  const ReferenceRequest request =
      request_of(at("-0.3", "0.1"), "1e40", 60, {.text = "z^3 + c; (abs(re(z)) + i*abs(im(z)))^2 + c"});
  const Step step = [](Point z, const Point& c, std::size_t phase) {
    if (phase == 0) return z * z * z + c;
    for (Exact* part : {&z.x, &z.y}) mpfr_abs(part->value.get(), part->value.get(), MPFR_RNDN);
    return z * z + c;
  };
  const Reference reference = compute_reference(request);
  expect_sound_layout(reference);
  ASSERT_EQ(reference.ends.size(), 2U);
  ASSERT_EQ(reference.phases.size(), reference.entries());
  EXPECT_EQ(reference.origins[1], 7U);
  for (const std::size_t phase : {0, 1}) {
    EXPECT_EQ(reference.phases[reference.origins[phase]], phase);
    expect_orbit(request, reference, reference.origins[phase], zero_point(), step);
  }
}

TEST(Reference, OfACubicHasAnOrbitForEachCriticalPoint) {
  const ReferenceRequest request = request_of(at("0.1", "0.05"), "1e40", 60, {.text = "z^3 - z + c"});
  const Step step = [](const Point& z, const Point& c, std::size_t) { return z * z * z - z + c; };
  const Reference reference = compute_reference(request);
  expect_sound_layout(reference);
  ASSERT_EQ(reference.ends.size(), 3U);
  const Point last = expect_main_orbit(request, reference, step);
  for (const std::size_t k : {0, 1}) {
    const FloatExp* origin = entry_of(reference, reference.origins[k]);
    BigComplex point{BigFloat(Decimal("3"), 512), BigFloat()};
    mpfr_rec_sqrt(point.re.get(), point.re.get(), MPFR_RNDN);
    mpfr_setsign(point.re.get(), point.re.get(), origin[0].mantissa < 0, MPFR_RNDN);
    expect_orbit(request, reference, reference.origins[k], point, step);
    EXPECT_EQ(origin[2 + 2 * k], FloatExp{});
    const bool nearest = (last.x.value.to_double() < 0) == (origin[0].mantissa < 0);
    EXPECT_EQ(reference.ends[0].next == reference.origins[k], nearest);
    if (nearest) expect_gap(reference.ends[0], last - Point(point, 512));
  }
}

TEST(Reference, EndsAtTheSameNucleusHoweverTheFormulaIsWritten) {
  for (const char* text : {"conj(z)^2 + c", "(abs(re(z)) + i*abs(im(z)))^2 + c", "z^2 + c; z^2 + c"}) {
    ReferenceRequest request = request_of(at("-1.7548776662", "0"), "1e400", 100, {.text = text});
    const auto log2_radius = static_cast<long>(request.view.log2_radius());
    move_near_nucleus(request.view.center, 3, log2_radius - 2);
    EXPECT_EQ(compute_reference(request).ends[0].entry, 7U + 33) << text;
    move_near_nucleus(request.view.center, 3, log2_radius + 8);
    EXPECT_EQ(compute_reference(request).ends[0].entry, 8U + 101) << text;
  }
}

TEST(Reference, IsRoundedToShortMantissasOnRequest) {
  ReferenceRequest request = request_of(at("-0.99999999999", "0.1"), "1e30", 50);
  const Reference full = compute_reference(request);
  request.precision = Precision::Single;
  const Reference brief = compute_reference(request);
  for (std::size_t i = 0; i < full.values.size(); ++i) {
    EXPECT_EQ(brief.values[i], floatexp_of(static_cast<float>(to_double(full.values[i]))));
  }
}

}  // namespace
}  // namespace escapade
