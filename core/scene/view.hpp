// Maps a picture's pixels to the plane, in one form that covers rotation, extents and mirroring.
#pragma once

#include <cstdint>

#include "base/size.hpp"
#include "numbers/big_float.hpp"
#include "numbers/mat2.hpp"
#include "scene/scene.hpp"

namespace escapade {

// The point of column i and row j is center + 2^exponent · matrix · (i + ½ − W/2, H/2 − j − ½).
struct View {
  Size size;
  BigComplex center;
  std::int64_t exponent = 0;
  Mat2 matrix;

  // Both return base-2 logarithms: of the least distance between neighboring pixels, and of the farthest one's offset.
  [[nodiscard]] double log2_spacing() const;
  [[nodiscard]] double log2_radius() const;
  // Gives the greatest factor by which the matrix lengthens a vector.
  [[nodiscard]] double stretch() const { return matrix.greatest_singular_value(); }
  // Gives the same points under another exponent, which must be close to the view's own.
  [[nodiscard]] View in_units_of(std::int64_t other) const;
  // Gives the same part of the plane under another grid.
  [[nodiscard]] View resampled(Size other) const;
  // Gives some of the view's own pixels, evenly spread: all of them, or else no more than about `most`.
  [[nodiscard]] View thinned(std::uint64_t most) const;
};

// Throws InputError when the framing gives no usable picture.
View view_of(const Framing& framing);

// Fills in a missing center or zoom from the formula's home view. Throws InputError for an invalid formula.
Framing framing_with_home(const Scene& scene);

// Sets the rotation, the mirror and the stretch, to 13 digits, from a matrix whose determinant is 1 or -1.
void set_shape(Framing& framing, const Mat2& shape);

// Gives the very same view, stated without an extent.
Framing restated(const Framing& framing);

// Restates an extent as a center, a zoom, a rotation and a size. Unlike `restated`, it drops any mirroring or stretch.
Framing without_extent(const Framing& framing);

}  // namespace escapade
