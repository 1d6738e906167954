// A shader is a look's layers as OpenCL C. No text of the user's gets into it, and all numbers are its arguments.
#pragma once

#include "image/statistic_set.hpp"
#include "scene/look.hpp"

namespace escapade {

struct Shader {
  std::string code;  // This defines shade(), which kernels/shade/paint.cl declares.
  std::vector<float> numbers;
  std::vector<Palette> palettes;  // Their rings lie one after another, each with its first color again at its end.
  StatisticSet statistics;
  bool uses_scene_palette = false;
  bool needs_derivatives = false;
  bool needs_neighbors = false;
  bool needs_attractors = false;
};

Shader shader_of(const Look& look, bool infinity_attracts);

// Gives the number of colors in a palette's ring.
std::uint32_t ring_size(const Palette& palette);
std::array<float, 3> floats_of(LinearRgb color);

}  // namespace escapade
