// Converts between sRGB, linear RGB and Björn Ottosson's Oklab, in which blends look even.
#pragma once

namespace escapade {

// The primaries are sRGB's, and levels run from 0 to 1.
struct LinearRgb {
  double red = 0, green = 0, blue = 0;
};

struct Oklab {
  double lightness = 0, a = 0, b = 0;
};

double linear_from_srgb(double level);
// These two functions convert from and to sRGB colors written as 0xRRGGBB.
LinearRgb linear_from_hex(unsigned code);
unsigned to_srgb(LinearRgb color);
Oklab to_oklab(LinearRgb color);
// The result is clipped to the gamut.
LinearRgb to_linear(Oklab color);

}  // namespace escapade
