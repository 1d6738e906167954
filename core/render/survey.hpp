// Renders a small fixed grid to learn what needs the whole picture, so that bands can be colored one at a time.
#pragma once

#include <cstdint>
#include <vector>

#include "render/problem.hpp"

namespace escapade {

class Pipeline;

Size survey_size(const Problem& problem);
Survey take_survey(Pipeline& pipeline, const Problem& problem);

}  // namespace escapade
