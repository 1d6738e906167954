// Runs a band through all the stages on the device.
#pragma once

#include "render/pipeline.hpp"
#include "render/stages/shade.hpp"

namespace escapade {

// Those that the canvas wants.
void copy_records(Device& device, const Escapes& escapes, std::size_t frames, const Canvas& canvas);

// Computes each sample, and leaves on the canvas the colors of all and the records of the first. Without a painter
// there are no colors. Returns a tally for each frame.
std::vector<StepCounts> draw_band(
    Pipeline& pipeline, Painter* painter, std::span<const Subject> frames, Band band, const Canvas& canvas,
    const ShareDone& progress = [](double) {});

}  // namespace escapade
