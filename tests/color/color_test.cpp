#include <gmock/gmock.h>

#include <cmath>
#include <random>

#include "base/error.hpp"
#include "color/palette.hpp"
#include "support/scratch_folder.hpp"

namespace escapade {
namespace {

using testing::ElementsAre;

double gap(LinearRgb one, LinearRgb other) {
  return std::hypot(one.red - other.red, one.green - other.green, one.blue - other.blue);
}

TEST(Palette, KeysLieAtTheirPlaces) {
  const Palette palette = parse_palette("000@0, f00@0.1, 0f0@.5, 00f@0.5, fff@1");
  const std::vector<LinearRgb> ring = sample_ring(palette, 10'000);
  for (const auto& [index, code] :
       {std::pair(0, 0U), {1000, 0xff0000U}, {4999, 0x00ff00U}, {5000, 0x0000ffU}, {9999, 0xffffffU}})
    EXPECT_LT(gap(ring.at(index), linear_from_hex(code)), 0.002) << index;
  EXPECT_THAT(key_texts(palette), ElementsAre("#000000@0", "#ff0000@0.1", "#00ff00@0.5", "#0000ff@0.5", "#ffffff@1"));
  // Even places give the ring of no places, and one that starts late wraps round.
  const std::vector<LinearRgb> even = sample_ring(parse_palette("012,f80,fff,408"), 64);
  const std::vector<LinearRgb> late = sample_ring(parse_palette("012@0.125,f80@0.375,fff@0.625,408@0.875"), 64);
  for (std::size_t i = 0; i < even.size(); ++i) EXPECT_LT(gap(even[i], late[(i + 8) % 64]), 1e-9) << i;
  for (const char* text : {"000@0,fff", "000,fff@1", "000@0.5,fff@0.2", "000@2", "000@", "000@nan"})
    EXPECT_THROW(parse_palette(text), InputError) << text;
  EXPECT_TRUE(names_palette_file("abc@2x.png"));
}

TEST(Palette, ARampEndsAtItsLastKeyAndDoesNotWrap) {
  for (const char* text : {"000,fff", "000@0.3,fff@0.6"}) {
    const std::vector<LinearRgb> ramp = sample_ring(as_ramp(parse_palette(text)), 1000);
    EXPECT_TRUE(std::ranges::is_sorted(ramp, [](LinearRgb a, LinearRgb b) { return a.green < b.green - 1e-9; }))
        << text;
    EXPECT_EQ(std::pair(to_srgb(ramp.front()), to_srgb(ramp.back())), std::pair(0U, 0xffffffU)) << text;
  }
}

TEST(Oklab, WhiteAndThePrimariesHaveTheirPublishedValues) {
  for (const auto& [code, expected] :
       {std::pair(0xffffffU, Oklab{1, 0, 0}), std::pair(0xff0000U, Oklab{0.62796, 0.22486, 0.12585}),
        std::pair(0x00ff00U, Oklab{0.86644, -0.23389, 0.17950}),
        std::pair(0x0000ffU, Oklab{0.45201, -0.03246, -0.31153}), std::pair(0x808080U, Oklab{0.59987, 0, 0})}) {
    const Oklab color = to_oklab(linear_from_hex(code));
    EXPECT_NEAR(color.lightness, expected.lightness, 1e-5) << code;
    EXPECT_NEAR(color.a, expected.a, 1e-5) << code;
    EXPECT_NEAR(color.b, expected.b, 1e-5) << code;
  }
}

TEST(Oklab, ColorsSurviveARoundTrip) {
  std::mt19937 random(1);
  for (int trial = 0; trial < 1000; ++trial) {
    const LinearRgb light = linear_from_hex(random() & 0xffffffU);
    ASSERT_LT(gap(to_linear(to_oklab(light)), light), 1e-6);
  }
}

TEST(Palette, TheRingHitsItsKeysAndHasNoSeam) {
  constexpr std::size_t steps_between_keys = 200;
  const Palette palette = default_palette();
  const std::vector<LinearRgb> ring = sample_ring(palette, steps_between_keys * palette.keys.size());
  for (std::size_t key = 0; key < palette.keys.size(); ++key) {
    EXPECT_LT(gap(ring[key * steps_between_keys], linear_from_hex(palette.keys[key])), 1e-6) << key;
  }
  for (std::size_t i = 0; i < ring.size(); ++i) ASSERT_LT(gap(ring[i], ring[(i + 1) % ring.size()]), 0.02) << i;
}

TEST(Palette, EachBuiltInOneStartsDarkAndIsBrightInTheMiddle) {
  for (const Palette& palette : built_in_palettes()) {
    if (palette.name == palette_for_roots().name) continue;
    const std::vector<LinearRgb> ring = sample_ring(parse_palette(palette.name), 2);
    EXPECT_LT(to_oklab(ring[0]).lightness, 0.2) << palette.name;
    EXPECT_GT(to_oklab(ring[1]).lightness, 0.85) << palette.name;
  }
}

// Viénot, Brettel and Mollon's projections of linear light for protanopes and deuteranopes.
TEST(Palette, TwoKeepTheirContrastsWithoutRedGreenVision) {
  const auto distance = [](LinearRgb one, LinearRgb other) {
    const Oklab x = to_oklab(one);
    const Oklab y = to_oklab(other);
    return std::hypot(x.lightness - y.lightness, x.a - y.a, x.b - y.b);
  };
  for (const auto& weights : {std::pair(0.11238, 0.00401), std::pair(0.29275, -0.02234)}) {
    const auto seen = [&](LinearRgb light) {
      const double yellow = light.green + weights.first * (light.red - light.green);
      return LinearRgb{yellow, yellow, light.blue + weights.second * (light.red - light.green)};
    };
    for (const char* name : {"cobalt", "silver"}) {
      const std::vector<LinearRgb> ring = sample_ring(parse_palette(name), 32);
      for (const LinearRgb& one : ring) {
        for (const LinearRgb& other : ring)
          ASSERT_GE(distance(seen(one), seen(other)), 0.7 * distance(one, other) - 0.01) << name;
      }
    }
  }
}

TEST(Palette, AListTakesEveryHexSpelling) {
  EXPECT_THAT(parse_palette("#F80, 012,#a1b2c3 0x000001").keys, ElementsAre(0xff8800, 0x001122, 0xa1b2c3, 1));
  for (const LinearRgb& light : sample_ring(parse_palette("f80"), 5)) EXPECT_EQ(to_srgb(light), 0xff8800U);
  std::string long_list;
  for (int i = 0; i < 1024; ++i) long_list += "fff,";
  EXPECT_EQ(parse_palette(long_list).keys.size(), 1024U);
  EXPECT_THROW(parse_palette(long_list + "fff"), InputError);
  for (const char* text : {"", ",", "#ff", "fff,-ff", "#ff88000", "fff,ggg", "embers", "missing.png"}) {
    EXPECT_THROW(parse_palette(text), InputError) << text;
  }
}

TEST(Palette, APictureIsAveragedInLinearLightAcrossItsLongerSide) {
  using namespace std::string_literals;
  const ScratchFolder folder;
  const auto keys_of = [&](const std::string& bytes) {
    write_file(folder / "a.pgm", bytes);
    return parse_palette(folder / "a.pgm").keys;
  };
  // Half the light is 188 in sRGB.
  EXPECT_THAT(keys_of("P5 3 2 255\n\0\0\xff\0\xff\xff"s), ElementsAre(0, 0xbcbcbc, 0xffffff));
  EXPECT_THAT(keys_of("P5 2 3 255\n\0\0\0\xff\xff\xff"s), ElementsAre(0, 0xbcbcbc, 0xffffff));
  EXPECT_EQ(keys_of("P5 1000 1 255\n" + std::string(1000, 'A')), std::vector<unsigned>(256, 0x414141));
  EXPECT_THAT([&] { keys_of("P5 30000 30000 255\n"); },
              testing::ThrowsMessage<InputError>(testing::HasSubstr("30000x30000")));
  EXPECT_THROW(keys_of("not a picture"), InputError);
}

}  // namespace
}  // namespace escapade
