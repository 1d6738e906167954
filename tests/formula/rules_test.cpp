// Tests parameters, starts and Newton's method, as far as that goes without a device.
#include <gmock/gmock.h>

#include "formula/emit.hpp"
#include "formula/expressions.hpp"
#include "formula/traits.hpp"

namespace escapade {
namespace {

using testing::HasSubstr;

Formula with_a(const std::string& text, const std::string& a, const std::optional<std::string>& start = {}) {
  return make_formula({.text = text, .parameters = {{"a", parse_complex(a)}}, .start = start});
}

Complex value_of(const Tree& tree, Complex z, Complex c) {
  const StepGraph step = graph_of(tree);
  return value_at(step.graph, step.next, {z, c});
}

TEST(Parameters, NeverChangeTheCode) {
  for (const char* text : {"z^2 + a*c", "z^a + c", "a*z^3 + z^2/(a + 2) + c; z^2 + exp(a)", "z^3 - a*z + c"}) {
    const Formula first = with_a(text, "0.11,0.05", "a - c");
    const bool is_perturbed = obstacle_to_perturbation(first).empty();
    for (const char* value : {"0,0", "1,0", "2,0", "0,-1", "1e-400,3"}) {
      const Formula other = with_a(text, value, "a - c");
      EXPECT_EQ(emit_step(other, Precision::Double).text, emit_step(first, Precision::Double).text) << text << value;
      if (!is_perturbed) continue;
      EXPECT_EQ(emit_perturbed_step(perturbation_of(other), Precision::Double).text,
                emit_perturbed_step(perturbation_of(first), Precision::Double).text);
      EXPECT_EQ(perturbation_of(other).columns(), perturbation_of(first).columns());
    }
  }
}

TEST(Parameters, AreWorkedOutOnTheHost) {
  const StepCode code = emit_step(with_a("z^2 + exp(a)*c; z^2 + exp(a)*c", "1,0"), Precision::Double);
  EXPECT_THAT(code.arguments.values(), testing::UnorderedElementsAre(std::numbers::e, 0));
  EXPECT_EQ(code.operations, emit_step(make_formula({"z^2 + c"}), Precision::Double).operations);
}

TEST(Parameters, GiveZeroToAPositivePowerAsZero) {
  const Tree step = with_a("z^a + c", "3,0").steps[0];
  EXPECT_EQ(value_of(step, 0, 0.5L), 0.5L);
  EXPECT_LT(error_of(value_of(step, {1, 1}, 0), {-2, 2}), 1e-17);
}

TEST(Parameters, HaveAnAnnulusInWhichNoSampleComesBack) {
  Expressions source(1);
  for (const char* text : {"z^2 + a*c", "c*z*(a - z)", "z^3/a + c^2", "z^2 + c + a*zprev/4"}) {
    const Formula formula = with_a(text, "1.5,1", "0");
    const StepGraph step = graph_of(formula.steps[0]);
    const Annulus annulus = where_escape_is_final(formula, 3);
    ASSERT_LE(annulus.least, annulus.most) << text;
    for (int sample = 0; sample < 400; ++sample) {
      const auto anywhere = [&](long double radius) { return std::polar(radius, std::arg(source.point())); };
      const Complex c = anywhere(sample % 2 == 0 ? annulus.least : std::min(annulus.most, 1e6));
      ASSERT_GE(std::abs(value_at(step.graph, step.next, {anywhere(3), c, anywhere(3)})), 3 - 1e-9) << text << c;
    }
  }
  // For z² + k, escape from 2 is final just while |k| <= 2.
  EXPECT_NEAR(where_escape_is_final(with_a("z^2 + a*c", "0,4"), 2).most, 0.5, 0.005);
}

TEST(Newton, TakesTheStepOfADifferenceQuotient) {
  int steps = 0;
  for (unsigned seed = 0; seed < 600; ++seed) {
    Expressions source(seed);
    const auto [text, value] = source.step(1 + seed % 3);
    const Tree function = make_formula({text}).steps[0];
    if (std::ranges::any_of(std::array{Term::Conj, Term::Re, Term::Im, Term::Abs},
                            [&](Term term) { return function.mentions(term); }))
      continue;
    const Complex slope = difference_at(text, source.z(), source.c(), 1, 0);
    if (std::abs(slope) < 0.01L) continue;
    ++steps;
    EXPECT_LT(error_of(value_at("newton(" + text + ")", source.z(), source.c()), source.z() - value / slope), 1e-6)
        << text;
  }
  EXPECT_GT(steps, 150);
  const Complex z{0.3L, 0.4L};
  EXPECT_LT(error_of(value_at("newton(tan(z) - tanh(z))", z, 0),
                     z - (std::tan(z) - std::tanh(z)) / (std::tan(z) * std::tan(z) + std::tanh(z) * std::tanh(z))),
            1e-16);
}

TEST(NamedFormulas, WithRulesAreTheTextbookSteps) {
  const Complex z{-0.75L, 1.25L};
  const Complex c{0.375L, -0.5L};
  const Complex k = (c - 1.0L) * (c - 2.0L);
  const Complex newton = z - (z * z * z - 1.0L) / (3.0L * z * z);
  const std::vector<Expression> cases{
      {"newton", newton},
      {"nova", newton + c},
      {"magnet", std::pow((z * z + c - 1.0L) / (2.0L * z + c - 2.0L), 2)},
      {"magnet2",
       std::pow((z * z * z + 3.0L * (c - 1.0L) * z + k) / (3.0L * z * z + 3.0L * (c - 2.0L) * z + k + 1.0L), 2)},
      {"lambda", c * z * (1.0L - z)}};
  for (const auto& [name, value] : cases) EXPECT_LT(error_of(value_at(name, z, c), value), 1e-17) << name;
}

TEST(CriticalStart, IsTheSimplestCriticalPointThatMoves) {
  const Complex c{0.375L, -0.5L};
  const std::vector<Expression> cases{{"mandelbrot", 0},
                                      {"ship", 0},
                                      {"lambda", 0.5L},
                                      {"nova", 1},
                                      {"magnet", 1.0L - c},
                                      {"z^2 + c*z", -c / 2.0L},
                                      {"z^3 - z + c", std::sqrt(1 / 3.0L)},
                                      {"(z - 2)^5 + c", 2},
                                      {"z^3 + c*z", std::sqrt(-c / 3.0L)},
                                      {"z^2 + c/z^2", std::pow(c, 0.25L)},
                                      {"c*z^2*(1 - z)", 2 / 3.0L},
                                      {"c*sin(z)", std::numbers::pi_v<long double> / 2},
                                      {"c*z*exp(z)", -1}};
  for (const auto& [text, point] : cases)
    EXPECT_LT(std::abs(value_of(make_formula({.text = text, .start = "critical"}).start.value(), 0, c) - point), 1e-17)
        << text;
  EXPECT_LT(error_of(value_of(with_a("z^2 + a*z + c", "1,4", "critical").start.value(), 0, c), {-0.5L, -2}), 1e-17);
}

TEST(CriticalStart, HasTheBitsThatAreAskedFor) {
  const StepGraph start = graph_of(make_formula({.text = "z^3 - z + c", .start = "critical"}, 3000).start.value());
  const BigFloat point = evaluate(start.graph, {}, 4000)[start.next.re];
  EXPECT_LT(mpfr_get_exp((point * point * 3 - big_of(1)).get()), -2990);
}

TEST(CriticalStart, GivesUpOnAnglesPastTheRangeOfADouble) {
  for (const auto& [text, at_greatest] : {std::pair("sin(z)", std::sin(0x1p1023)), {"cos(z)", std::cos(0x1p1023)}}) {
    EXPECT_DOUBLE_EQ(static_cast<double>(value_at(text, 0x1p1023L, 0).real()), at_greatest) << text;
    ASSERT_TRUE(std::isnan(value_at(text, -0x1p1024L, 0).real())) << text;
  }
  // The search meets angles with millions of digits here.
  EXPECT_THROW((void)make_formula({.text = "sin(exp(exp(z + 18))) + conj(z)*c + z", .start = "critical"}), InputError);
}

TEST(Starts, ThatCannotServeAreRefusedWithTheCause) {
  const auto refusal_of = [](const FormulaChoice& choice) -> std::string {
    try {
      return make_formula(choice).text + " is accepted";
    } catch (const InputError& error) {
      return error.what();
    }
  };
  EXPECT_THAT(refusal_of({.start = "z/2"}),
              testing::AllOf(testing::StartsWith("--start: "), HasSubstr("cannot use z")));
  EXPECT_THAT(refusal_of({.start = "zprev"}), HasSubstr("cannot use z or zprev"));
  EXPECT_THAT(refusal_of({.start = "0; 1"}), HasSubstr("one expression"));
  EXPECT_THAT(refusal_of({.start = "1 +"}), testing::EndsWith("\n1 +\n   ^"));
  EXPECT_THAT(refusal_of({.text = "exp(z) + c", .start = "critical"}), HasSubstr("no critical point"));
  EXPECT_THAT(refusal_of({.text = "newton", .start = "1"}), HasSubstr("all pixels would be alike"));
  EXPECT_THAT(refusal_of({.parameters = {{"a", {}}}}), testing::StartsWith("--param: the formula does not use a"));
  EXPECT_THAT(refusal_of({"magnet", 3}), HasSubstr("magnet has no power"));
}

TEST(Starts, AreSmoothOnlyAwayFromTheirCuts) {
  const Tree start = make_formula({.start = "sqrt(c)"}).start.value();
  EXPECT_TRUE(start_holds_within(start, big_of(parse_complex("-1,0.1"), 64), -40));
  EXPECT_FALSE(start_holds_within(start, big_of(parse_complex("-1,0.1"), 64), -5));
  EXPECT_FALSE(start_holds_within(start, big_of(parse_complex("-1,0"), 64), -40));
}

}  // namespace
}  // namespace escapade
