#include <gmock/gmock.h>

#include "base/error.hpp"
#include "color/kf_text.hpp"
#include "color/palette.hpp"
#include "support/scratch_folder.hpp"

namespace escapade {
namespace {

using Keys = std::vector<unsigned>;

Palette palette_from(const std::string& name, std::string_view bytes) {
  const ScratchFolder folder;
  write_file(folder / name, bytes);
  return parse_palette(folder / name);
}

std::string refusal_of(const std::string& name, std::string_view bytes) {
  try {
    palette_from(name, bytes);
  } catch (const InputError& error) {
    return error.what();
  }
  return "accepted";
}

// At 0, 1/4, 1/2 and 3/4.
Keys quarters_of(const std::string& segment) {
  const Keys keys = palette_from("a.ggr", "GIMP Gradient\nName: A\n1\n" + segment).keys;
  return {keys.at(0), keys.at(256), keys.at(512), keys.at(768)};
}

TEST(KfText, EntriesKeepTheirLinesAndWholeValues) {
  const std::string digits(100'000, '7');
  std::vector<std::string> found;
  for (const KfEntry& entry : kf_entries("Found by the sea\n# Re: 1\n\nRe: 0." + digits +
                                             "\nMultiColors:\n Zoom :\t1E5 # deep\n"
                                             "GLSL: a\\ #\\ b\\\\n\\nRe:\\ 2\nx = 1;\nPower: 3",
                                         "a.kfr")) {
    found.push_back(fmt::format("{} {}={}", entry.line, entry.key, entry.value));
  }
  EXPECT_EQ(found, (std::vector<std::string>{"4 Re=0." + digits, "5 MultiColors=", "6 Zoom=1E5",
                                             "7 GLSL=a # b\\n\nRe: 2\nx = 1;", "9 Power=3"}));
}

TEST(PaletteFile, KallesFraktalerListsBlueFirst) {
  const Palette palette = palette_from("a.kfp", "IterDiv: 1\r\nColors: 1,2,3,255,0,16,\r\nMultiColors: \r\n");
  EXPECT_EQ(palette.keys, (Keys{0x030201, 0x1000ff}));
  EXPECT_EQ(palette.blend, Blend::Cosine);
  EXPECT_EQ(kf_palette("1, 2, 3").keys, Keys{0x030201});
}

TEST(PaletteFile, AMapHasSixBitLevelsAndNoBlend) {
  const Palette palette =
      palette_from("a.map", "Title\n252 168 84 sand\nmore on sand\n255\t3\t256\n\n; x\n4,0,0\nend\n");
  EXPECT_EQ(palette.keys, (Keys{0xffaa55, 0xffaa55, 0xff0000, 0x040000}));
  EXPECT_EQ(palette.blend, Blend::None);
  std::string long_map;
  for (int line = 0; line < 256; ++line) long_map += "0 0 252\n";
  EXPECT_EQ(palette_from("a.map", long_map + "0 252 0\n1 2\n").keys, Keys(256, 0xff));
}

TEST(PaletteFile, EachBlendOfAGradientFollowsItsCurve) {
  const auto blues = [](int blend) { return quarters_of(fmt::format("0 0.25 1  0 0 0 1  0 0 0.8 1  {} 0", blend)); };
  // The linear blend is at 1/2, 2/3 and 5/6 of 204, and the curved one is a square root.
  EXPECT_EQ(blues(0), (Keys{0, 102, 136, 170}));
  EXPECT_EQ(blues(1), (Keys{0, 102, 144, 177}));
  EXPECT_EQ(blues(2), (Keys{0, 102, 153, 190}));
  EXPECT_EQ(blues(3), (Keys{0, 177, 192, 201}));
  EXPECT_EQ(blues(4), (Keys{0, 27, 52, 91}));
  EXPECT_EQ(blues(5), (Keys{0, 204, 204, 204}));
}

TEST(PaletteFile, AGradientTurnsItsHueEitherWay) {
  EXPECT_EQ(quarters_of("0 0.5 1  0.8 0 0 1  0.8 0 0 1  0 1"), (Keys{0xcc0000, 0x66cc00, 0x00cccc, 0x6600cc}));
  EXPECT_EQ(quarters_of("0 0.5 1  0.8 0 0 1  0.8 0 0 1  0 2"), (Keys{0xcc0000, 0x6600cc, 0x00cccc, 0x66cc00}));
  EXPECT_EQ(quarters_of("0 0.5 1  0 0 1 1  0 1 0 1  0 1"), (Keys{0x0000ff, 0xff00ff, 0xff0000, 0xffff00}));
  EXPECT_EQ(quarters_of("0 0.5 1  0 0 1 1  0 1 0 1  0 2")[2], 0x00ffffU);
}

TEST(PaletteFile, AGradientLiesOverBlackAndKnowsGimpsOwnColors) {
  EXPECT_EQ(quarters_of("0 0,5 1  1 1 1 0,8  1 1 1 0  0 0"), (Keys{0xcccccc, 0x999999, 0x666666, 0x333333}));
  EXPECT_EQ(quarters_of("0 0.5 1  1 0 0 1  1 0 0 1  5 0 1 3"), (Keys{0, 0, 0xffffff, 0xffffff}));
  EXPECT_EQ(quarters_of("0 0.5 1  1 0 0 1  1 0 0 1  5 0 0 4"), (Keys{0xff0000, 0xff0000, 0, 0}));
}

TEST(PaletteFile, AGradientKeepsAHardEdgeAndSkipsAnEmptySegment) {
  Keys expected(1024, 0x0000ff);
  std::fill_n(expected.begin(), 308, 0xff0000);
  EXPECT_EQ(palette_from("a.ggr",
                         "GIMP Gradient\n3\n0 0 0.3 1 0 0 1 1 0 0 1 1 0\n0.3 0.3 0.3 0 1 0 1 0 1 0 1 0 0\n"
                         "0.3 1 1 0 0 1 1 0 0 1 1 1 0\n")
                .keys,
            expected);
}

TEST(PaletteFile, AnyNameAndEncodingReadsAlike) {
  for (const auto& [extension, text] : {std::pair<std::string, std::string>{"KFR", "Re: 0\nColors: 0,0,255,\n"},
                                        {"Map", "252 0 0\n"},
                                        {"GGR", "GIMP Gradient\n1\n0 0.5 1 1 0 0 1 1 0 0 1 0 0\n"}}) {
    std::string wide = "\xff\xfe";
    for (const char letter : "# a comment\r\n" + text) wide += {letter, '\0'};
    for (const std::string& name : {"Jo's \"red\" one." + extension, std::string("red.txt"), std::string("red")}) {
      for (const std::string& bytes : {text, wide, "; \xa9 Jo\r\n" + text + '\x1a'}) {
        EXPECT_EQ(palette_from(name, bytes).keys.at(0), 0xff0000U) << name;
      }
    }
  }
}

TEST(PaletteFile, AnErrorGivesTheLineAndTheCause) {
  const std::string head = "GIMP Gradient\nName: A\n";
  const std::vector<std::array<std::string, 3>> cases{
      {"a.kfp", "Re: 0\nColors: 1,2,3,4,", "a.kfp:2: Colors: the list has 4 numbers"},
      {"a.kfp", "Colors: 1,256,3", "a.kfp:1: Colors: number 2 of the list is 256"},
      {"a.kfp", "Colors: 1,2,3,\n4,5,6,", "a.kfp:2: 4,5,6, has no key"},
      {"a.kfp", "\nColors = 1,2,3", "a.kfp:2: Colors has no colon"},
      {"a.kfr", "Power: 2", "no Colors line"},
      {"a.map", "1 2 3\r\n\r\n4 5\r\n", "a.map:3: \"4 5\" is not a color"},
      {"a.map", "0.5 0.5 0.5", "a.map:1: "},
      {"a.map", "", "no color"},
      {"a.map", std::string("abcd\0efg", 8), "binary"},
      {"a.map", std::string((8U << 20) + 1, '\n'), "limit of 8 MiB"},
      {"a.ggr", "GIMP Palette\n", "a.ggr:1: this is not a gradient"},
      {"a.ggr", head + "0\n", "a.ggr:3: 0 is not a count"},
      {"a.ggr", head + "9e99\n0 0.5 1 0 0 0 1 1 1 1 1 0 0\n", "a.ggr:4: the gradient ends early"},
      {"a.ggr", head + "1\n0 0.5 1 nan 0 0 1 1 1 1 1 0 0\n", "a.ggr:4: column 4 is not a number"},
      {"a.ggr", head + "1\n0 0.5 1 0 0 0 1 1 1 1 1 6 0\n", "a.ggr:4: the blend is 6"},
      {"a.ggr", head + "1\n0.2 0.5 1 0 0 0 1 1 1 1 1 0 0\n", "a.ggr:4: the segment starts at 0.2"},
      {"a.ggr", head + "1\n0 2 1 0 0 0 1 1 1 1 1 0 0\n", "a.ggr:4: the positions are 0, 2 and 1"},
      {"a.ggr", head + "1\n0 0.5 0.7 0 0 0 1 1 1 1 1 0 0\n", "a.ggr:4: the last segment ends at 0.7"},
      {"a.txt", "Dear Jo,", "not a palette or a picture"}};
  for (const auto& [name, bytes, message] : cases) EXPECT_THAT(refusal_of(name, bytes), testing::HasSubstr(message));
}

TEST(MapFile, AColorBehindATerminalsCodeIsNotTakenForANote) {
  EXPECT_THAT(refusal_of("a.map", "\x1b[31m0 0 0\x1b[0m\n4 4 4"), testing::HasSubstr("a.map:1: "));
}

TEST(GplFile, GivesItsColorsInOrderUnderAnyName) {
  const std::string text = "GIMP Palette\r\nName: Own 2\r\nColumns: 3\r\n#\r\n  0   0  64\tnavy: 1\r\n255 128 1\r\n";
  for (const char* name : {"a.GPL", "a.txt"}) EXPECT_EQ(palette_from(name, text).keys, (Keys{0x000040, 0xff8001}));
  EXPECT_THAT(refusal_of("a.gpl", text + "256 0 0"), testing::HasSubstr("a.gpl:7: "));
}

TEST(UgrFile, ColorsLieAtTheirIndicesAroundTheRing) {
  const ScratchFolder folder;
  write_file(folder / "a.ugr",
             "One {\ngradient:\n title=\"a; } index=7\" index=-100 color=4194304 index=100\n color=33023\n"
             "opacity:\n index=0 opacity=255 color=5\n}\nSea two {\ngradient:\n index=0 color=255\n}");
  const Palette first = parse_palette(folder / "a.ugr");
  EXPECT_EQ(key_texts(first), (std::vector<std::string>{"#ff8000@0.25", "#000040@0.75"}));
  EXPECT_THAT(first.warning, testing::HasSubstr("first of 2"));
  const Palette second = parse_palette(folder / "a.ugr#sea two");
  EXPECT_EQ(std::tuple(second.keys, second.warning, second.file),
            std::tuple(Keys{0xff0000}, "", std::string(folder / "a.ugr")));
}

TEST(ParFile, AGapIsFilledWithTheNearestSixBitLevels) {
  for (unsigned gap = 2; gap < 255; gap += 12) {
    const Keys keys = palette_from("a.par", fmt::format("A {{ colors=00A<{}>00z }}", gap)).keys;
    ASSERT_EQ(keys.size(), gap + 2);
    for (std::size_t i = 0; i < keys.size(); ++i)
      ASSERT_EQ(keys[i], std::lround(std::round(10 + 53.0 * static_cast<double>(i) / (gap + 1)) * 255 / 63)) << gap;
  }
}

TEST(RustFractalFile, ListsRedGreenAndBlue) {
  EXPECT_EQ(palette_from("a.toml", "palette = [\n 1, 2, 3, # dark\n 255, 0, 0,\n]").keys, (Keys{0x010203, 0xff0000}));
  EXPECT_THAT(refusal_of("a.toml", "[look]\npalette = ['000', 'fff']"), testing::HasSubstr("if it is a scene"));
}

}  // namespace
}  // namespace escapade
