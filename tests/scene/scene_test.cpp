#include <gtest/gtest.h>

#include <cmath>
#include <complex>
#include <numbers>
#include <random>

#include "base/error.hpp"
#include "base/text.hpp"
#include "scene/view.hpp"

namespace escapade {
namespace {

using Point = std::complex<double>;

Point point_at(const View& view, double column, double row) {
  const double u = column + 0.5 - view.size.width / 2.0;
  const double v = view.size.height / 2.0 - row - 0.5;
  const Point offset(view.matrix.xx * u + view.matrix.xy * v, view.matrix.yx * u + view.matrix.yy * v);
  return Point(view.center.re.to_double(), view.center.im.to_double()) + offset * std::exp2(view.exponent);
}

Framing framing_of(const std::array<std::string, 4>& edges) {
  return {.extent = Extent{Decimal(edges[0]), Decimal(edges[1]), Decimal(edges[2]), Decimal(edges[3])}};
}

TEST(Decimal, EqualNumbersHaveOneText) {
  for (const auto& [typed, text] :
       {std::pair("010", "10"), std::pair("1_000_000", "1e6"), std::pair(" +1.50 ", "1.5"), std::pair("-.5", "-0.5"),
        std::pair("-0.0e7", "0"), std::pair("\u22122.5E\u22123", "-0.0025"), std::pair("12e-400", "1.2e-399")}) {
    EXPECT_EQ(Decimal(typed).text(), text);
  }
}

TEST(Decimal, RefusesWhatIsNotAFiniteNumber) {
  for (const char* text : {"", ".", "-", "e5", "1e", "1.2.3", "_1", "1_", "1__0", "0x10", "1,5", "1 2", "--1", "nan",
                           "Inf", "1e1000001"}) {
    EXPECT_THROW(Decimal{text}, InputError) << text;
  }
}

TEST(Decimal, RoundsAsTheCLibraryDoesAndSurvivesItsOwnText) {
  std::mt19937 random(1);
  for (int trial = 0; trial < 3000; ++trial) {
    std::string text(1 + random() % 40, '0');
    for (char& digit : text) digit = static_cast<char>('0' + random() % 10);
    text.insert(random() % (text.size() + 1), ".");
    const int reach = trial % 2 == 0 ? 10 : 250;
    text =
        fmt::format("{}{}e{}", trial % 3 == 0 ? "-" : "", text, std::uniform_int_distribution(-reach, reach)(random));
    const Decimal number(text);
    ASSERT_EQ(Decimal(number.text()), number) << text;
    ASSERT_EQ(number.to_double(), std::strtod(text.c_str(), nullptr)) << text;
    ASSERT_EQ(BigFloat(number, 53).to_double(), number.to_double()) << text;
  }
}

TEST(Decimal, ReadsNumbersAsPagesPrintThem) {
  std::mt19937 random(4);
  const auto any_of = [&](std::initializer_list<const char*> words) { return words.begin()[random() % words.size()]; };
  for (int trial = 0; trial < 1000; ++trial) {
    const std::string whole = std::to_string(random() >> random() % 32);
    const std::string fraction = std::to_string(random()) + std::to_string(random());
    const std::size_t group = 3 + random() % 3;
    const char* const space = any_of({"", " ", "\u00a0", "\u2009", "\u202f"});
    const int power = static_cast<int>(random() % 200) - 100;
    std::string text = any_of({"-", "\u2212", "\u2013"});
    for (std::size_t i = 0; i < whole.size(); ++i)
      text.append(i > 0 && (whole.size() - i) % 3 == 0 ? space : "") += whole[i];
    for (std::size_t i = 0; i < fraction.size(); ++i)
      text.append(i == 0 ? "." : i % group == 0 ? space : "") += fraction[i];
    text +=
        fmt::format(fmt::runtime(any_of({"e{}", " x 10^{}", "*10**({})", "\u00d710^{{{}}}", " \u00b7 10^{}"})), power);
    ASSERT_EQ(Decimal(text).to_double(), std::strtod(fmt::format("-{}.{}e{}", whole, fraction, power).c_str(), nullptr))
        << text;
  }
  EXPECT_EQ(Decimal("10^30").text(), "1e30");
  EXPECT_EQ(Decimal("-10\u207b\u00b2\u2075").text(), "-1e-25");
  EXPECT_EQ(parse_complex("1 x 10^-3 \u2013 2 x 10^(-2) i").text(), "0.001,-0.02");
  for (const char* text : {"1 20", "1234 567", "0.75 10", "0.745 2000", "0.745 30 1", "0.745 0.112", "2^10", "100^2",
                           "10^", "10^1.5", "2 x 3", "x 10^2", "1e3 x 10^2"})
    EXPECT_THROW(Decimal{text}, InputError) << text;
}

TEST(Parsing, CountsAreExactOverAll64Bits) {
  std::mt19937_64 random(2);
  for (unsigned trial = 0; trial < 640; ++trial) {
    const std::uint64_t count = random() >> (trial % 64);
    ASSERT_EQ(parse_count(std::to_string(count), 0, UINT64_MAX), count);
  }
  EXPECT_EQ(parse_count("18446744073709551615", 0, UINT64_MAX), UINT64_MAX);
  EXPECT_EQ(parse_count("2.5e3", 2500, 2500), 2500U);
  for (const char* text : {"18446744073709551616", "1e20", "-1", "0.5", "1,000"}) {
    EXPECT_THROW(parse_count(text, 0, UINT64_MAX), InputError) << text;
  }
}

TEST(Parsing, PointsAreReadAsPairsOrSums) {
  for (const auto& [typed, text] :
       {std::pair("(-0.75, 0.1)", "-0.75,0.1"), std::pair("-0.75 + 0.1i", "-0.75,0.1"), std::pair("-i", "0,-1"),
        std::pair("1e-3-2E-2J", "0.001,-0.02"), std::pair("1+2*i", "1,2"), std::pair("1e+2i", "0,100")}) {
    EXPECT_EQ(parse_complex(typed).text(), text);
  }
  for (const char* text : {"1", "1,", ",1", "1,2,3", "0,5,0,5", "1+2", "1+-2i"}) {
    EXPECT_THROW(parse_complex(text), InputError) << text;
  }
}

TEST(Parsing, SizesNeedTwoSidesWithinTheLimit) {
  for (const char* text : {"30x20", "30X20", "3e1 \u00d7 020"}) EXPECT_EQ(parse_size(text, 30), (Size{30, 20}));
  for (const char* text : {"30", "30x", "0x20", "31x20", "1x2x3"}) EXPECT_THROW(parse_size(text, 30), InputError);
}

TEST(Messages, ALongValueIsCutBetweenCharacters) {
  const std::string start(79, '1');
  EXPECT_EQ(shown(start + "\u22121"), start + "...");
}

TEST(View, PixelsLieWhereTheStatedFormulaPutsThem) {
  std::mt19937 random(3);
  const auto between = [&](int least, int most) { return std::uniform_int_distribution(least, most)(random); };
  for (int trial = 0; trial < 300; ++trial) {
    const int zoom = between(1, 1000);
    const int width = between(1, 3000);
    const int height = between(1, 3000);
    const Framing framing{.center = parse_complex("-0.75,0.125"),
                          .zoom = Decimal(std::to_string(zoom)),
                          .rotate = between(-8000, 8000) / 10.0,
                          .size = Size{static_cast<std::uint32_t>(width), static_cast<std::uint32_t>(height)}};
    const int i = between(0, width - 1);
    const int j = between(0, height - 1);
    const Point offset = std::polar(4.0 / zoom / height, framing.rotate * std::numbers::pi / 180) *
                         Point(i + 0.5 - width / 2.0, height / 2.0 - j - 0.5);
    ASSERT_LT(std::abs(point_at(view_of(framing), i, j) - Point(-0.75, 0.125) - offset), 1e-14 * (1 + abs(offset)));
  }
}

TEST(View, AQuarterTurnIsExact) {
  const View view = view_of({.center = ExactComplex{}, .zoom = Decimal("1"), .rotate = -270, .size = Size{4, 4}});
  EXPECT_EQ(point_at(view, 3, 1), Point(-0.5, 1.5));
}

TEST(View, AnExtentGivesTheOuterEdgesAndMayMirror) {
  Framing framing = framing_of({"-2", "1", "1", "-1"});
  framing.size = Size{6, 8};
  for (const View& view : {view_of(framing), view_of(framing).resampled({12, 2})}) {
    EXPECT_EQ(point_at(view, -0.5, -0.5), Point(-2, -1));
    EXPECT_EQ(point_at(view, view.size.width - 0.5, view.size.height - 0.5), Point(1, 1));
  }
}

TEST(View, ASideKeepsPixelsSquare) {
  Framing framing = framing_of({"-2", "2", "0", "1"});
  framing.side = 100;
  EXPECT_EQ(view_of(framing).size, (Size{200, 50}));
}

TEST(View, KeepsItsCenterAndScaleBeyondTheRangeOfDoubles) {
  Framing framing = framing_of({"1", "1." + std::string(499, '0') + "2", "-1e-500", "1e-500"});
  framing.size = Size{2, 2};
  View view = view_of(framing);
  EXPECT_NEAR(view.log2_spacing(), -500 * std::log2(10.0), 1e-9);
  mpfr_sub_ui(view.center.re.get(), view.center.re.get(), 1, MPFR_RNDN);
  mpfr_mul(view.center.re.get(), view.center.re.get(), BigFloat(Decimal("1e500"), 128).get(), MPFR_RNDN);
  EXPECT_EQ(view.center.re.to_double(), 1);
}

}  // namespace
}  // namespace escapade
