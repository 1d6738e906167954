// A sequence as one file a frame. Each file says which frame it is, so the folder is the only record.
#pragma once

#include <string>
#include <vector>

#include "sequence/frame_output.hpp"
#include "sequence/frame_queue.hpp"
#include "sequence/pattern.hpp"

namespace escapade {

enum class FrameState : std::uint8_t { Missing, Good, Damaged, Mismatched };

// Verifying reads the whole file. Without it, only a file's two ends are looked at, and none is found damaged.
enum class FrameCheck { Ends, Checksums };

struct ResumeState {
  std::vector<std::uint32_t> missing;  // Of the range, ascending.
  std::vector<std::uint32_t> damaged;  // Those of the missing frames whose files fail their checksums.
  std::string warning;                 // Of files from another sequence that will remain; empty for none.
};

// What to do about files that match the pattern and are not this sequence's frames.
enum class OnMismatch { Refuse, Replace };

// Processes may share a folder.
class FrameFiles final : public FrameOutput {
 public:
  // `frames` counts those of the whole sequence. Makes nothing: folders appear with the first frame. Throws InputError
  // for an unknown extension or a size that the format cannot hold.
  FrameFiles(FramePattern pattern, std::string digest, Size size, std::uint32_t frames);

  // A frame is missing when its file is absent, empty, cut short or damaged, or foreign and to be replaced. Shards take
  // turns at verifying frames, so that each file is read once. Deletes nothing. Throws InputError for a foreign file
  // that is refused, in the range or not, and when missing frames cannot be written.
  [[nodiscard]] ResumeState resume_state(FrameRange range, OnMismatch on_mismatch, Shard shard = {});
  // Finds the frames of the range that are not there, whole and this sequence's. Refuses nothing.
  [[nodiscard]] ResumeState lacking(FrameRange range, FrameCheck check = FrameCheck::Checksums) const;

  [[nodiscard]] const FramePattern& pattern() const { return pattern_; }

  [[nodiscard]] Channels channels() const override { return channels_; }
  [[nodiscard]] bool in_order() const override { return false; }
  // Leaves a frame that is already there as it is. A foreign file is a RunError, unless resume_state was told to
  // replace.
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
