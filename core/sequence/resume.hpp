// Turns a request for a zoom into a sequence, and finds which of its frames are already on disk.
#pragma once

#include "sequence/run.hpp"
#include "sequence/video.hpp"

namespace escapade {

struct ZoomOutputs {
  std::vector<FramePattern> patterns;
  std::vector<std::string> videos;
  bool stream = false;

  // Returns the index of the pattern whose files the videos are made from. Without such a pattern, videos take frames
  // as they are rendered.
  [[nodiscard]] std::optional<std::size_t> video_source() const;
};

struct ZoomRequest {
  Scene scene;
  Motion motion;
  bool reuse = false;
  Execution execution;
  ZoomOutputs outputs;
  VideoOptions video;
  OnMismatch on_mismatch = OnMismatch::Refuse;
};

// A sequence and its files depend on the precision, which is known only once a device is open.
struct SequenceFiles {
  Sequence sequence;
  std::vector<FrameFiles> patterns;
};

SequenceFiles files_of(const ZoomRequest& request, std::optional<Precision> precision, bool reuse);
inline SequenceFiles files_of(const ZoomRequest& request) {
  return files_of(request, request.scene.iteration.precision, request.reuse);
}

// Returns the files that a device without FP64 makes for the request, if some of them exist.
std::optional<SequenceFiles> existing_files_without_fp64(const ZoomRequest& request);

// Gives the request the look that release 1.0.0 drew, if frames in that look exist. Tells whether it has.
bool resume_look_of_1_0(ZoomRequest& request);

// Throws InputError when the existing frames were made with the other value of --reuse. That flag's default depends on
// the outputs, so it easily changes unnoticed.
void check_same_reuse(const ZoomRequest& request);

using FrameNumbers = std::vector<std::uint32_t>;  // The numbers ascend.

FrameNumbers union_of(const FrameNumbers& some, const FrameNumbers& others);
// Finds the frames of the range that any pattern has no good file for, and warns of the damaged ones.
FrameNumbers lacking_frames(const ZoomRequest& request, const SequenceFiles& files, FrameRange range, const Warn& warn);

}  // namespace escapade
