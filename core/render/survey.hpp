// Renders a small fixed grid to learn what needs the whole picture: the step limit, and the counts that the palette
// must span. Bands can then be colored one at a time.
#pragma once

#include "render/renderer.hpp"

namespace escapade {

// A run that only surveys takes bands of this size.
constexpr std::uint64_t survey_band_pixels = 1U << 18;

Size survey_size(const Job& job);

// Surveys the view of the batch's first frame. An automatic limit that is in doubt adds a warning.
Survey take_survey(DeviceRenderer& renderer, const Batch& batch, const Progress& progress,
                   std::vector<std::string>& warnings);

}  // namespace escapade
