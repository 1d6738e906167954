#include <gmock/gmock.h>

#include <random>

#include "formula/evaluate.hpp"
#include "formula/lower.hpp"
#include "interop/importing.hpp"
#include "scene/expression.hpp"
#include "support/scratch_folder.hpp"

namespace escapade {
namespace {

using testing::AllOf;
using testing::ElementsAre;
using testing::HasSubstr;
using testing::StartsWith;
using testing::ThrowsMessage;

std::string par_of(const std::string& words) { return "Own { ; a remark }\n  reset=2004 " + words + "\n  }\n"; }

// Gives the point that lies these shares of the way from the middle of a 4:3 picture to its right and top edges.
Point frame_point(const std::string& words, double right, double up) {
  const Scene scene = imported({par_of(words), "view.size = '400x300'"});
  return Point(scene.framing.center->re.to_double(), scene.framing.center->im.to_double()) +
         our_offset(scene, 200 * right, -150 * up);
}

TEST(FractintView, BothFormsPutTheCornersWhereFractintDoes) {
  std::mt19937 random(5);
  const auto upto = [&](double most) { return std::uniform_real_distribution(-most, most)(random); };
  for (int trial = 0; trial < 100; ++trial) {
    const Point center(upto(2), upto(2));
    const std::array numbers{upto(50), upto(4), upto(400), upto(70)};
    const auto corner = [&](double right, double up) {
      const double height = 1 / numbers[0];
      const double slant = std::tan(numbers[3] * std::numbers::pi / 180);
      return center + turned({right * height / (0.75 * numbers[1]) + up * height * slant, up * height}, -numbers[2]);
    };
    const std::string by_center =
        fmt::format("center-mag={}/{}/{}", center.real(), center.imag(), fmt::join(numbers, "/"));
    const std::string by_corners =
        fmt::format("corners={}/{}/{}/{}/{}/{}", corner(-1, 1).real(), corner(1, -1).real(), corner(1, -1).imag(),
                    corner(-1, 1).imag(), corner(-1, -1).real(), corner(-1, -1).imag());
    for (const std::string& words : {by_center, by_corners}) {
      for (const auto& [right, up] : {std::pair(-1, 1), std::pair(1, 1), std::pair(1, -1)})
        ASSERT_LT(std::abs(frame_point(words, right, up) - corner(right, up)), 1e-9 * std::abs(corner(1, 1) - center))
            << words;
    }
  }
}

TEST(FractintView, DeepCornersAndJoinedLinesKeepTheirDigits) {
  const std::string ones = "0." + std::string(400, '1');
  const Framing framing = imported({par_of(fmt::format("corners={0}1/{0}5/{0}1/{0}4", ones))}).framing;
  EXPECT_EQ(framing.center->text(), fmt::format("{0}3,{0}25", ones));
  EXPECT_EQ(std::tuple(framing.zoom->text(), framing.stretch), std::tuple("1.33333333333333e401", 1));
  const Framing joined = imported({par_of("center-mag=-0.74\\\r\n\u00a0 53/+0.1127/3.075e+\\ \n  002/")}).framing;
  EXPECT_EQ(joined.center->text() + " " + joined.zoom->text(), "-0.7453,0.1127 615");
}

TEST(FractintTypes, TakeFractintsSteps) {
  const Point z(0.3, -0.7);
  const Point c(0.2, 0.4);
  const std::vector<std::pair<std::string, Point>> steps{
      {"mandel", z * z + c},
      {"mandel4", std::pow(z, 4) + c},
      {"manzpower params=0/0/5", std::pow(z, 5) + c},
      {"manzpower params=0/0/-2.5/-0.5", std::pow(z, Point(-2.5, -0.5)) + c},
      {"manzzpwr params=0/0/3.9", std::pow(z, z) + std::pow(z, 3) + c},
      {"mandellambda", c * z * (1.0 - z)},
      {"magnet1m", std::pow((z * z + c - 1.0) / (2.0 * z + c - 2.0), 2)},
      {"newton params=4", z - (std::pow(z, 4) - 1.0) / (4.0 * std::pow(z, 3))}};
  for (const auto& [type, next] : steps) {
    const StepGraph step = graph_of(make_formula(imported({par_of("type=" + type)}).formula).steps[0]);
    const std::vector<BigFloat> inputs{big_of(z.real()), big_of(z.imag()), big_of(c.real()), big_of(c.imag())};
    const std::vector<BigFloat> values = evaluate(step.graph, inputs, 64);
    EXPECT_LT(std::abs(Point(values[step.next.re].to_double(), values[step.next.im].to_double()) - next), 1e-13)
        << type;
  }
}

TEST(FractintTypes, TheFirstParametersAreTheConstantOrMoveTheStart) {
  EXPECT_EQ(imported({par_of("type=julia")}).formula.julia, parse_complex("0.3,0.6"));
  EXPECT_EQ(imported({par_of("type=julzpower params=-1/0.5/3")}).formula,
            (FormulaChoice{"mandelbrot", 3, parse_complex("-1,0.5")}));
  EXPECT_EQ(imported({par_of("type=phoenixcplx params=1/2/3/4")}).formula.parameters.at("p"), parse_complex("3,4"));
  EXPECT_EQ(imported({par_of("params=0.1/-0.2")}).formula.start, "c + (0.1-0.2i)");
  EXPECT_EQ(imported({par_of("type=mandellambda params=0.1")}).formula.start, "0.5 + (0.1)");
  const Scene scene = imported({"formula.julia = '0,1'", par_of("params=0/0 bailout=25")});
  EXPECT_EQ(std::tuple(scene.formula, scene.iteration.bailout, scene.iteration.max_iter),
            std::tuple(FormulaChoice(), 5, 150U));
}

TEST(FractintColors, ComeFromTheEntryOrFromAMapBesideIt) {
  const Look look = imported({par_of("inside=2 colors=000z00_`a")}).look;
  EXPECT_EQ(std::tuple(look.palette.keys.size(), look.palette.keys[1], look.interior),
            std::tuple(256U, 0xff0000U, 0x92969aU));
  const ScratchFolder folder;
  write_file(folder / "a.par", par_of("colors=@c:\\maps\\own"));
  write_file(folder / "own.map", "0 0 0\n0 252 0\n");
  const std::array sources{read_scene_source(folder / "a.par")};
  EXPECT_EQ(scene_of(sources).look.interior, 0x00ff00U);
  const FilesRefused refused;
  EXPECT_EQ(scene_of(sources).look.palette, default_palette());
  EXPECT_THAT(warnings_of(par_of("colors=@gone.map outside=real")),
              ElementsAre(AllOf(HasSubstr("gone.map"), HasSubstr("outside=real"))));
}

// Evaluates a layer's value, which may use the count and a few functions.
double value_at(const Tree& tree, double count) {
  std::array<double, 2> of{};
  for (std::size_t i = 0; i < tree.operands.size(); ++i) of.at(i) = value_at(tree.operands[i], count);
  const auto [a, b] = of;
  if (tree.term == Term::Number) return tree.number.to_double();
  if (tree.term != Term::Word)
    return std::map<Term, double>{{Term::Add, a + b}, {Term::Sub, a - b}, {Term::Mul, a * b}, {Term::Div, a / b}}.at(
        tree.term);
  const std::map<std::string_view, double> words{{"count", count},        {"min", std::min(a, b)},
                                                 {"max", std::max(a, b)}, {"floor", std::floor(a)},
                                                 {"log", std::log(a)},    {"sqrt", std::sqrt(std::max(a, 0.0))}};
  return words.at(layer_words()[tree.index].name);
}

// Gives the key that Fractint shows for a count, under a limit of 5,000 steps.
int fractint_key(int count, int log_map) {
  if (log_map == 0) return (count - 1) % 255 + 1;
  if (log_map == -1) return static_cast<int>(255 * std::log(count) / std::log(5000)) + 1;
  const int least = log_map == 1 ? 0 : std::abs(log_map);
  const int above = count - least;
  if (log_map < 0) {
    const double slope = 254 / std::sqrt(5000 - least);
    return above <= 0 ? 1 : above <= slope * slope ? above + 1 : static_cast<int>(slope * std::sqrt(above)) + 1;
  }
  const double slope = (least > 0 ? 254 : 255) / std::log(5000 - least);
  return above <= 1 ? 1 : above / std::log(above) <= slope ? above : static_cast<int>(slope * std::log(above)) + 1;
}

TEST(FractintColors, EachCountGetsItsKeyUnderEveryLogMap) {
  for (const int log_map : {0, 1, 40, -1, -40}) {
    const Look look = imported({par_of(fmt::format("maxiter=5000 colors=000<254>zzz logmap={}", log_map))}).look;
    const Tree value = parse_expression(look.layers.at(0).value, false);
    for (int count = 1; count < 5000; count += 1 + count / 300)
      ASSERT_EQ(256 * value_at(value, count), fractint_key(count, log_map) + 0.5) << log_map << " " << count;
  }
}

TEST(FractintEntries, ANameOrANumberPicksOneAndARealNameComesFirst) {
  const ScratchFolder folder;
  write_file(folder / "a#1.par",
             "comment { type=any }\nOne { reset maxiter=11 }\nfrm:F { z=0: z=z*z }\nT#2\n{ reset maxiter=22 }");
  write_file(folder / "a#1.par#one", "Iterations: 33");
  const auto limit_of = [&](const std::string& name) {
    return scene_of(std::array{read_scene_source(folder / name)}).iteration.max_iter;
  };
  EXPECT_EQ(limit_of("a#1.par"), 11U);
  EXPECT_EQ(limit_of("a#1.par#t#2"), 22U);
  EXPECT_EQ(limit_of("a#1.par#2"), 22U);
  EXPECT_EQ(limit_of("a#1.par#one"), 33U);
  EXPECT_THAT([&] { limit_of("a#1.par#Onne"); }, ThrowsMessage<InputError>(HasSubstr("did you mean one?")));
  EXPECT_THAT([&] { limit_of("a#1.par#one#x"); }, ThrowsMessage<InputError>(HasSubstr("leave out #x")));
  EXPECT_THAT(warnings_of(par_of("") + par_of("")), ElementsAre(HasSubstr("first of 2 entries")));
}

TEST(FractintEntries, WhatCannotBeDrawnIsRefusedByLine) {
  const std::vector<std::array<std::string, 2>> refusals{{"type=formula formulaname=Mine", "formula of its own, Mine"},
                                                         {"type=plasma", "draws only mandel, "},
                                                         {"invert=1/0/0", "inversion"},
                                                         {"bailoutest=real", "only mod"},
                                                         {"type=phoenix params=0/0/2", "degree"},
                                                         {"center-mag=0/0/0", "magnification"},
                                                         {"corners=0/1/2/2", "no area"},
                                                         {"corners=0/0/0/0", "no area"},
                                                         {"center-mag=0/0/1 53", "end a line"},
                                                         {"colors=000<255>zzz", "at most 256"},
                                                         {"colors=00", "three letters"}};
  for (const auto& [words, cause] : refusals)
    EXPECT_THAT(refusal_of(par_of(words)), AllOf(StartsWith("a:2: "), HasSubstr(cause)));
  EXPECT_THAT(refusal_of("Own {\n reset center-mag=0/0/1"), HasSubstr("closing brace"));
}

}  // namespace
}  // namespace escapade
