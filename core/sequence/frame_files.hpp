// Stores a sequence as one file a frame, each stamped with its frame and sequence so that a run can resume.
#pragma once

#include <string>
#include <vector>

#include "sequence/frame_output.hpp"
#include "sequence/frame_queue.hpp"
#include "sequence/pattern.hpp"

namespace escapade {

// A mismatched file has a name that fits the pattern, but is not that frame of this sequence.
enum class FrameState : std::uint8_t { Missing, Good, Damaged, Mismatched };

// A check of a file's two ends never finds damage. A check of its checksums reads the whole file.
enum class FrameCheck { Ends, Checksums };

struct ResumeState {
  std::vector<std::uint32_t> missing;  // These frames of the range must be rendered, in ascending order.
  std::vector<std::uint32_t> damaged;  // These missing frames have files that fail their checksums.
  std::string warning;                 // The warning, if any, names mismatched files that are not being replaced.
};

// This choice applies to mismatched files.
enum class OnMismatch { Refuse, Replace };

// Several processes may write to one folder.
class FrameFiles final : public FrameOutput {
 public:
  // `frames` is the length of the whole sequence. Folders are made only with the first frame. Throws InputError for an
  // unknown extension or a size that the format cannot hold.
  FrameFiles(FramePattern pattern, std::string digest, Size size, std::uint32_t frames);

  // A frame is missing when its file is absent, empty, truncated, damaged, or mismatched and to be replaced. Each shard
  // verifies only the checksums of the frames that it owns, so each file is read once. Nothing is deleted. Throws
  // InputError for a refused file, in the range or not, and when missing frames cannot be written.
  [[nodiscard]] ResumeState resume_state(FrameRange range, OnMismatch on_mismatch, Shard shard = {});
  // Finds the frames of the range that have no good file. Unlike resume_state, it refuses nothing.
  [[nodiscard]] ResumeState lacking(FrameRange range, FrameCheck check = FrameCheck::Checksums) const;

  [[nodiscard]] const FramePattern& pattern() const { return pattern_; }

  [[nodiscard]] Channels channels() const override { return channels_; }
  [[nodiscard]] bool in_order() const override { return false; }
  // A good file is left as it is. A mismatched file causes a RunError, unless resume_state was told to replace those.
  void write(const Frame& frame) override;
  void finish() override {}

 private:
  [[nodiscard]] std::string stamp(std::uint64_t number) const;
  [[nodiscard]] FrameState inspect(std::uint64_t number, FrameCheck check) const;
  [[nodiscard]] std::string describe_mismatched(const std::vector<std::uint64_t>& numbers) const;

  FramePattern pattern_;
  std::string digest_;
  Size size_;
  std::uint32_t frames_;
  Channels channels_;
  OnMismatch on_mismatch_ = OnMismatch::Refuse;
};

}  // namespace escapade
