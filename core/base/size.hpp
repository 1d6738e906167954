// Declares sizes and positions in pixels, and rounds counts up to whole groups.
#pragma once

#include <cstdint>

namespace escapade {

struct Size {
  std::uint32_t width = 0;
  std::uint32_t height = 0;

  [[nodiscard]] constexpr std::uint64_t area() const { return std::uint64_t{width} * height; }
  friend bool operator==(const Size&, const Size&) = default;
};

struct Pixel {
  std::uint32_t column = 0;
  std::uint32_t row = 0;
};

constexpr std::uint64_t divide_up(std::uint64_t count, std::uint64_t unit) { return (count + unit - 1) / unit; }
constexpr std::uint64_t round_up(std::uint64_t count, std::uint64_t unit) { return divide_up(count, unit) * unit; }

}  // namespace escapade
