// Places the points of a strip: one doubling of a zoom as an exponential map, from which nearby frames are resampled.
#pragma once

#include <array>
#include <cstdint>
#include <vector>

#include "base/size.hpp"
#include "shared/strip.h"

namespace escapade {

// Gives the radius of a strip's outer edge in the frame's pixels, which is a little past the corners.
double strip_radius(Size frame);
// Estimates a strip's points, even where they are too many for a StripShape.
double strip_points(Size frame, unsigned samples);

// Level 0 is a ring from the frame's corners to half that radius, in square cells: rows go inward, columns go round
// anticlockwise. Each further level is that ring at half the size with half the rows and columns, for the middle of
// frames, where the first has far more points than a pixel needs. A level's points are listed in tiles of 8 by 4.
class StripShape {
 public:
  // Throws InputError when that makes too many points.
  StripShape(Size frame, unsigned samples);

  [[nodiscard]] double radius() const { return radius_; }
  [[nodiscard]] const std::vector<Level>& levels() const { return levels_; }
  [[nodiscard]] std::uint32_t points() const { return points_; }
  // Lists, for each level, the direction of each column, and then the radius of each row with a zero.
  [[nodiscard]] std::vector<std::array<double, 2>> rays() const;

 private:
  double radius_;
  std::vector<Level> levels_;
  std::uint32_t points_ = 0;
};

}  // namespace escapade
