// Filters and deflates a few rows of a PNG, independently of all the others.
#pragma once

#include <cstddef>
#include <cstdint>
#include <span>

namespace escapade {

struct PngStrip {
  std::span<const std::uint8_t> rows;
  std::span<const std::uint8_t> row_above;  // Zeros at the top of the picture.
};

struct DeflatedStrip {
  // Deflate blocks that end on a byte, none of them final, so that strips can be joined end to end.
  // They are valid until the same thread deflates another strip.
  std::span<const std::uint8_t> blocks;
  std::uint32_t adler = 0;  // Of the filtered rows.
  std::size_t filtered_bytes = 0;
};

DeflatedStrip deflate_strip(const PngStrip& strip);

}  // namespace escapade
