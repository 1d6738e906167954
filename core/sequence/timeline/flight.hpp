// Moves a camera between two places of any depth. It follows van Wijk and Nuij, "Smooth and efficient zooming and
// panning" (2003): with the view's height as a third axis, the way is a geodesic of hyperbolic space.
#pragma once

#include <array>

#include "numbers/big_float.hpp"

namespace escapade {

// A level is a zoom's logarithm to base 2.
BigFloat level_of_zoom(const Decimal& zoom);
Decimal zoom_of_level(const BigFloat& level);

struct Place {
  ExactComplex center;
  Decimal zoom;
};

// A camera moves along Re, along Im and inward. The unit of all three looks as long as a doubling of the zoom.
using Heading = std::array<double, 3>;

// A camera's center lies at a shift from that of one end of its flight, so that it is exact at any depth.
struct Camera {
  BigFloat level;
  bool is_near_end = false;  // The shift starts at the flight's end and not its start. That place is the deeper.
  BigComplex shift;

  [[nodiscard]] bool is_shifted() const { return !mpfr_zero_p(shift.re.get()) || !mpfr_zero_p(shift.im.get()); }
  void move(const Heading& way);
};

class Flight {
 public:
  Flight(const Place& start, const Place& end);

  [[nodiscard]] bool pans() const { return !mpfr_zero_p(distance_.get()); }
  // The length is in doublings.
  [[nodiscard]] double length() const;
  [[nodiscard]] Heading heading(bool at_end) const;
  // Gives the camera after it has gone part/whole of the length.
  [[nodiscard]] Camera at(double part, double whole) const;

 private:
  [[nodiscard]] double share_of_pan(const BigFloat& arc) const;

  std::array<BigFloat, 2> levels_;
  BigComplex way_;                // This leads from the start's center to the end's.
  BigFloat distance_;             // This is its length, in the units in which the geodesic is a half circle.
  std::array<BigFloat, 2> arcs_;  // The ends lie at these hyperbolic lengths past the top of that circle.
};

}  // namespace escapade
