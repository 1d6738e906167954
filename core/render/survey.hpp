// Renders a small fixed grid to learn what needs the whole picture, so that bands can be colored one at a time.
#pragma once

#include <cstdint>
#include <vector>

#include "render/problem.hpp"

namespace escapade {

class Pipeline;

struct Survey {
  // Smooth counts of the probes that escaped, at evenly spaced ranks from the least to the greatest.
  // Empty when none escaped.
  std::vector<double> quantiles;
};

Size survey_size(const Problem& problem);
Survey take_survey(Pipeline& pipeline, const Problem& problem);

}  // namespace escapade
