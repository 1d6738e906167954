#include "color/palette.hpp"

#include <algorithm>

namespace escapade {
namespace {

// A cubic from `from` to `to` that is flat at a turning key, so that it neither shows a crease nor overshoots.
double blend(double before, double from, double to, double after, double t) {
  const auto slope = [](double in, double out) { return in * out > 0 ? 2 * in * out / (in + out) : 0.0; };
  const double rise = to - from;
  const double start = slope(from - before, rise);
  const double end = slope(rise, after - to);
  return from + t * (start + t * (3 * rise - 2 * start - end + t * (start + end - 2 * rise)));
}

}  // namespace

Palette default_palette() {
  return {"tide", {0x070b24, 0x12306b, 0x1f74b0, 0x7cc7dc, 0xf7f3df, 0xf9c04f, 0xe06a24, 0x8c1f3c, 0x2d1040}};
}

std::vector<Light> sample_ring(const Palette& palette, std::size_t size) {
  std::vector<Oklab> keys(palette.keys.size());
  std::ranges::transform(palette.keys, keys.begin(), [](unsigned code) { return to_oklab(light_from_srgb(code)); });
  std::vector<Light> ring(size);
  for (std::size_t i = 0; i < size; ++i) {
    const std::size_t key = i * keys.size() / size + keys.size();
    const double t = static_cast<double>(i * keys.size() % size) / static_cast<double>(size);
    const auto part = [&](double Oklab::*member) {
      const auto at = [&](std::size_t index) { return keys[index % keys.size()].*member; };
      return blend(at(key - 1), at(key), at(key + 1), at(key + 2), t);
    };
    ring[i] = to_light({part(&Oklab::lightness), part(&Oklab::a), part(&Oklab::b)});
  }
  return ring;
}

}  // namespace escapade
