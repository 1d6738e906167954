#include <gmock/gmock.h>

#include <cmath>
#include <complex>
#include <numbers>
#include <random>

#include "base/text.hpp"
#include "color/kf_text.hpp"
#include "formula/evaluate.hpp"
#include "formula/formula.hpp"
#include "formula/lower.hpp"
#include "interop/formats.hpp"
#include "interop/importing.hpp"
#include "scene/scene_file.hpp"
#include "scene/toml.hpp"
#include "scene/view.hpp"

namespace escapade {
namespace {

using testing::AllOf;
using testing::ElementsAre;
using testing::HasSubstr;
using testing::StartsWith;
using testing::ThrowsMessage;

std::string as_kfr(const Scene& scene) { return to_kfr(scene, step_forms_of(scene)); }
std::string as_f3(const Scene& scene) { return to_f3_toml(scene, step_forms_of(scene)); }

const std::string kf_place = "Re: -0.75\nIm: 1.25E-1\nZoom: 1.00e002\nIterations: 500\n";
const std::string f3_place = "location.real = \"-0.75\"\n";
const std::string kf_square = "0,0,0,0,2,1,0;0,0,0,0,0,0,0;0";
const std::string kf_ship = "1,1,0,0,2,1,0;0,0,0,0,0,0,0;0";

std::string kf_hybrid(const std::string& hybrid) { return kf_place + "UseHybridFormula: 1\nHybridFormula: " + hybrid; }
std::string f3_step(const std::string& opcodes) { return "[[formula]]\nopcodes = '" + opcodes + "'\n"; }

Point skewed(Point point, double degrees, double factor) {
  const Point along = turned(point, -degrees);
  return turned({along.real() * factor, along.imag() / factor}, degrees);
}

// These two give what our_offset does, by the other programs' rules.
Point kf_offset(const std::string& text, double height, double right, double down) {
  const std::vector<KfEntry> entries = kf_entries(text, "");
  const auto number = [&](const char* key) { return std::stod(std::ranges::find(entries, key, &KfEntry::key)->value); };
  const Point offset =
      skewed(turned({right, down}, number("RotateAngle")), number("StretchAngle"), std::exp2(number("StretchAmount")));
  return 4 / (number("Zoom") * height) * (number("ImagPointsUp") == 1 ? std::conj(offset) : offset);
}

Point f3_offset(const std::string& text, double right, double down) {
  std::map<std::string, std::string> values;
  for (const TomlEntry& entry : toml_entries(text, "")) values[entry.key] = entry.value;
  const auto number = [&](const char* key) { return std::stod(values.at(key)); };
  const double g = values["reflect"] == "on" ? -1 : 1;
  const double up = values["vertical_flip"] == "on" ? down : -down;
  return 4 / (number("zoom") * number("height")) *
         turned(skewed({right, g * up}, number("stretch_angle"), std::exp2(number("stretch_amount") / 100)),
                g * number("rotate"));
}

void expect_exports_agree(const Scene& scene) {
  const double height = view_of(scene.framing).size.height;
  for (const auto& [right, down] : {std::pair(1.0, 0.0), std::pair(0.0, 1.0)}) {
    const Point ours = our_offset(scene, right, down);
    EXPECT_LT(std::abs(kf_offset(as_kfr(scene), height, right, down) / ours - 1.0), 1e-10);
    EXPECT_LT(std::abs(f3_offset(as_f3(scene), right, down) / ours - 1.0), 1e-10);
  }
}

TEST(PeerGeometry, ImportsAndExportsPlaceEveryPixelAsTheirProgramsDo) {
  std::mt19937 random(1);
  const auto upto = [&](double most) { return std::uniform_real_distribution(-most, most)(random); };
  for (int trial = 0; trial < 50; ++trial) {
    const std::string kf =
        kf_place + fmt::format("RotateAngle: {}\nStretchAngle: {}\nStretchAmount: {}\nImagPointsUp: {}", upto(400),
                               upto(400), upto(4), trial % 2);
    const std::string f3 = fmt::format(
        "location.zoom = '7'\nimage.height = 99\n[transform]\nrotate = {}\nstretch_angle = {}\nstretch_amount = {}\n"
        "reflect = {}\nvertical_flip = {}",
        upto(400), upto(400), upto(400), trial % 2 == 1, trial % 4 > 1);
    const Point pixel(upto(50), upto(50));
    const Point from_kf = our_offset(imported({kf}), pixel.real(), pixel.imag());
    const Point from_f3 = our_offset(imported({f3}), pixel.real(), pixel.imag());
    EXPECT_LT(std::abs(from_kf / kf_offset(kf, 1080, pixel.real(), pixel.imag()) - 1.0), 1e-10) << kf;
    EXPECT_LT(std::abs(from_f3 / f3_offset(f3, pixel.real(), pixel.imag()) - 1.0), 1e-10) << f3;
    expect_exports_agree(imported({kf}));
    expect_exports_agree(imported({f3}));
  }
}

TEST(PeerGeometry, AMirroredExtentWithOblongPixelsIsExported) {
  expect_exports_agree(imported({"view = {extent = '1,-2,-1,1', size = '50x90'}\niteration.max_iter = 9"}));
}

TEST(PeerGeometry, TheOldRotationIsInRadiansAndTurnsTheOtherWay) {
  const Point offset = our_offset(imported({kf_place + "Rotate: 0.5\nRatio: 381.176471"}), 3, 4);
  EXPECT_LT(std::abs(offset / (4 / (100.0 * 1080) * Point(3, 4) * std::polar(1.0, -0.5)) - 1.0), 1e-12);
  EXPECT_EQ(imported({kf_place + "Rotate: 0.5\nRotateAngle: 10"}).framing.rotate, 10);
}

// With c = 0.
Point after_step(const Scene& scene, Point z) {
  const StepGraph step = graph_of(make_formula(scene.formula).steps[0]);
  std::vector<BigFloat> inputs(4);
  mpfr_set_d(inputs[0].get(), z.real(), MPFR_RNDN);
  mpfr_set_d(inputs[1].get(), z.imag(), MPFR_RNDN);
  const std::vector<BigFloat> values = evaluate(step.graph, inputs, 64);
  return {values[step.next.re].to_double(), values[step.next.im].to_double()};
}

TEST(PeerFormulas, NumberedTypesTakeTheirProgramsSteps) {
  for (const Point z : {Point(-0.3, 0.7), Point(0.4, -0.9)}) {
    const double x = z.real();
    const double y = z.imag();
    const double re = x * x - y * y;
    const std::vector<std::tuple<int, int, Point>> steps{{0, 7, std::pow(z, 7)},
                                                         {1, 2, {re, std::abs(2 * x * y)}},
                                                         {2, 2, {std::abs(re), std::abs(2 * x * y)}},
                                                         {3, 2, {std::abs(re), 2 * x * y}},
                                                         {4, 2, {re, -2 * x * y}},
                                                         {4, 3, -std::pow(std::conj(z), 3)},
                                                         {5, 2, {std::abs(re), -2 * x * y}},
                                                         {6, 2, {re, -2 * std::abs(x) * y}},
                                                         {7, 2, {re, -2 * x * std::abs(y)}},
                                                         {8, 2, {std::abs(re), -2 * std::abs(x) * y}},
                                                         {9, 2, {std::abs(re), -2 * x * std::abs(y)}}};
    for (const auto& [type, power, next] : steps) {
      const std::string lines = fmt::format("FractalType: {}\r\nPower: {}\r\n", type, power);
      const Scene scene = imported({kf_place + lines});
      EXPECT_LT(std::abs(after_step(scene, z) - next), 1e-14) << lines;
      EXPECT_THAT(as_kfr(scene), HasSubstr(lines));
      EXPECT_LT(std::abs(after_step(imported({as_f3(scene)}), z) - next), 1e-14) << lines;
    }
  }
}

TEST(PeerFormulas, OpcodesComputeWhatTheySayAndExportAgain) {
  const std::vector<std::string> words{"store", "sqr", "mul", "absx", "absy", "negx", "negy", "rot{-33.3}", "rot{270}"};
  std::mt19937 random(2);
  for (int trial = 0; trial < 400; ++trial) {
    const Point start = std::polar(0.99, trial + 0.5);
    Point z = start;
    Point stored = z;
    std::string opcodes;
    for (int count = 0; count < 6; ++count) {
      const std::size_t word = random() % words.size();
      opcodes += words[word] + " ";
      if (word == 0) stored = z;
      z = std::array{z,
                     z * z,
                     z * stored,
                     Point(std::abs(z.real()), z.imag()),
                     Point(z.real(), std::abs(z.imag())),
                     -std::conj(z),
                     std::conj(z),
                     turned(z, -33.3),
                     turned(z, 270)}
              .at(word);
    }
    const Scene scene = imported({f3_step(opcodes + "add")});
    ASSERT_LT(std::abs(after_step(scene, start) - z), 1e-5) << opcodes;
    ASSERT_LT(std::abs(after_step(imported({as_f3(scene)}), start) - after_step(scene, start)), 1e-14) << opcodes;
  }
}

TEST(PeerFormulas, ARotationKeepsEveryBitOfItsSinglePrecisionFactor) {
  const Scene scene = imported({f3_step("sqr rot{1} add")});
  EXPECT_EQ(after_step(scene, 1), Point(0.9998477F, 0.017452406F));
  EXPECT_THAT(as_f3(scene), HasSubstr("\"sqr rot{1} add\""));
  EXPECT_EQ(imported({as_kfr(scene)}).formula, scene.formula);
}

TEST(PeerFormulas, HybridLinesComputeWhatTheySayAndExportAgain) {
  std::mt19937 random(3);
  const auto apply_random_operator = [&](Point z, std::string& text) {
    const unsigned bits = random();
    const Point factor = std::array{Point(1), Point(-1), Point(0.1, -0.7)}.at(random() % 3);
    const int power = 1 + static_cast<int>(random() % 3);
    text += fmt::format("{},{},{},{},{},{},{};", bits & 1U, bits >> 1 & 1U, bits >> 2 & 1U, bits >> 3 & 1U, power,
                        factor.real(), factor.imag());
    const auto part = [](double x, unsigned flags) {
      return ((flags & 1U) != 0 ? std::abs(x) : x) * ((flags & 4U) != 0 ? -1 : 1);
    };
    return factor * std::pow(Point(part(z.real(), bits), part(z.imag(), bits >> 1)), power);
  };
  for (int trial = 0; trial < 200; ++trial) {
    const Point start = std::polar(0.7, trial + 0.5);
    Point z = start;
    std::string hybrid = "0/1";
    for (int line = 0; line < 2; ++line) {
      hybrid += '|';
      const Point one = apply_random_operator(z, hybrid);
      const Point two = apply_random_operator(z, hybrid);
      const unsigned mode = random() % 4;
      if (mode == 3) hybrid.replace(hybrid.rfind(';', hybrid.size() - 2), std::string::npos, ";0,0,0,0,0,0,0;");
      hybrid += std::to_string(mode % 3);
      z = std::array{one + two, one - two, one * two, one}.at(mode);
    }
    const Scene scene = imported({kf_hybrid(hybrid)});
    ASSERT_LT(std::abs(after_step(scene, start) - z), 1e-13) << hybrid;
    ASSERT_LT(std::abs(after_step(imported({as_kfr(scene)}), start) - z), 1e-13) << hybrid;
  }
}

TEST(PeerFormulas, ACycleLosesTheStepThatIsSpentOnZero) {
  const Scene scene = imported({"[[formula]]\nneg_y = true\n[[formula]]\n[[formula]]\nabs_x = true\nabs_y = true"});
  EXPECT_EQ(scene.formula.text, "mandelbrot; burning-ship; tricorn");
  EXPECT_EQ(imported({as_f3(scene)}).formula, scene.formula);
  EXPECT_EQ(imported({as_kfr(scene)}).formula, scene.formula);
  EXPECT_EQ(imported({kf_hybrid("0/2|" + kf_square + "/1|" + kf_ship)}).formula.text,
            "mandelbrot; burning-ship; mandelbrot");
  EXPECT_EQ(imported({kf_hybrid("1/1|" + kf_square + "/50|" + kf_ship)}).formula.text, "burning-ship");
}

TEST(KfImport, ColorsAreBlueGreenRedAndGoByTheCount) {
  std::vector<std::string> warnings;
  const Scene scene =
      imported({kf_place +
                "Colors: 1,2,3,0,0,255,\nIterDiv: 4\nColorOffset: 256\nColorMethod: 2\nInteriorColor: 9,0,0,\nFlat: 1"},
               &warnings);
  EXPECT_TRUE(warnings.empty());
  for (const Scene& same : {scene, imported({as_kfr(scene)})}) {
    const Look& look = same.look;
    EXPECT_THAT(look.palette.keys, ElementsAre(0x030201, 0xff0000));
    EXPECT_EQ(
        std::tuple(look.coloring, look.count_curve, look.palette_scale, look.palette_offset, look.interior, look.flat),
        std::tuple(Coloring::Count, CountCurve::CubeRoot, 0.25, 0.25, 9U, true));
    EXPECT_EQ(std::tuple(same.iteration.bailout, same.iteration.max_iter), std::tuple(10'000, 500U));
  }
}

TEST(KfImport, ALocationWithoutColorsKeepsTheLookAndTheSize) {
  const Scene scene = imported({kf_place + "IterDiv: 9"});
  EXPECT_EQ(look_key(scene), "");
  EXPECT_FALSE(scene.framing.size);
  EXPECT_EQ(imported({kf_place + "ImageWidth: 64\nImageHeight: 36"}).framing.size, (Size{64, 36}));
}

TEST(KfImport, PartialFilesCombineInEitherOrder) {
  const std::string formula = "Power: 3\nFractalType: 1\n";
  const Scene scene = imported({formula, kf_place});
  EXPECT_EQ(scene.formula, (FormulaChoice{"burning-ship", 3}));
  EXPECT_EQ(std::tuple(scene.framing.center->text(), scene.framing.mirror), std::tuple("-0.75,0.125", true));
  EXPECT_EQ(to_toml(imported({kf_place, formula})), to_toml(scene));
  EXPECT_EQ(imported({formula, "Power: 4"}).formula, (FormulaChoice{"burning-ship", 4}));
}

TEST(KfImport, APaletteFileGivesOnlyTheLook) {
  const Scene scene = scene_of(std::vector<SceneSource>{{"A.KFP", kf_place + "FractalType: 50\nColors: 1,2,3,", ""}});
  EXPECT_EQ(survey_key(scene), "");
  EXPECT_THAT(scene.look.palette.keys, ElementsAre(0x030201));
}

TEST(F3Import, FilesMergeKeyByKeyOverFraktalersDefaults) {
  const Scene alone = imported({f3_place});
  EXPECT_EQ(std::tuple(alone.framing.center->text(), alone.framing.zoom->text(), *alone.framing.size),
            std::tuple("-0.75,0", "1", Size{1024, 576}));
  EXPECT_EQ(std::tuple(alone.iteration.max_iter, alone.iteration.bailout), std::tuple(1024U, 625));
  const std::string first = "[image]\nwidth = 600\nsubsampling = 2\nsupersampling = 2\n[transform]\nrotate = 30.0\n";
  const std::string second = "image.height = 100\nimage.subframes = 3\ntransform.reflect = true\n";
  const Scene merged = imported({f3_place + first, second, "location.imag = \"\"\"\n0.1\\\n23\"\"\""});
  EXPECT_EQ(std::tuple(merged.framing.center->text(), *merged.framing.size, merged.look.samples, merged.framing.rotate),
            std::tuple("-0.75,0.123", Size{300, 50}, 12U, -30));
}

TEST(PeerFiles, WhatOnlyChangesTheLookGetsOneWarning) {
  std::vector<std::string> warnings;
  const Scene scene =
      imported({kf_place + "Colors: 1,2,3,\nColorMethod: 7\nSlopes: 1\nMultiColor: 1\nMultiColors: ",
                f3_place + "[colour]\nshader = '''\nRe: 1\nzoom = 2\n'''\n[[colour.uniforms]]\nname = 'a'"},
               &warnings);
  EXPECT_THAT(warnings, ElementsAre(HasSubstr("MultiColor"), HasSubstr("shader")));
  EXPECT_EQ(scene.look.layers.size(), 2U);
}

TEST(KfImport, ALaterFileChangesOneKeyOfTheLayers) {
  const std::string colors = kf_place + "Colors: 1,2,3,\nColorMethod: 7\nSlopes: 1\n";
  EXPECT_EQ(to_toml(imported({colors, "IterDiv: 2\nSlopeAngle: 10"})),
            to_toml(imported({colors + "IterDiv: 2\nSlopeAngle: 10"})));
  EXPECT_NE(to_toml(imported({colors, "IterDiv: 1\nSlopeAngle: 10"})), to_toml(imported({colors})));
  EXPECT_EQ(imported({colors, "[look]\nrelief = false"}).look.layers.size(), 1U);
  EXPECT_EQ(imported({colors, "[look]\ncoloring = 'smooth'"}).look.layers.at(0).name, relief_layer);
}

TEST(KfExport, GivesBackTheKeysOfImportedLayers) {
  for (const char* keys :
       {"ColorMethod: 7", "ColorMethod: 6\nIterDiv: 0.3\nDifferences: 7\nSlopes: 1\nSlopeAngle: 200",
        "Slopes: 1\nSlopeRatio: 35\nSlopePower: 9\nColorPhaseStrength: -4\nTriangleInequalityAverage: 1"}) {
    const Scene scene = imported({kf_place + "Colors: 1,2,3,\n" + keys});
    EXPECT_EQ(look_key(imported({as_kfr(imported({to_toml(scene)}))})), look_key(scene));
  }
}

TEST(PeerFiles, EachColoringOfKallesFraktalerThatIsLeftOutIsNamed) {
  for (const std::string key : {"InvTransition", "UseSRGB"}) {
    for (const std::string colors : {"", "Colors: 1,2,3,\n"}) {
      std::vector<std::string> warnings;
      imported({fmt::format("{}{}{}: 0", kf_place, colors, key)}, &warnings);
      imported({fmt::format("{}{}{}: 1", kf_place, colors, key)}, &warnings);
      EXPECT_THAT(warnings, ElementsAre(HasSubstr(key)));
    }
  }
}

TEST(PeerFiles, EveryWayOfSavingReadsAlike) {
  for (const std::string& plain : {kf_place, f3_place, std::string("view.zoom = 3\n")}) {
    std::string windows = "\xef\xbb\xbf# saved: today\r\n";
    std::string wide = "\xff\xfe";
    for (const char letter : plain) {
      windows += letter == '\n' ? "\r\n" : std::string{letter};
      wide += {letter, '\0'};
    }
    for (const std::string& text : {windows, wide, plain + "\x1a junk"}) {
      EXPECT_EQ(to_toml(imported({text})), to_toml(imported({plain})));
    }
  }
  const std::string long_re = "0." + std::string(100'000, '3');
  EXPECT_EQ(imported({"Re: " + long_re}).framing.center->re.text(), long_re);
}

TEST(PeerFiles, WhatWouldChangeTheShapeIsRefusedByNameAndLine) {
  std::string nested;
  for (int count = 0; count < 30; ++count) nested += "absx rot{1} ";
  const std::vector<std::array<std::string, 3>> refusals{
      {kf_place + "Power: 3\nFractalType: 44", "6", "TheRedshiftRider 3"},
      {kf_place + "FractalType: 1\nPower: 6", "6", "Burning Ship has no power 6"},
      {kf_place + "imag: 0.1", "5", "weight"},
      {kf_place + "imag: 0", "5", "weight"},
      {kf_place + "BailoutNormPreset: 2", "5", "2-norm"},
      {kf_place + "ExponentialMap: 1", "5", "exponential map"},
      {kf_place + "Zoom: 5", "5", "line 3"},
      {"Re: 0\nZoom: 2,5E157", "2", "decimal point"},
      {"Re: z); evil(", "1", "not a number"},
      {kf_hybrid("0/1|0,0,0,0,2,1,0;0,0,0,0,1,1,0;3"), "6", "divide"},
      {kf_hybrid("0/1|0,0,0,0,2,1,0;0,0,0,0,0,1,0;0"), "6", "constant term"},
      {kf_hybrid("0/1|0,0,0,0,2,c,0;0,0,0,0,0,0,0;0"), "6", "not a number"},
      {kf_hybrid("1/2|" + kf_square + "/1|" + kf_ship), "6", "before their loop"},
      {kf_hybrid("0/32|" + kf_square + "/1|" + kf_ship), "6", "at most 32"},
      {f3_place + "transform.exponential_map = true", "2", "exponential map"},
      {f3_place + "transform.rotat = 1.0", "2", "did you mean rotate?"},
      {f3_step("sqr"), "2", "end the opcodes with add"},
      {f3_step("sqr rot{z} add"), "2", "not a number"},
      {f3_step(nested + "add"), "2", "too intricate"},
      {"[colour]\npalette = 'ember'", "1", "is not a section"}};
  for (const auto& refusal : refusals) {
    EXPECT_THAT([&] { imported({refusal[0]}); },
                ThrowsMessage<InputError>(AllOf(StartsWith("a:" + refusal[1] + ": "), HasSubstr(refusal[2]))));
  }
}

TEST(PeerExport, WhatTheProgramCannotDrawIsRefusedByName) {
  const auto with = [](const std::string& line) { return imported({kf_place, "[formula]\n" + line}); };
  const std::vector<std::array<std::string, 2>> refusals{{"julia = '0,1'", "Julia"},
                                                         {"formula = 'sin(z) + c'", "functions"},
                                                         {"formula = 'c*z^2'", "end in + c"},
                                                         {"formula = 'z^2 + 1 + c'", "constant"},
                                                         {"formula = 'z^2.5 + c'", "whole"},
                                                         {"formula = 'z^3 + z^2 + z + c'", "two powers"},
                                                         {"formula = '0.1z^2 + c'\n[view]\nzoom = 1e20", "round"}};
  for (const auto& refusal : refusals) {
    EXPECT_THAT([&] { as_kfr(with(refusal[0])); }, ThrowsMessage<InputError>(HasSubstr(refusal[1])));
  }
  const Scene cubic = with("formula = 'z^3 - z + c'");
  EXPECT_EQ(imported({as_kfr(cubic)}).formula, cubic.formula);
  EXPECT_THAT([&] { as_f3(cubic); }, ThrowsMessage<InputError>(HasSubstr("no sums")));
}

TEST(OtherPrograms, GiveThePeriodAsAHintThatNeverRefusesAFile) {
  EXPECT_EQ(imported({f3_place + "reference.period = 998\n"}).period, 998U);
  EXPECT_EQ(imported({"Re: -0.75\nIm: 0\nZoom: 1\nPeriod: 998\n"}).period, 998U);
  EXPECT_EQ(imported({"Re: -0.75\nIm: 0\nZoom: 1\nPeriod: -1\n"}).period, 0U);
}

}  // namespace
}  // namespace escapade
