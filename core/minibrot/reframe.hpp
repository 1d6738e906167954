// Moves a framing onto a minibrot or a pixel, with all the digits that the new place needs.
#pragma once

#include "minibrot/nucleus.hpp"

namespace escapade {

// With 20 digits past the minibrot's size.
ExactComplex nucleus_of(const Minibrot& minibrot);
// Anticlockwise, from -180 to 180.
double degrees_of(const Minibrot& minibrot);
// 2^log2_value, to this many digits.
Decimal decimal_from_log2(double log2_value, int digits);

// Centered on the nucleus, upright and unstretched. The zoom is `part` of the way, by its logarithm, from that of
// `from` to the one that shows the minibrot whole. Here and below, `from` has an extent, or a center and a zoom.
Framing framing_of(const Minibrot& minibrot, const Framing& from, double part);

// A limit that draws the minibrot as finely as 1,000 steps draw the whole set.
std::uint64_t step_limit_for(const Minibrot& minibrot);

// Whole numbers name the middles of pixels, from the top left.
Framing centered_on_pixel(const Framing& from, double column, double row, const Decimal& magnification);

}  // namespace escapade
