// Palettes: rings of key colors.
#pragma once

#include <cstddef>
#include <span>
#include <string>
#include <vector>

#include "color/oklab.hpp"

namespace escapade {

constexpr std::size_t kf_table_entries = 1024;

// How the ring goes from key to key: smoothly in Oklab; by half a cosine wave of sRGB levels, through a color
// table, as in Kalles Fraktaler; or in steps.
enum class Blend { Oklab, Cosine, None };

struct Palette {
  std::string name;            // Of a built-in palette; else empty.
  std::vector<unsigned> keys;  // 0xRRGGBB, spread evenly around the ring.
  Blend blend = Blend::Oklab;
  std::string file;  // The path that it was read from, if any. It is no part of a scene.
};

std::span<const Palette> built_in_palettes();
Palette default_palette();

// `size` colors at even spaces around the ring, starting at the first key.
std::vector<LinearRgb> sample_ring(const Palette& palette, std::size_t size);

}  // namespace escapade
