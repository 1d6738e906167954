// Turns a request into a sequence, and finds which of its frames are already on disk.
#pragma once

#include "sequence/run.hpp"
#include "sequence/segments.hpp"

namespace escapade {

struct SequenceOutputs {
  std::vector<FramePattern> patterns;
  std::vector<std::string> videos;
  bool stream = false;
  std::filesystem::path segments;   // The videos are encoded in segments in this folder, unless the path is empty.
  FrameOutput* receiver = nullptr;  // A library caller takes every frame through this.

  // Returns the index of the pattern whose files the videos are made from. Without such a pattern, videos take frames
  // as they are rendered.
  [[nodiscard]] std::optional<std::size_t> video_source() const;
};

struct SequenceRequest {
  std::vector<Key> keys;  // A zoom has one.
  Motion motion;
  bool reuse = false;
  Execution execution;
  SequenceOutputs outputs;
  VideoOptions video;
  OnMismatch on_mismatch = OnMismatch::Refuse;

  // The keys of an animation agree in all that is no place or color.
  [[nodiscard]] const Scene& scene() const { return keys.front().scene; }
};

// A sequence and its files depend on the precision, which is known only once a device is open.
struct SequenceFiles {
  Sequence sequence;
  std::vector<FrameFiles> patterns;
};

SequenceFiles files_of(const SequenceRequest& request, std::optional<Precision> precision, bool reuse);
inline SequenceFiles files_of(const SequenceRequest& request) {
  return files_of(request, request.scene().iteration.precision, request.reuse);
}

// Gives each video's segments, if they are asked for. Only joining them needs the sound tracks.
std::vector<std::unique_ptr<Segments>> segments_of(const SequenceRequest& request, const Sequence& sequence,
                                                   FrameRange range, std::span<const Video> videos);
std::vector<Video> videos_of(const SequenceRequest& request, const Sequence& sequence);

// Returns the files that a device without FP64 makes for the request, if some of them exist.
std::optional<SequenceFiles> existing_files_without_fp64(const SequenceRequest& request);

// Gives the request the look that release 1.0.0 drew, if frames in that look exist. Tells whether it has.
bool resume_look_of_1_0(SequenceRequest& request);

// Throws InputError when the existing frames were made with the other value of --reuse. That flag's default depends on
// the outputs, so it easily changes unnoticed.
void check_same_reuse(const SequenceRequest& request);

using FrameNumbers = std::vector<std::uint32_t>;  // The numbers ascend.

FrameNumbers frames_in(std::span<const FrameRange> ranges);
FrameNumbers union_of(const FrameNumbers& some, const FrameNumbers& others);
// Finds the frames of the range that lack a good file of any pattern or a segment, and warns of bad files.
FrameNumbers lacking_frames(const SequenceRequest& request, const SequenceFiles& files, FrameRange range,
                            const Warn& warn);

}  // namespace escapade
