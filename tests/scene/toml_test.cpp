#include "scene/scene_file.hpp"

#include <gmock/gmock.h>
#include <sys/resource.h>
#include <zlib.h>

#include <cmath>
#include <map>
#include <random>

#include "base/error.hpp"
#include "image/sink.hpp"
#include "interop/load_scene.hpp"
#include "scene/settings.hpp"
#include "support/scratch_folder.hpp"

namespace escapade {
namespace {

using namespace std::string_literals;
using testing::AllOf;
using testing::ElementsAre;
using testing::HasSubstr;
using testing::StartsWith;
using testing::ThrowsMessage;

const std::string fixtures = ESCAPADE_TESTS_FOLDER "/scene/fixtures/";

Scene scene_in(const std::vector<std::string>& texts, const std::map<std::string_view, std::string>& flags = {}) {
  std::vector<SceneSource> sources;
  sources.reserve(texts.size());
  for (const std::string& text : texts) sources.push_back({"a.toml", text, ""});
  return scene_of(sources, [&](Scene& scene) { apply_settings(scene_settings(), flags, scene); });
}

Scene scene_at(const std::string& path) { return scene_of(std::vector{read_scene_source(path)}); }

void write_picture(const std::string& path, const std::string& scene) {
  const auto sink = open_sink(path, {1, 1});
  sink->begin({{1, 1}, 8, scene});
  sink->write({.height = 1, .colors = std::vector<std::uint8_t>{255, 136, 0}});
  sink->commit();
}

// The fixtures stand for users' files: they never change, and every release opens them.
TEST(SceneFile, FormatOneStillOpens) {
  for (const char* name : {"format-1.toml", "format-1.png"}) {
    const auto [framing, formula, iteration, look, survey, period, look_in_1_0, warnings] = scene_at(fixtures + name);
    EXPECT_EQ(framing.center->text(), "-0.12345678901234567890123456789,0.25");
    EXPECT_EQ(std::tuple(framing.zoom->text(), framing.rotate, *framing.size), std::tuple("2.5", 12.5, Size{24, 16}));
    EXPECT_EQ(formula, (FormulaChoice{"mandelbrot", 3, parse_complex("-0.4,0.6")}));
    EXPECT_EQ(iteration, (IterationSettings{std::nullopt, 4, false, 1e-12, Precision::Double}));
    EXPECT_THAT(look.palette.keys, ElementsAre(0x001122, 0xff8800, 0xffffff));
    EXPECT_EQ(std::tuple(look.coloring, look.palette_scale, look.palette_offset, look.interior),
              std::tuple(Coloring::Histogram, 1.5, -0.25, 0x102030U));
    EXPECT_EQ(std::tuple(look.relief, look.samples, look.depth, look.dither), std::tuple(0.6, 4U, 16U, false));
    EXPECT_EQ(survey.value().max_iter, 2048U);
    EXPECT_THAT(survey->quantiles, ElementsAre(0.5, 3.25, 17.125));
  }
}

Scene random_scene(std::mt19937_64& random) {
  const auto real = [&] {
    return std::ldexp(static_cast<double>(random() >> 11), -53 - static_cast<int>(random() % 9));
  };
  const auto exact = [&] { return Decimal(fmt::format("0.{}{}1e-{}", random(), random(), random() % 500)); };
  const auto maybe = [&](auto value) { return random() % 2 == 0 ? std::optional(value) : std::nullopt; };
  Scene scene;
  scene.framing = {maybe(ExactComplex{exact(), exact()}), maybe(Decimal("3e5000")), real()};
  if (random() % 3 == 0) scene.framing = {.extent = Extent{Decimal("-2"), exact(), Decimal("1"), exact()}};
  scene.framing.side = maybe(300U);
  scene.formula.text = "z";
  for (int i = 0; i < 20; ++i) scene.formula.text += static_cast<char>(random() % 128);
  scene.formula = {scene.formula.text + "\u00b2", maybe(7U), maybe(ExactComplex{exact(), exact()})};
  scene.iteration = {maybe(1 + random() % most_steps), 1 + real(), random() % 2 == 0, real() / 1e3,
                     maybe(Precision::Single)};
  scene.look = {.palette_scale = 1 + real(), .palette_offset = -real(), .relief = real()};
  if (random() % 2 == 0) scene.look.palette = {"", std::vector<unsigned>(1 + random() % 40, random() % 0x1000000)};
  scene.survey = Survey{1 + random() % most_steps, std::vector<double>(random() % 40)};
  std::ranges::generate(scene.survey->quantiles, [&] { return 1e15 * real(); });
  std::ranges::sort(scene.survey->quantiles);
  return scene;
}

TEST(SceneFile, AWrittenSceneReadsBackTheSameOverAnyOther) {
  std::mt19937_64 random(1);
  for (int trial = 0; trial < 200; ++trial) {
    const Scene scene = random_scene(random);
    const std::string text = to_toml(scene);
    const Scene again = scene_in({to_toml(random_scene(random)), text});
    ASSERT_EQ(to_toml(again), text);
    ASSERT_EQ(std::tie(again.formula, again.iteration, again.framing.center, again.framing.extent, again.look.relief),
              std::tie(scene.formula, scene.iteration, scene.framing.center, scene.framing.extent, scene.look.relief));
    ASSERT_EQ(again.survey.value().quantiles, scene.survey->quantiles);
  }
}

TEST(SceneFile, EverySpellingKeepsEveryDigit) {
  const std::string re = "-0." + std::string(400, '7');
  const std::string plain =
      "[view]\ncenter = [" + re + ", 1e-900] # it's 1.5\nzoom = 1e5000\n[iteration]\nmax_iter = 1e6\n";
  std::string windows = "\xef\xbb\xbf";
  std::string little = "\xff\xfe";
  std::string big = "\xfe\xff";
  for (const char letter : plain) {
    windows += letter == '\n' ? "\r\n"s : std::string{letter};
    little += {letter, '\0'};
    big += {'\0', letter};
  }
  for (const std::string& text :
       {plain, windows, little, big,
        "view = {center = '" + re + ",1e-900', zoom = 10e4999}\niteration.max-iter = 1_000_000",
        "[View]\nCenter = " + re + ", 1E-900\nzoom = '''1e5000'''\n[iteration]\nmax-iter = \"1000000\"",
        "[view]\ncenter = [\n'" + re + "', # 1\n+1e-900,\n]\nzoom=1e+5000#\n[iteration]\nmax_iter=1000000"}) {
    const Scene scene = scene_in({text});
    EXPECT_EQ(scene.framing.center->text(), re + ",1e-900");
    EXPECT_EQ(scene.framing.zoom->text(), "1e5000");
    EXPECT_EQ(scene.iteration.max_iter, 1'000'000U);
  }
}

TEST(SceneFile, AMistakeIsToldWithItsLineAndItsFix) {
  const std::vector<std::array<std::string, 3>> mistakes{
      {"[view]\ncentre = '0,0'", ":2: ", "did you mean center?"},
      {"\n\n[veiw]", ":3: ", "did you mean [view]?"},
      {"[view]\nmax-iter = 5", ":2: ", "under [iteration]"},
      {"zoom = 5", ":1: ", "under [view]"},
      {"[look]\nformat = 1", ":2: ", "at the top"},
      {"[view]\nzoom = 2,5", ":2: zoom = 2,5", "decimal point"},
      {"[view]\nzoom = nan", ":2: ", "finite"},
      {"[view.zoom]", ":1: ", "not a table"},
      {"[[view]]", ":1: ", "[view]"},
      {"[look]\npalette = ember", ":2: ", "quotes"},
      {"[look]\ninterior = #ffffff", ":2: ", "quotes"},
      {"[view]\nzoom = 1\nzoom = 2", ":3: ", "once"},
      {"[iteration]\nmax_iter = 1\nmax-iter = 2", ":3: ", "line 2"},
      {"[view]\nzoom = 1\nextent = [0, 1, 0, 1]", ":3: ", "only one"},
      {"format = 2\nlens = 1", ":1: ", "update escapade"},
      {"[survey]\nmax_iter = 5", ":2: ", "quantiles"},
      {"[survey]\nmax_iter = 5\nquantiles = [2, 1]", ":3: ", "rising"},
      {R"(look.palette = "C:\Users\a.png")", ":1: ", "single quotes"},
      {"# nothing", ": ", "empty"},
      {std::string("\0\1\2\0\0\xfe", 6), ": ", "binary data"}};
  for (const auto& mistake : mistakes) {
    EXPECT_THAT([&] { scene_in({mistake[0]}); },
                ThrowsMessage<InputError>(AllOf(StartsWith("a.toml" + mistake[1]), HasSubstr(mistake[2]))));
  }
}

TEST(Settings, ApplyInTheTablesOrderAndNameABadValue) {
  using Pairs = std::vector<std::pair<std::string, std::string>>;
  Scene scene;
  const Pairs given{{"power", "3"}, {"order", "morton"}, {"formula", "tricorn"}, {"power", "4"}};
  EXPECT_THAT(apply_settings(scene_settings(), given, scene), ElementsAre("formula", "power", "power"));
  EXPECT_EQ(scene.formula, (FormulaChoice{"tricorn", 4}));
  const Pairs mistaken{{"samples", "0"}};
  EXPECT_THAT([&] { apply_settings(scene_settings(), mistaken, scene); },
              ThrowsMessage<InputError>("samples = 0: use a whole number from 1 to 4096, or auto"));
}

// Stored digests depend on these texts.
TEST(Settings, GoIntoTheKeyOfWhatTheyAffect) {
  const Scene scene =
      scene_in({}, {{"mirror", "on"}, {"size", "9x9"}, {"power", "3"}, {"depth", "16"}, {"relief", "on"}});
  EXPECT_EQ(survey_key(scene), "mirror=true\npower=3\n");
  EXPECT_EQ(look_key(scene), "relief=0.6\ndepth=16\n");
  for (const Setting<Scene>& row : scene_settings()) EXPECT_NE(row.affects, Affects::Nothing) << row.name;
}

TEST(SceneSources, APartOfAViewOverAnExtentKeepsTheRest) {
  const std::string extent = "view.extent = '-1." + std::string(60, '0') + "1,3,0.25,0.75'";
  const Framing turned = scene_in({extent}, {{"rotate", "30"}}).framing;
  EXPECT_EQ(turned.center->text(), "0." + std::string(61, '9') + "5,0.5");
  EXPECT_EQ(turned.zoom->text(), "8");
  EXPECT_EQ(turned.size, (Size{1920, 240}));
  EXPECT_FALSE(turned.extent);
  EXPECT_EQ(scene_in({"view.extent = [1, -1, 1, -1]", "view.zoom = 3"}).framing.rotate, 180);
  EXPECT_FALSE(scene_in({"view.zoom = 3", extent}).framing.zoom);
}

TEST(SceneSources, TheLaterOfSizeAndSideCounts) {
  EXPECT_THAT(to_toml(scene_in({"view.size = 400x100", "view.side = 10"})), HasSubstr("size = \"20x5\""));
  EXPECT_THAT(to_toml(scene_in({"view.side = 10", "view.size = 400x100"})), HasSubstr("size = \"400x100\""));
}

TEST(SceneSources, AnotherFormulaDropsThePower) {
  const std::string cubic = "formula = {power = 3, formula = 'tricorn'}";
  EXPECT_EQ(scene_in({cubic}, {{"formula", "tricorn"}}).formula.power, 3U);
  EXPECT_FALSE(scene_in({cubic}, {{"formula", "z^2 + c"}}).formula.power);
}

TEST(SceneSources, ASurveyLastsOnlyWhileItDescribesTheScene) {
  const std::string file = read_file(fixtures + "format-1.toml");
  EXPECT_TRUE(scene_in({file, "look.palette = 'ember'"}, {{"size", "9x9"}, {"zoom", "2.50"}}).survey);
  for (const auto& [flag, value] : std::map<std::string_view, std::string>{{"center", "0,0"},
                                                                           {"zoom", "3"},
                                                                           {"rotate", "1"},
                                                                           {"extent", "0,1,0,1"},
                                                                           {"julia", "off"},
                                                                           {"bailout", "2"}}) {
    EXPECT_FALSE(scene_in({file}, {{flag, value}}).survey) << flag;
  }
  EXPECT_FALSE(scene_in({"view.zoom = 9", "survey = {max_iter = 5, quantiles = []}"}).survey);
}

TEST(SceneSources, ASurveyIsDroppedWhenItsFileIsEditedUnderIt) {
  const std::string file = to_toml(scene_at(fixtures + "format-1.toml"));
  const auto survives = [&](std::string_view old_text, std::string_view new_text) {
    return scene_in({std::string(file).replace(file.find(old_text), old_text.size(), new_text)}).survey.has_value();
  };
  EXPECT_TRUE(survives("zoom = \"2.5\"", "zoom = 25e-1 # nearer"));
  EXPECT_TRUE(survives("24x16", "240x160"));
  EXPECT_TRUE(survives("histogram", "bands"));
  EXPECT_FALSE(survives("789,0.25", "788,0.25"));
  EXPECT_FALSE(survives("rotate = 12.5", ""));
  EXPECT_FALSE(survives("mandelbrot", "tricorn"));
  EXPECT_FALSE(survives("max_iter = \"auto\"", "max_iter = 9"));
}

// Users' files hold such digests, so a new setting must not change this one. It is the CRC-32 of "zoom=\"615\"\n".
TEST(SceneSources, ADigestCoversOnlyWhatDiffersFromTheDefaults) {
  const std::string survey = "survey = {digest = '1f332571', max_iter = 5, quantiles = []}\nview.zoom = 615\n";
  EXPECT_TRUE(scene_in({survey}).survey);
  EXPECT_TRUE(scene_in({survey + "iteration.bailout = 2"}).survey);
  EXPECT_FALSE(scene_in({survey + "iteration.bailout = 3"}).survey);
}

TEST(SceneSources, APalettePathStartsAtItsSceneFile) {
  const ScratchFolder folder;
  write_picture(folder / "orange.png", "");
  write_file(folder / "a.toml", "look.palette = 'orange.png'");
  EXPECT_THAT(to_toml(scene_at(folder / "a.toml")), HasSubstr("palette = [\"#ff8800\"]"));
}

TEST(SceneSources, APictureGivesBackItsSceneWhateverItsName) {
  const ScratchFolder folder;
  const std::string scene = "view.center = '0." + std::string(200'000, '3') + ",0'";
  for (const char* name : {"a.png", "a.jpg"}) {
    write_picture(folder / name, scene);
    std::filesystem::rename(folder / name, folder / "a.toml");
    EXPECT_EQ(read_scene_source(folder / "a.toml").toml, scene);
    write_picture(folder / name, "");
    EXPECT_THAT([&] { scene_at(folder / name); }, ThrowsMessage<InputError>(HasSubstr("holds no scene")));
  }
}

TEST(SceneSources, ASceneThatAnOptimizerPackedAndMovedIsFound) {
  const ScratchFolder folder;
  write_picture(folder / "a.png", "");
  const std::string png = read_file(folder / "a.png");
  const auto word = [](uLong n) { return std::string{char(n >> 24), char(n >> 16), char(n >> 8), char(n)}; };
  const auto bytes = [](std::string& text) { return reinterpret_cast<Bytef*>(text.data()); };
  std::string scene = "view.zoom = 7";
  std::string packed(100, '\0');
  uLongf length = packed.size();
  ASSERT_EQ(compress(bytes(packed), &length, bytes(scene), scene.size()), Z_OK);
  packed.resize(length);
  for (std::string chunk :
       {"tEXtescapade\0"s + scene, "zTXtescapade\0\0"s + packed, "iTXtescapade\0\1\0en\0\0"s + packed}) {
    const std::string framed = word(chunk.size() - 4) + chunk + word(crc32_z(0, bytes(chunk), chunk.size()));
    write_file(folder / "b.png", std::string(png).insert(png.size() - 12, framed));
    EXPECT_EQ(read_scene_source(folder / "b.png").toml, scene);
  }
}

TEST(SceneSources, ADamagedPngNeverGivesAnotherScene) {
  const ScratchFolder folder;
  const std::string png = read_file(fixtures + "format-1.png");
  const std::size_t start = png.find("iTXt") - 4;
  for (std::size_t at = start; at < png.find("IDAT") - 4; at += at < start + 24 ? 1 : 7) {
    std::string flipped = png;
    flipped[at] ^= 1;
    for (const std::string& damaged : {flipped, png.substr(0, at)}) {
      write_file(folder / "a.png", damaged);
      EXPECT_THROW(read_scene_source(folder / "a.png"), InputError) << at;
    }
  }
}

TEST(SceneSources, AChunkThatClaimsGigabytesTakesNoMemoryForThem) {
  const ScratchFolder folder;
  const auto peak_mib = [] {
    rusage usage{};
    getrusage(RUSAGE_SELF, &usage);
    return usage.ru_maxrss / 1024;
  };
  const std::string signature_and_header = read_file(fixtures + "format-1.png").substr(0, 33);
  const auto before = peak_mib();
  for (const char* type : {"tEXt", "zTXt", "iTXt", "sPLT", "pCAL", "sCAL", "eXIf", "iCCP"}) {
    write_file(folder / "a.png", signature_and_header + "\x7f\0\0\0"s + type);
    EXPECT_THAT([&] { read_scene_source(folder / "a.png"); }, ThrowsMessage<InputError>(HasSubstr("ends early")));
    EXPECT_LT(peak_mib() - before, 100) << type;
  }
}

TEST(SceneSources, DamagedTextIsReadOrRefusedAsInput) {
  const std::string file = read_file(fixtures + "format-1.toml");
  constexpr std::string_view letters = "\"'[]{}=,.#\\\n\r 0-e\xc3";
  std::mt19937 random(2);
  int refused = 0;
  for (int trial = 0; trial < 2000; ++trial) {
    std::string text = file;
    text.replace(random() % text.size(), random() % 3, 1 + random() % 3, letters[random() % letters.size()]);
    try {
      const std::string written = to_toml(scene_in({text}));
      ASSERT_EQ(to_toml(scene_in({written})), written);
    } catch (const InputError& error) {
      ASSERT_THAT(error.what(), StartsWith("a.toml:"));
      ++refused;
    }
  }
  EXPECT_GT(refused, 1000);
}

TEST(SceneSources, AnEndlessFileIsRefused) {
  EXPECT_THAT([] { read_scene_source("/dev/zero"); }, ThrowsMessage<InputError>(HasSubstr("8 MiB")));
}

}  // namespace
}  // namespace escapade
