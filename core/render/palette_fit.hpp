// Fits the palette to the counts that surveys have found.
#pragma once

#include <span>

#include "scene/scene.hpp"

namespace escapade {

// A count that rises so far above the least lies turns · log2(1 + rise/spread) into the palette.
struct PaletteFit {
  double least = 0;
  std::vector<float> rises;  // These are the quantiles, less the least.
  float spread = 0;
  float turns = 0;
};

// It takes at least two quantiles.
PaletteFit fit_palette(std::span<const double> quantiles);

// Gives one fit for all these views, as a survey with `turns`. At each count the colors change as fast as they do in
// the view whose own fit is the fastest there.
Survey flowing_survey(std::span<const Survey> views);

}  // namespace escapade
