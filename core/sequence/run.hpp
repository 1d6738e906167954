// Renders frames of a sequence on one device or several.
#pragma once

#include "sequence/frame_output.hpp"
#include "sequence/frame_queue.hpp"
#include "sequence/sequence_report.hpp"

namespace escapade {

class DeviceRenderer;

// Throws InputError for a combination of sequence, execution and outputs that no device can render.
void check_sequence(const Sequence& sequence, const Execution& execution, std::span<FrameOutput* const> outputs);

// The caller finishes the outputs, and fills in the report's `open` stage and total. Each device must have the
// sequence's precision. The time left is estimated only if the progress has an observer.
SequenceReport render_sequence(std::span<DeviceRenderer* const> renderers, const Sequence& sequence,
                               const Execution& execution, const FrameSelection& selection,
                               std::span<FrameOutput* const> outputs, const Progress& progress = {});

}  // namespace escapade
