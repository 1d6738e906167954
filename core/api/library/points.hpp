// Iterates a caller's own points, as the pixels of a picture that has no grid.
#pragma once

#include "api/engine.hpp"

namespace escapade {

// The points are rows of `row_length`, or a list if that is 0. The scene's view and look do not count.
Report iterate_points(Engine& engine, Scene scene, Execution execution, std::span<const std::complex<double>> points,
                      std::size_t row_length, std::span<std::int64_t> counts, const Progress& progress);

}  // namespace escapade
