#include "reference/cache.hpp"

#include <gmock/gmock.h>

#include <random>

#include "base/error.hpp"
#include "reference/steppers/digits.hpp"
#include "reference/steppers/stepper.hpp"

namespace escapade {
namespace {

using ::testing::AllOf;
using ::testing::ElementsAre;
using ::testing::HasSubstr;
using ::testing::ThrowsMessage;

// The oracle: plain MPFR, with far more bits than the reference has.
struct Exact {
  BigFloat value;

  Exact(const BigFloat& from, mpfr_prec_t bits) : value(bits) { mpfr_set(value.get(), from.get(), MPFR_RNDN); }
  template <class Operation>
  Exact with(Operation operation, const Exact& other) const {
    Exact result = *this;
    operation(result.value.get(), value.get(), other.value.get(), MPFR_RNDN);
    return result;
  }
  Exact operator+(const Exact& other) const { return with(mpfr_add, other); }
  Exact operator-(const Exact& other) const { return with(mpfr_sub, other); }
  Exact operator*(const Exact& other) const { return with(mpfr_mul, other); }
  [[nodiscard]] double log2_size() const { return log2_length(floatexp_of(value), {}); }
};

struct Point {
  Exact x, y;

  Point(Exact re, Exact im) : x(std::move(re)), y(std::move(im)) {}
  Point(const BigComplex& z, mpfr_prec_t bits) : x(z.re, bits), y(z.im, bits) {}
  Point operator+(const Point& other) const { return {x + other.x, y + other.y}; }
  Point operator-(const Point& other) const { return {x - other.x, y - other.y}; }
  Point operator*(const Point& other) const { return {x * other.x - y * other.y, x * other.y + y * other.x}; }
};

using Step = std::function<Point(const Point& z, const Point& c, std::size_t phase)>;

Point square_plus_c(const Point& z, const Point& c, std::size_t /*phase*/) { return z * z + c; }

BigComplex zero_point() { return {BigFloat(), BigFloat()}; }

ExactComplex at(const std::string& re, const std::string& im) { return {Decimal(re), Decimal(im)}; }

ReferenceRequest request_of(const ExactComplex& center, const std::string& zoom, std::uint64_t limit,
                            const FormulaChoice& choice = {}) {
  const Formula formula = make_formula(choice);
  return {formula, perturbation_of(formula), view_of({.center = center, .zoom = Decimal(zoom)}), 2, limit};
}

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
  return expect_orbit(request, reference, reference.start, request.view.center, step);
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

BigFloat random_number(std::mt19937_64& random, mpfr_prec_t bits) {
  BigFloat value(bits);
  for (mpfr_prec_t done = 0; done < bits; done += 32) {
    mpfr_add_si(value.get(), value.get(), static_cast<std::int32_t>(random()), MPFR_RNDN);
    mpfr_div_2ui(value.get(), value.get(), 32, MPFR_RNDN);
  }
  mpfr_mul_2ui(value.get(), value.get(), 2, MPFR_RNDN);
  return value;
}

void expect_accurate_step(Stepper& stepper, const Dynamics& dynamics, const BigComplex& from) {
  FloatExp entry[2];
  MatrixExp derivative;
  stepper.move_to(from, 0);
  stepper.write_entry(entry);
  stepper.step(derivative);
  const Point z(from, 3 * dynamics.bits);
  const Point error = z * z + Point(dynamics.c, 3 * dynamics.bits) - Point(stepper.position(), 3 * dynamics.bits);
  EXPECT_LT(std::max(error.x.log2_size(), error.y.log2_size()), -dynamics.bits) << dynamics.bits << " bits";
}

TEST(QuadraticStep, MatchesMpfrAtAnyPrecision) {
  std::mt19937_64 random(5);
  for (mpfr_prec_t bits = 64; bits < 40000; bits += 1 + bits / 16) {
    const Dynamics dynamics{{random_number(random, bits), random_number(random, bits)}, true, bits};
    const std::unique_ptr<Stepper> stepper = quadratic_stepper(dynamics, 6);
    expect_accurate_step(*stepper, dynamics, {random_number(random, bits), random_number(random, bits)});
  }
}

TEST(QuadraticStep, StaysExactWhenEveryDigitIsAtItsLargest) {
  for (mpfr_prec_t bits = 64; bits < 15000; bits += 1 + bits / 40) {
    const DigitFormat format = format_for(bits);
    Digits largest(format);
    std::fill_n(largest.data(), format.count, power_of_two(format.digit_bits - 1) - 1);
    largest.data()[0] = largest_to_square / 2;
    const Dynamics dynamics{{largest.exact(), largest.exact()}, true, bits};
    expect_accurate_step(*quadratic_stepper(dynamics, largest_to_square), dynamics, dynamics.c);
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

TEST(Reference, IsTheSameOnAnyNumberOfThreads) {
  ReferenceRequest request = request_of(at("-1.99", "1e-900"), "1e5000", 2000);
  request.threads = 1;
  const Reference alone = compute_reference(request);
  EXPECT_GT(alone.entries(), 2000U);
  for (request.threads = 2; request.threads <= 3; ++request.threads) {
    EXPECT_TRUE(std::ranges::equal(compute_reference(request).values, alone.values)) << request.threads;
  }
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
  request.mantissa_bits = 24;
  const Reference brief = compute_reference(request);
  for (std::size_t i = 0; i < full.values.size(); ++i) {
    EXPECT_EQ(brief.values[i], floatexp_of(static_cast<float>(to_double(full.values[i]))));
  }
}

TEST(ReferenceTask, StopsAtItsMemoryBudget) {
  ReferenceRequest request = request_of(at("-0.75", "1e-7"), "1e30", 10'000'000'000);
  request.memory_budget = 640'000;
  ReferenceTask task(request);
  EXPECT_THAT([&] { task.wait({}); }, ThrowsMessage<RunError>(AllOf(HasSubstr("20000 steps"), HasSubstr("640000 bytes"),
                                                                    HasSubstr("--max-iter"))));
}

TEST(ReferenceTask, ReportsProgressAndIsCancelledByItsDestructor) {
  // This would take hours.
  ReferenceTask task(request_of(at("-0.75", "1e-9"), "1e6000", 10'000'000'000));
  const auto interrupt = [](const Status& status) {
    if (status.share > 0) throw InputError("interrupted");
  };
  EXPECT_THROW(task.wait(Progress(interrupt)), InputError);
}

TEST(ReferenceTask, GivesWhatTheCallingThreadComputes) {
  const ReferenceRequest request = request_of(at("-0.75", "1e-4"), "1e100", 100'000);
  ReferenceTask task(request);
  EXPECT_TRUE(std::ranges::equal(task.wait({}).values, compute_reference(request).values));
  EXPECT_GT(task.take_time().count(), 0);
}

TEST(ReferenceCache, GivesTheSameTaskOnlyForTheSameKey) {
  ReferenceRequest request = request_of(at("0", "1"), "1e20", 100);
  ReferenceCache cache;
  const auto without_key = cache.get(request);
  EXPECT_NE(cache.get(request), without_key);
  request.cache_key = "one";
  const auto first = cache.get(request);
  EXPECT_EQ(cache.get(request), first);
  request.cache_key = "other";
  EXPECT_NE(cache.get(request), first);
}

}  // namespace
}  // namespace escapade
