// Moves a scene onto a minibrot, a doubling stage, a Misiurewicz point or a pixel, with all the digits that the new
// place needs.
#pragma once

#include "minibrot/misiurewicz.hpp"

namespace escapade {

// These functions give a minibrot's nucleus with 20 digits past its size, that size to 6 digits, and its angle
// anticlockwise from -180 to 180.
ExactComplex nucleus_of(const Minibrot& minibrot);
Decimal size_of(const Minibrot& minibrot);
double degrees_of(const Minibrot& minibrot);

// The new scene is centered on the nucleus, upright and unskewed, with a step limit to suit the period. Its zoom is
// `part` of the way, by the logarithm, from the old one to the one that shows the minibrot whole.
Scene moved_to_minibrot(const Scene& scene, const Minibrot& minibrot, double part);

// At a doubling stage, the pattern round the minibrot comes back with `order` copies about the nucleus.
struct DoublingStage {
  std::uint64_t order = 0;
  Scene scene;
};

// Gives the stages that are deeper than `from`, shallow to deep. A minibrot that is nearly as large as the pattern
// round it has none.
std::vector<DoublingStage> doubling_stages(const Scene& from, const Minibrot& minibrot);

// Gives the base-2 logarithm of a magnification. Throws InputError for one that is not above 0.
double log2_magnification_of(const Decimal& magnification);
// The new scene is centered on the point and unskewed, and its step limit is automatic.
Scene moved_to_point(const Scene& scene, const MisiurewiczPoint& point, const Decimal& magnification,
                     const Progress& progress = {});

// In a place within a picture, whole numbers name the middles of pixels, counted from the top left.
struct PixelPlace {
  double column = 0;
  double row = 0;
};

PixelPlace place_in(const View& view, const BigComplex& point);

// Both functions throw InputError with the cause and the fix. That of `moved_to_pixel` concerns the magnification.
PixelPlace parse_pixel_place(std::string_view text, Size size);
Scene moved_to_pixel(const Scene& scene, PixelPlace place, const Decimal& magnification);

}  // namespace escapade
