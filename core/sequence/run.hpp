// Renders frames of a sequence on one device or several.
#pragma once

#include "sequence/frame_output.hpp"
#include "sequence/frame_queue.hpp"
#include "sequence/sequence_report.hpp"

namespace escapade {

class DeviceRenderer;

// Throws InputError when these do not go together, whatever the device.
void check_sequence(const Sequence& sequence, const Execution& execution, std::span<FrameOutput* const> outputs);

// Finishing the outputs is the caller's part, and so are the report's `open` stage and total. Each device must have
// the sequence's precision. A progress that no one observes spares the work of estimating the time left.
SequenceReport render_sequence(std::span<DeviceRenderer* const> renderers, const Sequence& sequence,
                               const Execution& execution, const FrameSelection& selection,
                               std::span<FrameOutput* const> outputs, const Progress& progress = {});

}  // namespace escapade
