#include <gmock/gmock.h>

#include <random>

#include "interop/importing.hpp"
#include "scene/scene_file.hpp"
#include "scene/settings.hpp"

namespace escapade {
namespace {

using testing::AllOf;
using testing::ElementsAre;
using testing::HasSubstr;
using testing::IsEmpty;
using testing::StartsWith;

std::string own_spiral(bool is_mirrored) {
  return to_toml(imported({fmt::format(
      "[view]\ncenter = '-0.7453,0.1127'\nzoom = 615\nmirror = {}\n[iteration]\nmax_iter = 2000", is_mirrored)}));
}

const std::string rust_spiral = "real = \"-0.7453\"\nimag = \"0.1127\"\nzoom = \"6.15E2\"\niterations = 2000\n";
const std::string drill_spiral = "[location]\nreal = -0.7453\nimag = 0.1127 # up\nzoom = 615\ndepth = 2000\n";
const std::string dyne_center = "app=Fractadyne\nnotes=Re: 5\ncenter_re=-7.453e-1\ncenter_im=1.127e-1\n";

TEST(Locations, EachSpellingOfTheSpiralGivesItWithoutAWarning) {
  const std::vector<std::pair<std::string, bool>> texts{
      {rust_spiral + "glitch_percentage = 0.1\nframe_offset = 0", true},
      {drill_spiral + "[lighting]\nenable = yes\n[palette]\nimage = ice.png", false},
      {dyne_center + "upp_log2=-17\nzoom=615\nmax_iter=2000\nauto_iter=0\njulia=0\njulia_c_re=1\nfractal=Mandelbrot",
       false},
      {"app=Fractadyne\ncenter_x=-0.7453\ncenter_y=0.1127\nzoom=615\nmax_iter=2000", false},
      {"center_re=-0.7453\ncenter_im=0.1127\nzoom=615\nmax_iter=2000", false},
      {"Real: -0.7453\nImag: 0.1127\nZoom: 615\nIterations: 2000", false},
      {"Re: -0.7453\nIm: 0.1127\nMagnification: 615\nMax iterations: 2000", true},
      {"Re: -0.7453, Im: 0.1127i\nZoom = 615x\nIterations: 2000", true},
      {"Look: a spiral!\nRe = \u20130.745\u00a03\nIm = +0.112 7 i\nZoom: 6.15 \u00d7 10\u00b2\nIter. 2 000", false},
      {"[code]\nLocation: x=-0.7453 y=0.1127; mag=615, maxiter=2000\n[/code]", false},
      {"```text\n- **Centre:** -0.7453 + 0.1127i\n- **Zoom:** 615\n- **Iterations:** 2000\n```", false},
      {"Real:\n-0.7453\nImaginary:\n0.1127\nZoom:\n615\nIterations:\n2000", false},
      {R"({"re": -0.7453, "im": "0.1127", "zoom": 615, "maxIter": 2000})", false},
      {"-0.7453 + 0.1127i\nZoom: 615\nIterations: 2000", false},
      {"(-0.7453, 0.1127)\nzoom 615\niterations 2000", false},
      {"X: -0.7453\nY: 0.1127\nZoom: 615\nIterations: 2000", false},
      {"re(c) -0.7453\nim(c) 0.1127\nzoom 615\niterations 2000 # or more", false}};
  for (const auto& [text, is_mirrored] : texts) {
    EXPECT_EQ(to_toml(imported({text})), own_spiral(is_mirrored)) << text;
    EXPECT_THAT(warnings_of(text), IsEmpty()) << text;
  }
}

TEST(Locations, EveryDigitOfACoordinateIsKept) {
  std::mt19937 random(4);
  std::string re = "-1.";
  for (int count = 0; count < 3000; ++count) re += static_cast<char>('1' + random() % 9);
  for (const std::string& text :
       {"real = '" + re + "'", "[location]\ndepth = 9\nreal = " + re, "app=Fractadyne\ncenter_re=" + re, "Real: " + re,
        "A { center-mag=" + re + "/0/1 }"}) {
    EXPECT_EQ(imported({text}).framing.center->re.text(), re);
  }
}

TEST(Locations, RustFractalTurnsItsDownwardRowsAnticlockwise) {
  const Scene scene = imported({rust_spiral + "rotate = 37.5\nimage_width = 300\nimage_height = 200"});
  EXPECT_LT(std::abs(our_offset(scene, 30, 40) / turned(Point(30, 40) * (4.0 / 615 / 200), 37.5) - 1.0), 1e-12);
}

TEST(Locations, APaletteOfRustFractalsKeepsTheView) {
  const Scene scene =
      imported({drill_spiral, "palette = [1, 2, 3,\n 255, 0, 0, 1, 2, 3]\npalette_iteration_span = 64.0"});
  EXPECT_EQ(survey_key(scene), survey_key(imported({drill_spiral})));
  EXPECT_THAT(scene.look.palette.keys, ElementsAre(0x010203, 0xff0000));
  EXPECT_EQ(std::tuple(scene.look.coloring, scene.look.palette_scale), std::tuple(Coloring::Count, 1024.0 / 64));
}

TEST(Locations, FormulasComeByNameWithTheirPowerAndConstant) {
  EXPECT_EQ(imported({rust_spiral + "fractal_power = 3\nfractal_type = 'BURNINGSHIP'"}).formula,
            (FormulaChoice{"burning-ship", 3}));
  EXPECT_EQ(imported({dyne_center + "fractal=Multibrot 4\njulia=1\njulia_c_re=2.5e-1\njulia_c_im=-1"}).formula,
            (FormulaChoice{"mandelbrot", 4, parse_complex("0.25,-1")}));
  EXPECT_EQ(imported({"Real: 0\nFormula: z^3 - z + c"}).formula.text, "z^3 - z + c");
}

TEST(Locations, FractadynesPixelGivesTheDepthWhereItsZoomOverflows) {
  const std::string text = dyne_center + "upp=0.0e0\nupp_log2=-2000\nzoom=inf\nmax_iter=9\nauto_iter=1";
  EXPECT_NEAR(view_of(imported({text}).framing).log2_spacing(), -2000, 1e-9);
  EXPECT_FALSE(imported({text}).iteration.max_iter);
  EXPECT_THAT(warnings_of(text), ElementsAre(HasSubstr("1080 pixels high")));
}

TEST(Locations, NoLineThatCouldMoveTheViewIsDroppedInSilence) {
  const std::string kf = "Re: 0\nIm: 1\nColors: 1,2,3,\nSlopeAngle: 45\nZoomSize: 2\nZoom: 1\n";
  EXPECT_THAT(warnings_of(kf), IsEmpty());
  const std::vector<std::array<std::string, 2>> cases{{kf, "Magnification: 615"},
                                                      {"Re: 0\nIm: 1\nZoom: 2\n", "Mag: 2^45"},
                                                      {"Re: 0\nIm: 1\n", "Location: page 3"},
                                                      {"Real: 3\nImag: 0\n", "Center=1,2"},
                                                      {"Real: 3\nImag: 0\n", "Type: Burning Ship"},
                                                      {kf, "at a depth of 1e30"},
                                                      {"Re: 0\nIm: 1\n", "Zom: 5"},
                                                      {"Re: 0\nIm: 1\n", "Radius: 1e-5"},
                                                      {"Real = 0\nImag = 0\n", "Julia Re = 0.3"},
                                                      {"Real = 0\nImag = 0\n", "Zoum = 0.3"},
                                                      {rust_spiral, "rotation=30"},
                                                      {dyne_center, "angle=30"},
                                                      {"location.real = '1'\n", "zoom=30"},
                                                      {"A {\n type=mandel\n", "viewwindows=2/1 }"}};
  for (const auto& [text, line] : cases) {
    EXPECT_THAT(warnings_of(text + line),
                ElementsAre(AllOf(StartsWith(fmt::format("a:{}: ", std::ranges::count(text, '\n') + 1)),
                                  HasSubstr(line.substr(0, 6)), HasSubstr("ignored"))));
  }
  EXPECT_THAT(warnings_of(drill_spiral + "zom = 3"), ElementsAre(HasSubstr("location.zom")));
  EXPECT_THAT(warnings_of("x = -0.7, y = 0.1, r = 0.003"), ElementsAre(StartsWith("a:1: \"r = 0.003\" is ignored")));
}

TEST(Locations, HalfACenterGetsAWarningUnlessAnEarlierFileHasTheRest) {
  EXPECT_THAT(warnings_of("Re = -0.7453\nZoom = 615"), ElementsAre(HasSubstr("no imaginary part")));
  EXPECT_THAT(warnings_of("imag = '0.5'"), ElementsAre(HasSubstr("no real part")));
  std::vector<std::string> warnings;
  EXPECT_EQ(imported({drill_spiral, "Re = -0.75"}, &warnings).framing.center, parse_complex("-0.75,0.1127"));
  EXPECT_THAT(warnings, IsEmpty());
}

TEST(Locations, APointAloneIsACenter) {
  for (const char* text : {"-0.7453, 0.1127", "-0.7453 + 0.1127i\n", "(-0.7453+0.1127j)"})
    EXPECT_EQ(imported({text}).framing.center, parse_complex("-0.7453,0.1127")) << text;
  for (const char* text : {"-0,75", "0.1127", "Real: -0.74\n53, 0.1"}) EXPECT_NE(refusal_of(text), "accepted") << text;
}

TEST(Locations, WhatIsAmbiguousOrUnsupportedIsRefusedByLine) {
  const std::vector<std::array<std::string, 3>> refusals{
      {"Real: -0.74\n5312\nImag: 0", "2", "join them"},
      {"[location]\nreal = -0.74\n5312\ndepth = 9", "3", "join them"},
      {"Real: -0,74\nImag: 0", "1", "decimal point"},
      {"Real: 1\nX: 2", "2", "line 1"},
      {"Real - 0.75\nImag - 0.1", "1", "not a number"},
      {"Julia: Re = 0.3, Im = 0.5", "1", "imaginary part"},
      {"Real: -0.74\nImag: 0.1\nColors: 1,2,3,", "1", "Re: and Im:"},
      {"zoom = 5", "1", "under [view]"},
      {rust_spiral + "frame_offset = 3", "5", "set it to 0"},
      {dyne_center + "fractal=Sierpinski", "5", "not known"},
      {dyne_center + "julia=1", "5", "julia_c_re"}};
  for (const auto& [text, line, cause] : refusals)
    EXPECT_THAT(refusal_of(text), AllOf(StartsWith("a:" + line + ": "), HasSubstr(cause)));
}

TEST(Locations, LabelsInsideASceneAreNoPastedText) {
  EXPECT_EQ(imported({"formula.formula = '''\nx = z^2;\ny = x + 1;\ny + c'''"}).formula.text,
            "x = z^2;\ny = x + 1;\ny + c");
}

TEST(OtherFormats, AreRefusedByName) {
  EXPECT_THAT(refusal_of(";saved\n(initstate)\n(view -0.7 0.1 0.5 0.5)"), HasSubstr("XaoS"));
  EXPECT_THAT(refusal_of("gnofract4d parameter file\nversion=4.0\nx=0.1\n[function]\n"), HasSubstr("Gnofract 4D"));
  EXPECT_THAT(refusal_of("A {\nfractal:\n title=\"A\"\nmapping:\n center=0/0 magn=1\ngradient:\n index=0 color=0\n}"),
              HasSubstr("(.upr)"));
  EXPECT_THAT(refusal_of(std::string("KFB\0\1\0\2", 7), "A.KFB"), HasSubstr("iteration map"));
  EXPECT_THAT(refusal_of("GIMP Palette\n1 2 3"), HasSubstr("--palette"));
  EXPECT_THAT(refusal_of(std::string("PK\3\4\0\0\1", 7), "a.npz"), HasSubstr("carry no scene"));
}

TEST(Counts, APointBeforeThreeZerosGetsBothReadingsFromAnySource) {
  const auto both = AllOf(HasSubstr("read as 50,"), HasSubstr("50000"));
  for (const char* text : {"iteration.max_iter = '50.000'", "Iterations: 50.000", "bailout.iterations = 50.000",
                           "Max iter = 50.000", "A { type=mandel maxiter=50.000 }"}) {
    EXPECT_THAT(warnings_of(text), ElementsAre(AllOf(StartsWith("a: "), both))) << text;
    EXPECT_EQ(imported({text}).iteration.max_iter, 50U);
  }
  std::vector<std::string> warnings;
  const std::map<std::string, std::string> flags{{"max-iter", "50.000"}, {"zoom", "2.000"}, {"samples", "4.0"}};
  Scene scene;
  apply_settings(scene_settings(), flags, scene, [&](std::string_view warning) { warnings.emplace_back(warning); });
  EXPECT_THAT(warnings, ElementsAre(both));
}

}  // namespace
}  // namespace escapade
