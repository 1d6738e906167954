#include <gmock/gmock.h>

#include <complex>
#include <random>

#include "device/launch.hpp"
#include "formula/emit.hpp"
#include "formula/evaluate.hpp"
#include "formula/expressions.hpp"
#include "formula/parser.hpp"
#include "formula/remainder.hpp"
#include "support/test_device.hpp"

namespace escapade {
namespace {

constexpr mpfr_prec_t oracle_bits = 4000;
const BigComplex exact_zero{BigFloat(), BigFloat()};

// The value of a formula's step, which also serves to spell exact points.
BigComplex exact_value(const StepGraph& step, const BigComplex& z, const BigComplex& c,
                       mpfr_prec_t bits = oracle_bits) {
  const std::vector<BigFloat> values = evaluate(step.graph, std::array{z.re, z.im, c.re, c.im}, bits);
  return {values[step.next.re], values[step.next.im]};
}

BigComplex exact_point(const std::string& text, const BigComplex& c = exact_zero, mpfr_prec_t bits = oracle_bits) {
  return exact_value(graph_of(parse_step(text)), exact_zero, c, bits);
}

// (a + sign · b) · 2^shift.
BigComplex exact_sum(BigComplex a, const BigComplex& b, int sign = 1, long shift = 0) {
  for (const auto part : {&BigComplex::re, &BigComplex::im}) {
    mpfr_ptr value = (a.*part).get();
    mpfr_prec_round(value, std::max(oracle_bits, (a.*part).bits()), MPFR_RNDN);
    (sign > 0 ? mpfr_add : mpfr_sub)(value, value, (b.*part).get(), MPFR_RNDN);
    mpfr_mul_2si(value, value, shift, MPFR_RNDN);
  }
  return a;
}

BigComplex times_power_of_two(const BigComplex& a, long shift) { return exact_sum(a, exact_zero, 1, shift); }

// A long double reaches 1e-4900.
std::complex<long double> approximate(const BigComplex& a) {
  return {mpfr_get_ld(a.re.get(), MPFR_RNDN), mpfr_get_ld(a.im.get(), MPFR_RNDN)};
}

long double relative_gap(std::complex<long double> found, std::complex<long double> expected) {
  return std::abs(found - expected) / std::abs(expected);
}

struct Nudge {
  BigComplex z, c, d, dc, t, tc;
  long log2_size = 0;
};

// Every other nudge leaves c alone, since dc would hide an error in what becomes of d.
std::vector<Nudge> nudges_near(const std::vector<std::string>& anchors) {
  std::mt19937_64 random(5);
  const auto draw = [&](long shift) {
    BigComplex a;
    for (BigFloat* part : {&a.re, &a.im}) {
      mpfr_set_si_2exp(part->get(), static_cast<long>(random() >> 40U) - (1L << 23), shift - 23, MPFR_RNDN);
    }
    return a;
  };
  std::vector<Nudge> nudges;
  const auto add = [&](const std::string& anchor, long log2_distance, long log2_size) {
    for (int k = 0; k < 6; ++k) {
      const BigComplex c = draw(0);
      nudges.push_back({exact_sum(exact_point(anchor, c), draw(log2_distance)), c, draw(log2_size),
                        k % 2 == 0 ? exact_zero : draw(log2_size), draw(0), k % 2 == 0 ? exact_zero : draw(0),
                        log2_size});
    }
  };
  for (const long log2_size : {0, -3, -20, -100, -1330}) add("0", 0, log2_size);
  for (const std::string& anchor : anchors) {
    for (const long log2_size : {-20, -665}) add(anchor, log2_size, log2_size);
  }
  return nudges;
}

struct Moved {
  std::complex<long double> next, tangent;
};

Moved exactly_moved(const StepGraph& step, const Nudge& nudge) {
  const BigComplex z = exact_sum(nudge.z, nudge.d);
  const BigComplex c = exact_sum(nudge.c, nudge.dc);
  const BigComplex next = exact_value(step, z, c);
  const long shift = nudge.log2_size - 100;
  const BigComplex further = exact_value(step, exact_sum(z, times_power_of_two(nudge.t, shift)),
                                         exact_sum(c, times_power_of_two(nudge.tc, shift)));
  return {approximate(exact_sum(next, exact_value(step, nudge.z, nudge.c), -1)),
          approximate(exact_sum(further, next, -1, -shift))};
}

// The inputs of a step's deltas.
std::vector<BigFloat> inputs_for(const PerturbedStep& step, const Nudge& nudge) {
  std::vector<BigFloat> inputs;
  for (const BigComplex& a : {nudge.d, nudge.dc, exact_zero, nudge.t, nudge.tc, exact_zero, nudge.z})
    inputs.insert(inputs.end(), {a.re, a.im});
  const auto values =
      evaluate(step.step.graph, std::array{nudge.z.re, nudge.z.im, nudge.c.re, nudge.c.im}, oracle_bits);
  for (const NodeId column : step.columns) inputs.push_back(values[column]);
  return inputs;
}

void expect_accurate_at_53_bits(const FormulaChoice& choice, const std::vector<std::string>& anchors) {
  for (const PerturbedStep& step : perturbation_of(make_formula(choice)).steps) {
    for (const Nudge& nudge : nudges_near(anchors)) {
      SCOPED_TRACE(fmt::format("{} (power {}) at 2^{}", choice.text, choice.power.value_or(0), nudge.log2_size));
      const std::vector<BigFloat> values = evaluate(step.deltas, inputs_for(step, nudge), 53);
      const Moved expected = exactly_moved(step.step, nudge);
      EXPECT_LT(relative_gap(approximate({values[step.next.re], values[step.next.im]}), expected.next), 1e-13);
      EXPECT_LT(relative_gap(approximate({values[step.tangent.re], values[step.tangent.im]}), expected.tangent), 1e-13);
    }
  }
}

TEST(Perturbation, NamedFormulasStayAccurateNearZeroAndNearFolds) {
  for (const std::string_view name : names_that_add_c()) {
    for (unsigned power = 2; power <= 5; ++power) {
      const auto ray = [&](unsigned share) { return fmt::format("0.7*exp(i*pi/{})", share); };
      expect_accurate_at_53_bits({std::string(name), power}, {"0", "0.7", "-0.7*i", ray(power), ray(2 * power)});
    }
  }
}

struct KnownPoints {
  std::string formula;
  std::vector<std::string> points;
};

const std::vector<KnownPoints> known_points = {
    {"z^3 - z + c", {"sqrt(1/3)", "-sqrt(1/3)"}},
    {"(z - 1)^3 + c", {"1"}},
    {"z^3 - 3*z^2 + 3*z + c", {"1"}},
    {"c*z*(1 - z)", {"0.5"}},
    {"z^3 - c*z + c", {"sqrt(c/3)", "-sqrt(c/3)"}},
    {"(z + 1)*(z - 1) + c", {"0"}},
    {"(z^2 + c)^2 + c", {"0", "sqrt(-c)", "-sqrt(-c)"}},
    {"(z - 0.1)^3*(z + i)^2/pi + c", {"0.1", "-i", "(0.2 - 3*i)/5"}},
    {"conj(z)^2 + i*conj(z) + c", {"i/2"}},
    {"conj(z^2 + i*z) + conj(c)", {"-i/2"}},
    {"z^2 + abs(re(c))*z + c", {"-abs(re(c))/2"}},
    {"abs(re(z^3 - z)) + i*im(z^3 - z) + c", {"sqrt(1/3)", "-sqrt(1/3)"}},
    {"z^9 - 9*z + c", {"1", "-1", "i", "-i", "sqrt(i)", "-sqrt(i)", "sqrt(-i)", "-sqrt(-i)"}},
    {"2*z + c", {"0"}},
    {"z^2 + 1/c", {"0"}},
    {"z + 1/z + c", {"1", "-1"}},
    {"z - (z^3 - 1)/(3*z^2) + c", {"1", "exp(2*i*pi/3)", "exp(-2*i*pi/3)"}},
    {"((z^2 + c)/(2*z + 1))^2", {"sqrt(-c)", "-sqrt(-c)", "sqrt(c + 0.25) - 0.5", "-sqrt(c + 0.25) - 0.5"}},
};

TEST(Perturbation, RationalStepsStayAccurateNearTheirCriticalPoints) {
  for (const auto& [formula, points] : known_points) expect_accurate_at_53_bits({formula}, points);
}

TEST(Perturbation, EachPhaseOfAHybridStaysAccurate) {
  expect_accurate_at_53_bits({"ship; z^3 - z + c; z*abs(z)^2 + c"}, {"0", "sqrt(1/3)", "0.7*i"});
}

BigFloat larger_part(const BigComplex& a) {
  BigFloat size = mpfr_cmpabs(a.re.get(), a.im.get()) > 0 ? a.re : a.im;
  mpfr_abs(size.get(), size.get(), MPFR_RNDN);
  return size;
}

TEST(Perturbation, BoundsWhatAStepAddsToItsLinearPart) {
  const std::vector<Nudge> nudges = nudges_near({"0", "0.7", "-0.7*i", "0.7 + 0.7*i", "sqrt(1/3)"});
  for (const char* formula : {"mandelbrot", "ship", "celtic", "z^5 + c", "z^3 - c*z + c", "c*z*(1 - z)",
                              "abs(re(z^3 - z)) + i*im(z^3 - z) + c", "z^2 + abs(re(z + 2*c))"}) {
    const PerturbedStep step = perturbation_of(make_formula({formula})).steps.front();
    Graph graph = step.deltas;
    const ComplexNode bound = remainder_bound(graph, step.next, graph.input(PerturbedStep::first_tangent_input),
                                              graph.input(PerturbedStep::first_tangent_input + 1));
    for (const Nudge& nudge : nudges) {
      SCOPED_TRACE(fmt::format("{} at 2^{}", formula, nudge.log2_size));
      const auto moved_by = [&](long shift) {
        const BigComplex next = exact_value(step.step, exact_sum(nudge.z, times_power_of_two(nudge.d, shift)),
                                            exact_sum(nudge.c, times_power_of_two(nudge.dc, shift)));
        return exact_sum(next, exact_value(step.step, nudge.z, nudge.c), -1, -shift);
      };
      const auto remainder = approximate(exact_sum(moved_by(0), moved_by(-100), -1));
      Nudge radii = nudge;
      radii.t = {larger_part(nudge.d), larger_part(nudge.dc)};
      const std::vector<BigFloat> values = evaluate(graph, inputs_for(step, radii), oracle_bits);
      const auto most = approximate({values[bound.re], values[bound.im]});
      EXPECT_LE(std::abs(remainder.real()), most.real() * (1 + 1e-15L));
      EXPECT_LE(std::abs(remainder.imag()), most.imag() * (1 + 1e-15L));
      // Far from folds the bound is of second order, or no block would be quiet.
      if (nudge.log2_size == -100) {
        EXPECT_LT(std::abs(most), 0x1p-190L);
      }
    }
  }
}

void expect_critical_points(const KnownPoints& known, const std::string& c_text, mpfr_prec_t bits) {
  const BigComplex c = exact_point(c_text, exact_zero, bits);
  const auto count = static_cast<unsigned>(known.points.size());
  const std::vector<BigComplex> found = critical_points(make_formula({known.formula}), 0, c, bits, count);
  ASSERT_EQ(found.size(), count);
  for (const std::string& text : known.points) {
    const BigComplex expected = exact_point(text, c, 2 * bits);
    const auto matches = [&](const BigComplex& point) {
      return std::abs(approximate(exact_sum(expected, point, -1, bits - 2))) <= std::abs(approximate(expected));
    };
    EXPECT_TRUE(std::ranges::any_of(found, matches)) << known.formula << " lacks " << text << " at " << bits << " bits";
  }
}

TEST(CriticalPoints, MatchTheExactOnes) {
  for (const KnownPoints& known : known_points) {
    const Perturbation perturbation = perturbation_of(make_formula({known.formula}));
    EXPECT_EQ(perturbation.critical_points, known.points.size()) << known.formula;
    EXPECT_EQ(perturbation.critical_at_zero, known.points == std::vector<std::string>{"0"}) << known.formula;
    for (const mpfr_prec_t bits : {64, 3000}) expect_critical_points(known, "0.3 - 0.8*i", bits);
  }
  expect_critical_points(known_points[0], "0.3", 100'000);
  expect_critical_points({"(z^2 - 2)^40 + c", {"0", "sqrt(2)", "-sqrt(2)"}}, "0.3", 200);
}

TEST(CriticalPoints, AreToldApartWhenTheyAlmostMeet) {
  expect_critical_points({"z^3 - c*z + c", {"sqrt(c/3)", "-sqrt(c/3)"}}, "1e-500*i", 2000);
  expect_critical_points({"((z - 1)^2 - c)^2*3", {"1", "1 + sqrt(c)", "1 - sqrt(c)"}}, "1e-500", 2000);
  expect_critical_points({"z^4/4 - z^3/3 - c*z^2/2 + c*z", {"1", "sqrt(c)", "-sqrt(c)"}}, "1e-200", 2000);
}

TEST(CriticalPoints, RepeatTheLastToFill) {
  const auto points_at_zero = [](const std::string& text, std::size_t phase) {
    std::vector<std::complex<long double>> points;
    for (const BigComplex& point : critical_points(make_formula({text}), phase, exact_zero, 100, 3)) {
      points.push_back(approximate(point));
    }
    return points;
  };
  EXPECT_THAT(points_at_zero("ship; 2*z^3 - 3*z^2 + c", 1), testing::ElementsAre(0.0L, 1.0L, 1.0L));
  EXPECT_THAT(points_at_zero("ship; 2*z^3 - 3*z^2 + c", 0), testing::ElementsAre(0.0L, 0.0L, 0.0L));
  EXPECT_THAT(points_at_zero("z^3 - c*z + c", 0), testing::ElementsAre(0.0L, 0.0L, 0.0L));
  EXPECT_THAT(points_at_zero("c*z*(1 - z)", 0), testing::ElementsAre(0.0L, 0.0L, 0.0L));
}

TEST(Perturbation, KeepsColumnsAndOperationsFew) {
  const auto of = [](const std::string& text) { return perturbation_of(make_formula({text})); };
  EXPECT_EQ(emit_perturbed_step(of("mandelbrot"), Precision::Double).operations, 6);
  for (const char* name : {"mandelbrot", "tricorn", "ship"}) EXPECT_EQ(of(name).columns(), 2) << name;
  EXPECT_EQ(of("celtic").columns(), 3);
  EXPECT_EQ(of("2*z + c").degree, 2);
  EXPECT_EQ(of("ship; c^7*z^5 + c").degree, 5);
}

TEST(Perturbation, NamesItsObstacle) {
  const auto obstacle = [](const std::string& text) { return obstacle_to_perturbation(make_formula({text})); };
  EXPECT_EQ(obstacle("abs(z)^2*exp(1) + z/3 + c"), "");
  EXPECT_EQ(obstacle("ship; abs(z)^2 + exp(z)*sqrt(2)"), "it uses exp");
  EXPECT_EQ(obstacle("abs(z) + c"), "it uses abs of a complex value");
  EXPECT_EQ(obstacle("z^2 + 1/conj(z) + c/z"), "");
  EXPECT_THAT(obstacle("z/(1 + z*conj(z)) + c"), testing::HasSubstr("divides with a fold"));
  EXPECT_EQ(obstacle("newton(z^9 - 1)"), "it has more than 8 critical points");
  EXPECT_THAT(obstacle("z^2.5 + c"), testing::HasSubstr("exponent"));
  EXPECT_EQ(obstacle("z^10 - z + c"), "it has more than 8 critical points");
  EXPECT_THAT(obstacle("z^40 + z^39 + c"), testing::HasSubstr("degree above 32"));
  EXPECT_THROW(perturbation_of(make_formula({"sin(z) + c"})), InputError);
}

struct DeviceWide {
  double mantissa = 0;
  std::int32_t exponent = -(1 << 28);
  std::int32_t unused = 0;

  DeviceWide() = default;
  explicit DeviceWide(const BigFloat& number) {
    long place = 0;
    mantissa = 2 * mpfr_get_d_2exp(&place, number.get(), MPFR_RNDN);
    if (mantissa != 0) exponent = static_cast<std::int32_t>(place - 1);
  }
  [[nodiscard]] long double value() const { return std::ldexp(static_cast<long double>(mantissa), exponent); }
};

constexpr std::string_view record_kernel = R"(
typedef struct { floatexp in[12], column[16], out[9]; long phase; } Record;
kernel void run(global Record* records) {
  Record r = records[get_global_id(0)];
  real in[12], column[16];
  for (int k = 0; k < 12; ++k) in[k] = real_in(r.in[k], 0);
  for (int k = 0; k < 16; ++k) column[k] = real_in(r.column[k], 0);
#define TAKE(suffix, column, v) \
  perturb_tangent##suffix(r.phase, column, v[0], v[1], v[2], v[3], v[4], v[5], &v[6], &v[7], v[8], v[9], v[10], v[11]); \
  perturb_step##suffix(r.phase, column, &v[0], &v[1], v[2], v[3], v[4], v[5], &v[11]);
  TAKE(, column, in)
  TAKE(_floatexp, r.column, r.in)
  for (int k = 0; k < 4; ++k) r.out[k] = r.in[k + 2 * (k & 2)], r.out[4 + k] = floatexp_of(in[k + 2 * (k & 2)]);
  r.out[8] = within_folds(r.phase, r.column, floatexp_of(0.25f), floatexp_of(0.0625f));
  records[get_global_id(0)] = r;
})";

struct DeviceRecord {
  std::array<DeviceWide, PerturbedStep::x_input> in;
  std::array<DeviceWide, 16> column;
  std::array<DeviceWide, 9> out;  // The step and the tangent as wides, then as reals, and the reach.
  std::int64_t phase = 0;

  [[nodiscard]] std::complex<long double> pair(std::size_t k) const { return {out[k].value(), out[k + 1].value()}; }
};

// For each nudge, each phase.
std::vector<DeviceRecord> run_on_device(const Perturbation& perturbation, const std::vector<Nudge>& nudges) {
  std::vector<DeviceRecord> records;
  for (const Nudge& nudge : nudges) {
    for (std::size_t phase = 0; phase < perturbation.steps.size(); ++phase) {
      DeviceRecord& record = records.emplace_back(DeviceRecord{.phase = static_cast<std::int64_t>(phase)});
      const std::vector<BigFloat> inputs = inputs_for(perturbation.steps[phase], nudge);
      for (std::size_t k = 0; k < inputs.size(); ++k) {
        const std::size_t skipped = k < PerturbedStep::first_own_input ? 0 : perturbation.first_own_column() - 2;
        (k < record.in.size() ? record.in[k] : record.column.at(k - record.in.size() + skipped)) =
            DeviceWide(inputs[k]);
      }
    }
  }
  ProgramSource source;
  source.define("DOUBLE_PRECISION", 1).define("LANES", 1).define("DOUBLE_BY_EXPONENT", 0);
  source.include("common/real.cl").include("common/lanes.cl").include("iterate/perturb/floatexp.cl");
  source.append("step", emit_perturbed_step(perturbation, Precision::Double).text).append("records", record_kernel);
  Device& device = test_device();
  const std::size_t bytes = records.size() * sizeof(DeviceRecord);
  const cl::Buffer buffer = device.allocate(bytes);
  cl::Kernel kernel(device.program(source), "run");
  device.queue().enqueueWriteBuffer(buffer, CL_TRUE, 0, bytes, records.data());
  launch(device.queue(), kernel, {records.size(), 1}, buffer);
  device.queue().enqueueReadBuffer(buffer, CL_TRUE, 0, bytes, records.data());
  return records;
}

// What the first three phases below leave of a reach of 1/4, for a c_radius of 1/16. The others have no fold.
long double reach_by_hand(std::size_t phase, const Nudge& nudge) {
  const auto size_of = [&](const std::string& text) {
    return approximate(exact_value(graph_of(parse_step(text)), nudge.z, nudge.c)).real();
  };
  const long double x = size_of("abs(re(z))");
  const long double y = size_of("abs(im(z))");
  const std::array reaches = {std::min(x, y) / 2, size_of("abs(re(z^2))") / (4 * (x + y)),
                              size_of("abs(re(z + 2*c))") / 2 - 0.125L, 1.0L};
  return std::min(0.25L, reaches[std::min<std::size_t>(phase, 3)]);
}

TEST(PerturbedCode, AgreesWithExactDifferencesOnTheDevice) {
  const Perturbation perturbation = perturbation_of(
      make_formula({"ship; celtic; z^2 + abs(re(z + 2*c)); mandelbrot; z^3 - z + c; c*z*(1 - z); -1e-400*z^2"}));
  const std::vector<Nudge> nudges = nudges_near({"0", "0.7*i", "0.7 + 0.7*i", "sqrt(1/3)", "0.5"});
  const std::vector<DeviceRecord> records = run_on_device(perturbation, nudges);
  for (std::size_t k = 0; k < records.size(); ++k) {
    const DeviceRecord& record = records[k];
    const Nudge& nudge = nudges[k / perturbation.steps.size()];
    SCOPED_TRACE(fmt::format("phase {} at 2^{}", record.phase, nudge.log2_size));
    const Moved expected = exactly_moved(perturbation.steps[record.phase].step, nudge);
    EXPECT_LT(relative_gap(record.pair(0), expected.next), 1e-13);
    EXPECT_LT(relative_gap(record.pair(2), expected.tangent), 1e-13);
    EXPECT_LT(relative_gap(record.out[8].value(), reach_by_hand(record.phase, nudge)), 1e-12);
    if (std::abs(expected.next) < 1e-280L) continue;
    EXPECT_LT(relative_gap(record.pair(4), expected.next), 1e-13);
    EXPECT_LT(relative_gap(record.pair(6), expected.tangent), 1e-13);
  }
}

}  // namespace
}  // namespace escapade
