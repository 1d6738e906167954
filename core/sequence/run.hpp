// Renders frames of a sequence on one device or several.
#pragma once

#include <filesystem>
#include <span>

#include "sequence/frame_output.hpp"
#include "sequence/sequence.hpp"
#include "sequence/sequence_report.hpp"

namespace escapade {

class DeviceRenderer;

// A range does not include its `end`.
struct FrameRange {
  std::uint32_t first = 0;
  std::uint32_t end = 0;
};

struct Shard {
  std::uint32_t index = 0;
  std::uint32_t count = 1;
};

// A selection says which frames to render, and how. Nothing in it changes a pixel.
struct FrameSelection {
  FrameRange range;
  Shard shard;                         // Shards divide the range, whichever frames are missing.
  std::vector<std::uint32_t> missing;  // Only these frames are rendered. They ascend.
  std::vector<std::uint32_t> damaged;  // Only this shard has found these to be missing, so it must render them.
  std::optional<std::uint32_t> batch;  // A launch has at most so many frames.
  std::filesystem::path strips;        // This folder keeps the strips, unless it is empty.
  bool reports_frames = false;
};

// Throws InputError when these do not go together, whatever the device.
void check_sequence(const Sequence& sequence, const Execution& execution, std::span<FrameOutput* const> outputs);

// Finishing the outputs is the caller's part, and so are the report's `open` stage and total. Each device must have
// the sequence's precision. A progress that no one observes spares the work of estimating the time left.
SequenceReport render_sequence(std::span<DeviceRenderer* const> renderers, const Sequence& sequence,
                               const Execution& execution, const FrameSelection& selection,
                               std::span<FrameOutput* const> outputs, const Progress& progress = {});

}  // namespace escapade
