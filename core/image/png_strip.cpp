#include "image/png_strip.hpp"

#include <isa-l/igzip_lib.h>

#include <algorithm>
#include <functional>
#include <vector>

#include "image/deflate.hpp"

namespace escapade {
namespace {

// On fractals, subtracting the row above compresses about as well as the Paeth predictor, and costs next to nothing.
void filter(const PngStrip& strip, std::vector<std::uint8_t>& filtered) {
  constexpr std::uint8_t up_filter = 2;
  const std::size_t row_bytes = strip.row_above.size();
  filtered.resize(strip.rows.size() + strip.rows.size() / row_bytes);
  auto out = filtered.begin();
  auto above = strip.row_above;
  for (std::size_t start = 0; start < strip.rows.size(); start += row_bytes) {
    const auto row = strip.rows.subspan(start, row_bytes);
    *out++ = up_filter;
    out = std::transform(row.begin(), row.end(), above.begin(), out, std::minus<std::uint8_t>());
    above = row;
  }
}

}  // namespace

DeflatedStrip deflate_strip(const PngStrip& strip) {
  // Kept by each thread, because touching fresh pages costs more than filtering them.
  thread_local std::vector<std::uint8_t> filtered;
  filter(strip, filtered);
  return {deflate_blocks(filtered), isal_adler32(1, filtered.data(), filtered.size()), filtered.size()};
}

}  // namespace escapade
