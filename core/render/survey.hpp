// Renders a small fixed grid to learn what needs the whole picture: the step limit, and the counts that the palette
// must span. Bands can then be colored one at a time.
#pragma once

#include "render/job.hpp"
#include "render/progress.hpp"

namespace escapade {

class Pipeline;

// The size of the bands of a pipeline that only surveys.
constexpr std::uint64_t survey_band_pixels = 1U << 18;

Size survey_size(const Job& job);

// `pipeline` is the problem's own, and its timeline is charged. An automatic limit that is in doubt adds a warning.
Survey take_survey(Pipeline& pipeline, const Job& job, const ShareDone& progress, std::vector<std::string>& warnings);

}  // namespace escapade
