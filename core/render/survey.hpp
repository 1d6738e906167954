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

// A survey of perturbed orbits mostly waits for its slowest probe. Where it only fits the palette, a GPU can iterate
// the batch meanwhile, which `work` does.
bool may_survey_meanwhile(const Job& job, const DeviceInfo& device);
Survey take_survey_during(const std::function<void()>& work, DeviceRenderer& renderer, const Batch& batch,
                          const Progress& progress, std::vector<std::string>& warnings);

}  // namespace escapade
