// Puts the figures of a comparison into plain sentences.
#pragma once

#include "compare/comparison.hpp"

namespace escapade {

// As "7.2x" or "0.35x".
std::string as_factor(double ratio);

// Which row is fastest; then, for each baseline, why its shuffled row, or else the one farthest from it, differs.
std::vector<std::string> verdict_of(const Comparison& comparison);

}  // namespace escapade
