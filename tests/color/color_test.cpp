#include <gtest/gtest.h>

#include <cmath>
#include <random>

#include "color/palette.hpp"

namespace escapade {
namespace {

double gap(Light one, Light other) {
  return std::hypot(one.red - other.red, one.green - other.green, one.blue - other.blue);
}

TEST(Oklab, WhiteAndThePrimariesHaveTheirPublishedValues) {
  for (const auto& [code, expected] :
       {std::pair(0xffffffU, Oklab{1, 0, 0}), std::pair(0xff0000U, Oklab{0.62796, 0.22486, 0.12585}),
        std::pair(0x00ff00U, Oklab{0.86644, -0.23389, 0.17950}),
        std::pair(0x0000ffU, Oklab{0.45201, -0.03246, -0.31153}), std::pair(0x808080U, Oklab{0.59987, 0, 0})}) {
    const Oklab color = to_oklab(light_from_srgb(code));
    EXPECT_NEAR(color.lightness, expected.lightness, 1e-5) << code;
    EXPECT_NEAR(color.a, expected.a, 1e-5) << code;
    EXPECT_NEAR(color.b, expected.b, 1e-5) << code;
  }
}

TEST(Oklab, ColorsSurviveARoundTrip) {
  std::mt19937 random(1);
  for (int trial = 0; trial < 1000; ++trial) {
    const Light light = light_from_srgb(random() & 0xffffffU);
    ASSERT_LT(gap(to_light(to_oklab(light)), light), 1e-6);
  }
}

TEST(Palette, TheRingHitsItsKeysAndHasNoSeam) {
  constexpr std::size_t steps_between_keys = 200;
  const Palette palette = default_palette();
  const std::vector<Light> ring = sample_ring(palette, steps_between_keys * palette.keys.size());
  for (std::size_t key = 0; key < palette.keys.size(); ++key) {
    EXPECT_LT(gap(ring[key * steps_between_keys], light_from_srgb(palette.keys[key])), 1e-6) << key;
  }
  for (std::size_t i = 0; i < ring.size(); ++i) ASSERT_LT(gap(ring[i], ring[(i + 1) % ring.size()]), 0.02) << i;
}

}  // namespace
}  // namespace escapade
