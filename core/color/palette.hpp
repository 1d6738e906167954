// Palettes: rings of key colors, blended in Oklab.
#pragma once

#include <cstddef>
#include <span>
#include <string>
#include <vector>

#include "color/oklab.hpp"

namespace escapade {

struct Palette {
  std::string name;            // Of a built-in palette; else empty.
  std::vector<unsigned> keys;  // 0xRRGGBB, spread evenly around the ring.
};

std::span<const Palette> built_in_palettes();
Palette default_palette();

// `size` colors at even spaces around the ring, starting at the first key.
std::vector<Light> sample_ring(const Palette& palette, std::size_t size);

}  // namespace escapade
