#include <gmock/gmock.h>

#include "base/text.hpp"
#include "formula/emit.hpp"
#include "formula/expressions.hpp"
#include "formula/parser.hpp"
#include "formula/traits.hpp"

namespace escapade {
namespace {

using testing::HasSubstr;
using testing::Not;

constexpr Complex some_z{-0.75, 1.25};
constexpr Complex some_c{0.375, -0.5};
constexpr Complex unit_i{0, 1};

std::string refusal_of(const FormulaChoice& choice) {
  try {
    make_formula(choice);
  } catch (const InputError& error) {
    return error.what();
  }
  return "accepted";
}

std::string repeated(std::string_view text, std::size_t times) {
  std::string all;
  while (times-- > 0) all += text;
  return all;
}

StepCode code_of(const std::string& text, Precision precision = Precision::Double) {
  return emit_step(make_formula({text}), precision);
}

TEST(Parser, ReadsExpressionsAsPeopleWriteThem) {
  const Complex z = some_z;
  const Complex c = some_c;
  const std::vector<Expression> cases = {
      {"-z^2", -(z * z)},
      {"z^-2", 1.0L / (z * z)},
      {"z^2^3", std::pow(z, 8)},
      {"z - c - 1", z - c - 1.0L},
      {"z/c/2", z / c / 2.0L},
      {"z + c*z**2", z + c * z * z},
      {"2z^2 - 0.5(z+1) + 3i", 2.0L * z * z - 0.5L * (z + 1.0L) + 3.0L * unit_i},
      {"z/2i", z / (2.0L * unit_i)},
      {"2exp(z) + 1e-1 + .5E1", 2.0L * std::exp(z) + 5.1L},
      {" Z = z\u00b2 \u2212 C\u00d7z\u00b3;\r\n", z * z - c * z * z * z},
      {"z^(0.1*30) * - + c", -z * z * z * c},
      {"z^(1/2) + z^0", std::sqrt(z) + 1.0L},
      {"z + sqrt(-4) + log(-1)", z + unit_i * (2 + std::numbers::pi_v<long double>)},
      {"sqrt(re(z))", unit_i * std::sqrt(0.75L)},
      {"tan(z) + tanh(pixel) + arg(z)", std::tan(z) + std::tanh(c) + std::arg(z)},
      {"w = z^2; v_2 = w + c; z = v_2*w", (z * z + c) * z * z},
  };
  for (const auto& [text, value] : cases) EXPECT_LT(error_of(value_at(text, z, c), value), 1e-17) << text;
}

TEST(Parser, PutsACaretUnderAMistake) {
  const std::vector<std::array<std::string, 3>> cases = {
      {"z^2 + ", "     ^", "value is missing"},
      {"z\u00b2 + (c", "     ^", "never closed"},
      {"z^2 + c)", "       ^", "closes nothing"},
      {"z(z+1)", " ^", "write *"},
      {"sin z", "    ^", "write sin(z)"},
      {"z + sqr(z)", "    ^", "did you mean sqrt?"},
      {"mandlebrot", "^", "did you mean mandelbrot?"},
      {"ships", "^", "did you mean ship?"},
      {"tricorn + 1", "^", "write it alone"},
      {"z + 0,5", "     ^", "decimal point"},
      {"z + 1.2.3", "    ^", "not a number"},
      {"z + 1/2z", "       ^", "two ways"},
      {"z + 1/0", "     ^", "no finite value"},
      {"z/(3-1-2)", " ^", "no finite value"},
      {"z + sin(1e999)", "        ^", "no finite value"},
      {"z^257", "  ^", "-256 to 256"},
      {"(z^64)^64", "      ^", "at most 1024"},
      {"z^2; c + 1", "     ^", "does not use z"},
      {"z;;z", "  ^", "value is missing"},
      {"z # c", "  ^", "no meaning"},
      {"z + zprv", "    ^", "did you mean zprev?"},
      {"z + a", "    ^", "--param a=0.5,0.1"},
      {"z + speed", "    ^", "--param speed=0.5,0.1"},
      {"z + gamma(z)", "    ^", "help formulas"},
      {"z2 + c", "^", "^ before an exponent"},
      {"w = z^2; z + c", "^", "no step uses w"},
      {"z + c; w = z^2", "       ^", "no step uses w"},
      {"w = z; w + c; w*z", "              ^", "w is not known"},
      {"c = z^2; c", "^", "has a meaning already"},
      {"newton(c) + z", "^", "needs a function of z"},
      {"newton(z + conj(z))", "           ^", "no complex derivative"},
  };
  for (const auto& [text, caret, cause] : cases) {
    const std::string message = refusal_of({text});
    EXPECT_THAT(message, HasSubstr(cause));
    EXPECT_THAT(message, testing::EndsWith(fmt::format("\n{}\n{}", trim(text), caret)));
  }
}

TEST(Parser, ShowsAWindowOfALongFormula) {
  const std::string message = refusal_of({repeated("z\u2212", 100) + "z\n+ $ " + repeated("+z", 100)});
  const auto lines = split(message, '\n');
  ASSERT_EQ(lines.size(), 3);
  EXPECT_EQ(lines[1], "..." + repeated("z\u2212", 16) + "z + $ " + repeated("+z", 17) + "...");
  EXPECT_THAT(message, testing::EndsWith("\n" + std::string(3 + 36, ' ') + "^"));
}

TEST(Parser, TakesFormulasUpToItsLimits) {
  const auto nested = [](unsigned depth) { return repeated("(", depth) + "z" + repeated(")", depth); };
  EXPECT_EQ(refusal_of({nested(deepest_nesting)}), "accepted");
  EXPECT_THAT(refusal_of({nested(deepest_nesting + 1)}), HasSubstr("at most 64 levels"));
  EXPECT_EQ(make_formula({repeated("z^2+c;", most_phases)}).steps.size(), most_phases);
  EXPECT_THAT(refusal_of({repeated("z^2+c;", most_phases + 1)}), HasSubstr("at most 32 steps"));
  EXPECT_EQ(code_of("z" + repeated("+c", 1990)).operations, 2 * 1990);
  EXPECT_THAT(refusal_of({"z" + repeated("+c", 2000)}), HasSubstr("at most 4000 characters"));
  EXPECT_THAT(refusal_of({"z" + repeated("*c", 1000)}), HasSubstr("within 4000 real operations"));
  EXPECT_THAT(refusal_of({" "}), HasSubstr("empty"));
  std::string doubling = "a0 = z;";
  for (int k = 1; k < 100; ++k) doubling += fmt::format("a{0} = a{1} + a{1};", k, k - 1);
  EXPECT_THAT(refusal_of({doubling + "a99"}), HasSubstr("too large when it is written out"));
  EXPECT_THAT(refusal_of({repeated("newton(", 30) + "z^2 - 1" + repeated(")", 30)}), HasSubstr("too large"));
}

TEST(NamedFormulas, AreTheTextbookSteps) {
  const auto folded = [](Complex w) { return Complex(std::abs(w.real()), std::abs(w.imag())); };
  for (const int power : {2, 3, 5}) {
    const Complex raised = std::pow(some_z, power);
    const std::vector<Expression> cases = {
        {"Mandelbrot", raised},
        {"burning-ship", std::pow(folded(some_z), power)},
        {"Burning Ship", std::pow(folded(some_z), power)},
        {"burning_ship", std::pow(folded(some_z), power)},
        {"tricorn", std::conj(raised)},
        {"mandelbar", std::conj(raised)},
        {"celtic", {std::abs(raised.real()), raised.imag()}},
        {"buffalo", folded(raised)},
    };
    for (const auto& [name, value] : cases) {
      const StepGraph step = graph_of(make_formula({name, power}).steps.at(0));
      EXPECT_LT(error_of(value_at(step.graph, step.next, {some_z, some_c}), value + some_c), 1e-17) << name;
    }
  }
}

TEST(NamedFormulas, AloneTakeAPower) {
  EXPECT_THAT(refusal_of({"z^2 + c", 3}), HasSubstr("only with a named formula"));
  EXPECT_THAT(refusal_of({"tricorn", 1}), HasSubstr("2 to 256"));
  EXPECT_EQ(emit_step(make_formula({"mandelbrot; tricorn", 3}), Precision::Double).text,
            code_of("z^3+c; conj(z)^3+c").text);
}

TEST(NamedFormulas, FitTheirHomeViews) {
  for (const std::string_view name : names_that_add_c()) {
    const Formula formula = make_formula({std::string(name)});
    const StepGraph step = graph_of(formula.steps[0]);
    const Home home = home_of(formula);
    const Complex center(home.center.re.to_double(), home.center.im.to_double());
    const long double half_height = 2 / home.zoom.to_double();
    const auto stays = [&](Complex c) {
      Complex z = c;
      for (int count = 0; count < 8 && std::abs(z) <= 2; ++count) z = value_at(step.graph, step.next, {z, c});
      return std::abs(z) <= 2;
    };
    int on_edge = 0;
    int halfway = 0;
    for (int k = -400; k <= 400; ++k) {
      for (const long double side : {-half_height, half_height}) {
        on_edge += stays(center + Complex(k / 200.0L, side));
        halfway += k % 8 == 0 && stays(center + Complex(k / 200.0L, side / 2));
      }
    }
    EXPECT_EQ(on_edge, 0) << name;
    EXPECT_GT(halfway, 0) << name;
  }
  EXPECT_EQ(home_of(make_formula({"c + z*z"})).center.text(), "-0.65,0");
  EXPECT_EQ(home_of(make_formula({"mandelbrot", 3})).center.text(), "0,0");
  EXPECT_EQ(home_of(make_formula({"mandelbrot", 2, parse_complex("0,1")})).center.text(), "0,0");
}

TEST(Graph, AgreesWithTheStandardLibraryOnRandomExpressions) {
  for (unsigned seed = 0; seed < 2000; ++seed) {
    Expressions source(seed);
    const auto [text, value] = source.step(1 + seed % 5);
    ASSERT_LT(error_of(value_at(text, source.z(), source.c()), value), 1e-14) << text;
  }
}

TEST(Graph, TangentsAgreeWithFiniteDifferences) {
  for (unsigned seed = 0; seed < 500; ++seed) {
    Expressions source(seed);
    const std::string text = source.step(1 + seed % 4).text;
    const Complex dz = source.point();
    const Complex dc = source.point();
    StepGraph step = graph_of(make_formula({text}).steps[0]);
    Graph& graph = step.graph;
    const auto moved =
        tangents(graph, step.outputs(), std::array{graph.input(4), graph.input(5), graph.input(6), graph.input(7)});
    const Complex tangent = value_at(graph, {moved[0], moved[1]}, {source.z(), source.c(), dz, dc});
    ASSERT_LT(error_of(tangent, difference_at(text, source.z(), source.c(), dz, dc)), 1e-8) << text;
  }
}

TEST(Graph, KeepsConstantsExact) {
  const StepGraph step = graph_of(make_formula({"z + 0.1"}).steps[0]);
  BigFloat value = evaluate(step.graph, big_parts({0, 0}), 2000)[step.next.re];
  mpfr_mul_ui(value.get(), value.get(), 10, MPFR_RNDN);
  mpfr_sub_ui(value.get(), value.get(), 1, MPFR_RNDN);
  mpfr_mul_2ui(value.get(), value.get(), 1990, MPFR_RNDN);
  EXPECT_LT(std::abs(value.to_double()), 1);
}

TEST(Emitter, GivesEverySpellingOfAStepTheSameText) {
  for (const char* text : {"z^2+c", "z*z+c", "c+z^2", "z = (-z)**2.0 + 1*c - 0"}) {
    EXPECT_EQ(code_of(text).text, code_of("mandelbrot").text) << text;
  }
}

TEST(Emitter, WastesNoOperations) {
  EXPECT_EQ(code_of("mandelbrot").operations, 4);
  EXPECT_EQ(code_of("tricorn").operations, 4);
  EXPECT_EQ(code_of("burning-ship").operations, 6);
  EXPECT_EQ(code_of("celtic").operations, 6);
  EXPECT_EQ(code_of("mandelbrot; burning-ship").operations, 5);
  EXPECT_EQ(code_of("z^2 + sin(2 + i)/pi").operations, 4);
  EXPECT_LE(code_of("z^256 + c").operations, 8 * 4);
}

TEST(Emitter, RoundsConstantsOnceForThePrecision) {
  EXPECT_THAT(code_of("z + 1/3").text, HasSubstr("(0x1.5555555555555p-2)"));
  // Rounding this to a double first would land on a tie between two floats, and then go down to 1.
  EXPECT_THAT(code_of("z + 1 + i*(1 + 2^-24 + 2^-70)", Precision::Single).text, HasSubstr("(0x1.000002p+0f)"));
  EXPECT_THAT(code_of("log(z)/3 + sqrt(z)", Precision::Single).text, Not(testing::ContainsRegex("p[-+][0-9]+\\)")));
  EXPECT_THROW(code_of("z*1e39", Precision::Single), InputError);
}

TEST(Traits, ClassifySteps) {
  const std::vector<std::pair<std::string, std::array<bool, 3>>> cases = {
      {"c + z*z", {true, true, true}},         {"mandelbrot; mandelbrot", {false, true, true}},
      {"z^2 - c", {false, true, true}},        {"z^3/(1+2i) + abs(3+i)*c", {false, true, true}},
      {"buffalo", {false, false, true}},       {"mandelbrot; tricorn", {false, false, true}},
      {"z*abs(z) + c", {false, false, false}}, {"z^2 + c/z", {false, true, false}},
      {"z^2.5 + c", {false, true, false}},
  };
  for (const auto& [text, expected] : cases) {
    const FormulaTraits traits = traits_of(make_formula({text}));
    EXPECT_EQ((std::array{traits.is_quadratic, traits.conformal, traits.polynomial}), expected) << text;
  }
}

TEST(Traits, GiveTheGrowthOnlyWhenEveryDirectionSharesItsDegree) {
  const std::vector<std::pair<const char*, Growth>> cases{{"celtic", {2, 0}},
                                                          {"4z^3 - z + sin(c)", {3, 2}},
                                                          {"(z^5 + c)/(2z + 1)", {4, -1}},
                                                          {"z^2.5 + c", {2.5, 0}},
                                                          {"re(z)^2 - im(z)^2 - 2i*re(z)*abs(im(z)) + c", {2, 0}},
                                                          {"c*z*(1 - z)", {2, 0, true}},
                                                          {"z^2 + conj(z)^2/2 + c", {2, 0, true}},
                                                          {"exp(z)", {}},
                                                          {"c*sin(z)", {}},
                                                          {"re(z)^2 + c", {}},
                                                          {"z^2 + conj(z)^2", {}}};
  for (const auto& [text, growth] : cases) EXPECT_TRUE(traits_of(make_formula({text})).growth.at(0) == growth) << text;
}

TEST(Traits, TellWhetherEachStepAddsThePoint) {
  for (const char* text : {"mandelbrot", "burning-ship; z^3 - z + c", "exp(z) + c"})
    EXPECT_TRUE(traits_of(make_formula({text})).adds_point) << text;
  for (const char* text : {"z^2; z^2 + c", "z^2 + c^2", "c*z*(1 - z)", "z^2 + re(c)"})
    EXPECT_FALSE(traits_of(make_formula({text})).adds_point) << text;
  EXPECT_FALSE(traits_of(make_formula({"mandelbrot", 2, parse_complex("0,1")})).adds_point);
}

TEST(Traits, EscapeIsFinalForNamedFormulasFromBailoutTwo) {
  for (const std::string_view view : names_that_add_c()) {
    const std::string name(view);
    for (const unsigned power : {2, 3, 8, 256}) EXPECT_TRUE(escape_is_final(make_formula({name, power}), 2)) << name;
    EXPECT_FALSE(escape_is_final(make_formula({name}), 1.9)) << name;
    EXPECT_TRUE(escape_is_final(make_formula({name, 2, parse_complex("-1.2,1.6")}), 2)) << name;
    EXPECT_FALSE(escape_is_final(make_formula({name, 2, parse_complex("-2.001,0")}), 2)) << name;
  }
  EXPECT_TRUE(escape_is_final(make_formula({"z^3 - z + c"}), 2));
  EXPECT_FALSE(escape_is_final(make_formula({"z^3 - z + c"}), 1.5));
  for (const char* text : {"exp(z) + c", "c*sin(z)", "c/z", "c*z^2", "mandelbrot; z/2", "z^2 + 1/(z - 200)"}) {
    EXPECT_FALSE(escape_is_final(make_formula({text}), 100)) << text;
  }
}

TEST(Traits, NoSampleComesBackWhereEscapeIsFinal) {
  unsigned proofs = 0;
  for (unsigned seed = 0; seed < 1500; ++seed) {
    Expressions source(seed);
    const std::string text = fmt::format("z^{} + {}", 2 + seed % 2, source.step(1 + seed % 3).text);
    const Formula formula = make_formula({text});
    // The least bailout that has a proof leaves the least room for a wrong one.
    double bailout = 1;
    while (bailout < 6 && !escape_is_final(formula, bailout)) bailout *= 1.2;
    if (bailout >= 6) continue;
    ++proofs;
    const StepGraph step = graph_of(formula.steps[0]);
    for (int sample = 0; sample < 24; ++sample) {
      const long double radius = bailout * (sample % 4 == 3 ? sample : 1.0001L);
      const Complex z = std::polar(radius, std::arg(source.point()));
      const Complex c = std::polar(sample % 3 == 0 ? radius / 50 : radius, std::arg(source.point()));
      ASSERT_GE(std::abs(value_at(step.graph, step.next, {z, c})), radius) << text << " at " << z << c;
    }
  }
  EXPECT_GT(proofs, 300);
}

}  // namespace
}  // namespace escapade
