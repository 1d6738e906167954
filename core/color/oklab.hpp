// Conversions between sRGB, linear light and Björn Ottosson's Oklab, in which blends look even.
#pragma once

namespace escapade {

// Linear light with sRGB's primaries, 0 to 1.
struct Light {
  double red = 0, green = 0, blue = 0;
};

struct Oklab {
  double lightness = 0, a = 0, b = 0;
};

// Of a level from 0 to 1.
double linear_from_srgb(double level);
// From 0xRRGGBB.
Light light_from_srgb(unsigned code);
// The nearest 0xRRGGBB.
unsigned to_srgb(Light light);
Oklab to_oklab(Light light);
// Clips to the gamut.
Light to_light(Oklab color);

}  // namespace escapade
