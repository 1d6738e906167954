// Where a picture lies in the plane, in the one form that covers rotation, extents and mirroring.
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

  // These are base-2 logarithms of the least distance between neighboring pixels, and of the farthest pixel's offset.
  [[nodiscard]] double log2_spacing() const;
  [[nodiscard]] double log2_radius() const;
  // Gives the most by which the matrix lengthens anything.
  [[nodiscard]] double stretch() const { return matrix.greatest_singular_value(); }
  // Gives the same points under another exponent, which is not far from this one.
  [[nodiscard]] View in_units_of(std::int64_t other) const;
  // Gives the same part of the plane under another grid.
  [[nodiscard]] View resampled(Size other) const;
  // Gives some of the view's own pixels, evenly spread: all of them, or else no more than about `most`.
  [[nodiscard]] View thinned(std::uint64_t most) const;
};

// Throws InputError when the framing gives no usable picture.
View view_of(const Framing& framing);

// Both throw InputError for a mistake in the formula. The second gives the scene's framing, with the center and the
// zoom of the formula's home view where it has none.
Formula formula_of(const Scene& scene);
Framing framing_with_home(const Scene& scene);

// Gives the very same view, stated without an extent.
Framing restated(const Framing& framing);

// Restates an extent as a center, a zoom, a rotation and a size. These cannot mirror a view or stretch its pixels.
Framing without_extent(const Framing& framing);

}  // namespace escapade
