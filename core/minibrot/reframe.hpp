// Moves a scene onto a minibrot or a pixel, with all the digits that the new place needs.
#pragma once

#include "minibrot/find.hpp"

namespace escapade {

// These functions give a minibrot's nucleus with 20 digits past its size, that size to 6 digits, and its angle
// anticlockwise from -180 to 180.
ExactComplex nucleus_of(const Minibrot& minibrot);
Decimal size_of(const Minibrot& minibrot);
double degrees_of(const Minibrot& minibrot);

// The new scene is centered on the nucleus, upright and unstretched, with a step limit to suit the period. Its zoom is
// `part` of the way, by the logarithm, from the old one to the one that shows the minibrot whole.
Scene moved_to_minibrot(const Scene& scene, const Minibrot& minibrot, double part);

// In a place within a picture, whole numbers name the middles of pixels, counted from the top left.
struct PixelPlace {
  double column = 0;
  double row = 0;
};

// Both functions throw InputError with the cause and the fix. That of `moved_to_pixel` concerns the magnification.
PixelPlace parse_pixel_place(std::string_view text, Size size);
Scene moved_to_pixel(const Scene& scene, PixelPlace place, const Decimal& magnification);

}  // namespace escapade
