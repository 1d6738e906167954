// A request for a zoom, the sequence that it stands for, and which of its frames are on disk.
#pragma once

#include "sequence/run.hpp"
#include "sequence/video.hpp"

namespace escapade {

struct ZoomOutputs {
  std::vector<FramePattern> patterns;
  std::vector<std::string> videos;
  bool stream = false;

  // Gives the pattern whose files the videos are made from. Without one, videos take frames as they are rendered.
  [[nodiscard]] std::optional<std::size_t> video_source() const;
};

struct ZoomRequest {
  Scene scene;
  Motion motion;
  bool reuse = false;
  Execution execution;
  ZoomOutputs outputs;
  VideoOptions video;
  OnMismatch foreign = OnMismatch::Refuse;
};

// A sequence and its files depend on the precision, which only the device settles.
struct SequenceFiles {
  Sequence sequence;
  std::vector<FrameFiles> patterns;
};

SequenceFiles files_of(const ZoomRequest& request, std::optional<Precision> precision, bool reuse);
inline SequenceFiles files_of(const ZoomRequest& request) {
  return files_of(request, request.scene.iteration.precision, request.reuse);
}

// Gives the files that a device without FP64 makes of the request, if some of them are there.
std::optional<SequenceFiles> begun_without_fp64(const ZoomRequest& request);

// Throws InputError when the frames there have the other --reuse. Its default goes by the outputs, so it is the setting
// that changes most easily unnoticed.
void check_same_reuse(const ZoomRequest& request);

using FrameNumbers = std::vector<std::uint32_t>;  // They ascend.

FrameNumbers in_either(const FrameNumbers& some, const FrameNumbers& others);
// Finds the frames of the range that are missing, damaged or foreign in any pattern, and warns of the damaged ones.
FrameNumbers lacking_frames(const ZoomRequest& request, const SequenceFiles& files, FrameRange range, const Warn& warn);

}  // namespace escapade
