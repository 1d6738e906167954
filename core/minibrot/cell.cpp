#include "minibrot/cell.hpp"

namespace escapade {

bool Cell::holds(ComplexExp offset) const {
  const std::complex<double> point = in_units(offset, unit) - middle;
  const auto area = [](std::complex<double> a, std::complex<double> b) { return std::abs((std::conj(a) * b).imag()); };
  return std::max(area(point, up), area(point, across)) <= area(across, up) * (1 + 1e-12);
}

Cell Cell::half(double side, const Mat2& map) const {
  if (std::abs(map * across) > std::abs(map * up)) return {middle + across * (side / 2), across / 2.0, up, unit};
  return {middle + up * (side / 2), across, up / 2.0, unit};
}

Cell cell_of(const View& view) {
  const Mat2& m = view.matrix;
  return {{},
          std::complex(m.xx, m.yx) * (view.size.width / 2.0),
          std::complex(m.xy, m.yy) * (view.size.height / 2.0),
          view.exponent};
}

// The lowest bit of a tile's number chooses the first half, so that tiles which follow each other lie far apart.
std::vector<Cell> tiles_of(const View& view, unsigned cuts) {
  const Mat2 to_pixels = inverse_of(matrix_of(view.matrix)).mantissa;
  std::vector<Cell> tiles(std::size_t{1} << std::min(cuts, 8U), cell_of(view));
  for (unsigned number = 0; Cell & tile : tiles) {
    // An odd factor shuffles the tiles, so that the first ones do not all lie in the corners of larger cells.
    const unsigned path = 0x9e37790bU * number++ + 0x6a09e603U;
    for (unsigned cut = 0; cut < cuts; ++cut) tile = tile.half((path >> cut & 1) != 0 ? 1 : -1, to_pixels);
  }
  return tiles;
}

}  // namespace escapade
