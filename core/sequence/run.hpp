// Renders frames of a sequence on one device or several.
#pragma once

#include <filesystem>
#include <functional>
#include <span>

#include "device/device.hpp"
#include "sequence/frame_output.hpp"
#include "sequence/sequence.hpp"
#include "sequence/sequence_report.hpp"

namespace escapade {

// From `first` up to, and not including, `end`.
struct FrameRange {
  std::uint32_t first = 0;
  std::uint32_t end = 0;
};

struct Shard {
  std::uint32_t index = 0;
  std::uint32_t count = 1;
};

// Which frames to render, and how. Nothing here changes a pixel.
struct FrameSelection {
  FrameRange range;
  Shard shard;                         // Of the range, whichever frames are missing.
  std::vector<std::uint32_t> missing;  // Ascending. Only these are rendered.
  std::vector<std::uint32_t> damaged;  // Those of them that only this shard has found, and so must render.
  std::optional<std::uint32_t> batch;  // The most frames in a launch.
  std::filesystem::path strips;        // The folder that keeps them; empty for none.
  bool reports_frames = false;
};

struct SequenceStatus {
  std::optional<double> reference_share;  // Set while the run waits for the reference orbit.
  std::uint64_t frames_written = 0;
  std::uint64_t frames = 0;
  std::optional<Seconds> time_left;
};

// Is told of the status by one thread at a time, during a long frame or strip too. It may be empty, which spares the
// work of estimating.
using SequenceProgress = std::function<void(const SequenceStatus&)>;

// Throws InputError when these do not go together, whatever the device.
void check_production(const Sequence& sequence, const Execution& execution, std::span<FrameOutput* const> outputs);

// Finishing the outlets is the caller's part, and so are the report's `open` stage and total. Each device must have
// the sequence's precision.
SequenceReport produce(std::span<Device* const> devices, const Sequence& sequence, const Execution& execution,
                       const FrameSelection& selection, std::span<FrameOutput* const> outputs,
                       const SequenceProgress& progress = {});

}  // namespace escapade
