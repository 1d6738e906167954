// Renders one picture.
#pragma once

#include <functional>
#include <span>

#include "device/device.hpp"
#include "image/sink.hpp"
#include "render/progress.hpp"
#include "render/report.hpp"

namespace escapade {

// Is told which stage is under way and what share of it is done, from 0 to 1. It may throw to end the render.
using StageProgress = std::function<void(Stage, double)>;

// Writes the picture to the sinks and finishes them. Committing them is the caller's part, and so are the report's
// `open` stage and total.
Report render(
    Device& device, const Job& wanted, const Execution& execution, std::span<Sink* const> sinks,
    const StageProgress& progress = [](Stage, double) {});

// For those who run the pipeline themselves: the problem fitted to the device, with --max-iter auto made a number.
Job with_limit(
    Device& device, const Job& wanted, const ShareDone& progress = [](double) {});

}  // namespace escapade
