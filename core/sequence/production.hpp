// Renders frames of a sequence on one device or several.
#pragma once

#include <filesystem>
#include <functional>
#include <span>

#include "device/device.hpp"
#include "sequence/outlet.hpp"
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
struct Assignment {
  FrameRange range;
  Shard shard;                         // Of the range, whichever frames are missing.
  std::vector<std::uint32_t> missing;  // Ascending. Only these are rendered.
  std::optional<std::uint32_t> batch;  // The most frames in a launch.
  std::filesystem::path strips;        // The folder that keeps them; empty for none.
  bool reports_frames = false;
};

// Is told, by one thread at a time, that so many frames of so many are written. While there is no frame yet it is
// told of the reference orbit, in thousandths.
using SequenceProgress = std::function<void(Stage, std::uint64_t done, std::uint64_t total)>;

// Throws InputError when these do not go together, whatever the device.
void check_production(const Sequence& sequence, const Execution& execution, std::span<Outlet* const> outlets);

// Finishing the outlets is the caller's part, and so are the report's `open` stage and total. Each device must have
// the sequence's precision.
SequenceReport produce(
    std::span<Device* const> devices, const Sequence& sequence, const Execution& execution,
    const Assignment& assignment, std::span<Outlet* const> outlets,
    const SequenceProgress& progress = [](Stage, std::uint64_t, std::uint64_t) {});

}  // namespace escapade
