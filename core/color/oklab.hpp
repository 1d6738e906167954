// Conversions between sRGB, linear light and Björn Ottosson's Oklab, in which blends look even.
#pragma once

namespace escapade {

// Linear light with sRGB's primaries, 0 to 1.
struct LinearRgb {
  double red = 0, green = 0, blue = 0;
};

struct Oklab {
  double lightness = 0, a = 0, b = 0;
};

// Of a level from 0 to 1.
double linear_from_srgb(double level);
// From 0xRRGGBB.
LinearRgb linear_from_hex(unsigned code);
// The nearest 0xRRGGBB.
unsigned to_srgb(LinearRgb light);
Oklab to_oklab(LinearRgb light);
// Clips to the gamut.
LinearRgb to_linear(Oklab color);

}  // namespace escapade
