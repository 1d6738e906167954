// The sequence that a `zoom` command stands for, and which of its frames are on disk.
#pragma once

#include <optional>
#include <vector>

#include "commands/zoom_request.hpp"

namespace escapade {

using FrameNumbers = std::vector<std::uint32_t>;  // Rising.

FrameNumbers in_either(const FrameNumbers& some, const FrameNumbers& others);

// What depends on the precision, which only the device settles.
struct Edition {
  Sequence sequence;
  std::vector<FrameFiles> files;  // One for each pattern.
};

Edition edition_of(const ZoomRequest& request, std::optional<Precision> precision, bool reuse);

// The edition that a device without FP64 makes of the command, if some of its frames are there.
std::optional<Edition> begun_without_fp64(const ZoomRequest& request);

// Throws InputError when the frames there have the other --reuse. Its default goes by the outputs, so it is the setting
// that changes most easily unnoticed.
void check_same_reuse(const ZoomRequest& request);

// For --check: prints the ranges that are missing, and throws RunError if there are any.
void check_frames(const ZoomRequest& request, const Edition& edition, FrameRange range);

}  // namespace escapade
