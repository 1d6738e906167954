// What to draw, as the user states it. Everything that can change a count or a pixel is here, and nothing else.
#pragma once

#include <array>
#include <cstdint>
#include <optional>

#include "base/size.hpp"
#include "scene/decimal.hpp"

namespace escapade {

constexpr std::uint32_t longest_side = 1'000'000;
constexpr std::uint64_t most_steps = 1'000'000'000'000'000;

// The picture's outer edges: left, right, bottom, top.
using Extent = std::array<Decimal, 4>;

struct Framing {
  ExactComplex center{Decimal("-0.65"), Decimal()};
  Decimal zoom{"1.5"};
  double rotate = 0;             // Degrees, anticlockwise.
  std::optional<Extent> extent;  // Replaces the three above.
  std::optional<Size> size;
  std::optional<std::uint32_t> side;  // Asks for about side² pixels, in the shape of the extent or else of the size.
};

struct Iteration {
  std::uint64_t max_iter = 1000;
  double bailout = 2;
  bool cycles = true;
};

struct Scene {
  Framing framing;
  Iteration iteration;
};

}  // namespace escapade
