// Runs a band through all the stages on the device.
#pragma once

#include "render/painter.hpp"
#include "render/pipeline.hpp"

namespace escapade {

// Computes each sample, and leaves on the canvas the colors of all and the counts of the first. Without a painter there
// are no colors. Returns a tally for each frame.
std::vector<Tally> draw_band(
    Pipeline& pipeline, Painter* painter, std::span<const Subject> frames, Band band, const Canvas& canvas,
    const ShareDone& progress = [](double) {});

}  // namespace escapade
