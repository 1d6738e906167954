#include "color/oklab.hpp"

#include <algorithm>
#include <cmath>

namespace escapade {

double linear_from_srgb(double level) {
  return level <= 0.04045 ? level / 12.92 : std::pow((level + 0.055) / 1.055, 2.4);
}

LinearRgb linear_from_hex(unsigned code) {
  const auto channel = [code](unsigned shift) { return linear_from_srgb((code >> shift & 255U) / 255.0); };
  return {channel(16), channel(8), channel(0)};
}

unsigned to_srgb(LinearRgb color) {
  const auto channel = [](double level) {
    const double curved = level <= 0.0031308 ? level * 12.92 : 1.055 * std::pow(level, 1 / 2.4) - 0.055;
    return static_cast<unsigned>(std::lround(255 * std::clamp(curved, 0.0, 1.0)));
  };
  return channel(color.red) << 16 | channel(color.green) << 8 | channel(color.blue);
}

Oklab to_oklab(LinearRgb color) {
  const auto [r, g, b] = color;
  const double l = std::cbrt(0.4122214708 * r + 0.5363325363 * g + 0.0514459929 * b);
  const double m = std::cbrt(0.2119034982 * r + 0.6806995451 * g + 0.1073969566 * b);
  const double s = std::cbrt(0.0883024619 * r + 0.2817188376 * g + 0.6299787005 * b);
  return {0.2104542553 * l + 0.7936177850 * m - 0.0040720468 * s,
          1.9779984951 * l - 2.4285922050 * m + 0.4505937099 * s,
          0.0259040371 * l + 0.7827717662 * m - 0.8086757660 * s};
}

LinearRgb to_linear(Oklab color) {
  const auto cube = [](double x) { return x * x * x; };
  const auto clip = [](double x) { return std::clamp(x, 0.0, 1.0); };
  const double l = cube(color.lightness + 0.3963377774 * color.a + 0.2158037573 * color.b);
  const double m = cube(color.lightness - 0.1055613458 * color.a - 0.0638541728 * color.b);
  const double s = cube(color.lightness - 0.0894841775 * color.a - 1.2914855480 * color.b);
  return {clip(4.0767416621 * l - 3.3077115913 * m + 0.2309699292 * s),
          clip(-1.2684380046 * l + 2.6097574011 * m - 0.3413193965 * s),
          clip(-0.0041960863 * l - 0.7034186147 * m + 1.7076147010 * s)};
}

}  // namespace escapade
