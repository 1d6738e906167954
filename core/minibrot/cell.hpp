// Cuts a view into cells, in which the searches look.
#pragma once

#include <numbers>
#include <vector>

#include "minibrot/jacobian.hpp"
#include "scene/view.hpp"

namespace escapade {

// A cell is the parallelogram middle ± across ± up, as offsets from a view's center in units of 2^unit.
struct Cell {
  std::complex<double> middle;
  std::complex<double> across;
  std::complex<double> up;
  std::int64_t unit = 0;

  [[nodiscard]] bool is_whole_view() const { return middle == 0.0; }
  [[nodiscard]] double radius() const { return std::max(std::abs(across + up), std::abs(across - up)); }
  // Gives the offset of a point whose coordinates run from -1 to 1.
  [[nodiscard]] ComplexExp at(double x, double y) const { return complex_of(middle + across * x + up * y, unit); }
  // Gives the ellipse through the corners, as the image of the unit circle.
  [[nodiscard]] MatrixExp ellipse() const {
    return matrix_of(Mat2{across.real(), up.real(), across.imag(), up.imag()} * std::numbers::sqrt2, unit);
  }
  // A point on an edge counts as inside, in spite of rounding.
  [[nodiscard]] bool holds(ComplexExp offset) const;
  // Cuts across the side whose image under a map is the longer. `side` is -1 or 1.
  [[nodiscard]] Cell half(double side, const Mat2& map = {}) const;
};

Cell cell_of(const View& view);
// Halves the view so many times, and gives up to 256 of the tiles. Each tile lies far from those just before it.
std::vector<Cell> tiles_of(const View& view, unsigned cuts);
// Gives the precision of the center's orbit that suits offsets within a view.
inline mpfr_prec_t search_bits_of(const View& view) { return std::max<mpfr_prec_t>(0, -view.exponent) + 128; }

}  // namespace escapade
