// A sequence as one file a frame. Each file says which frame it is, so the folder is the only record.
#pragma once

#include <string>
#include <vector>

#include "sequence/outlet.hpp"
#include "sequence/pattern.hpp"
#include "sequence/production.hpp"

namespace escapade {

struct Stock {
  std::vector<std::uint32_t> missing;  // Of the range, ascending.
  std::string warning;                 // Of files from another sequence that will remain; empty for none.
};

// What to do about files that match the pattern and are not this sequence's frames.
enum class Foreign { Refuse, Replace };

// Processes may share a folder.
class FrameFiles final : public Outlet {
 public:
  // `frames` counts those of the whole sequence. Makes nothing: folders appear with the first frame. Throws InputError
  // for an unknown extension or a size that the format cannot hold.
  FrameFiles(FramePattern pattern, std::string digest, Size size, std::uint32_t frames);

  // A frame is missing when its file is absent, empty or cut short, or foreign and to be replaced. Deletes nothing.
  // Throws InputError for a foreign file that is refused, in the range or not, and when missing frames cannot be
  // written.
  [[nodiscard]] Stock take_stock(FrameRange range, Foreign foreign);
  // The frames of the range that are not there, whole and this sequence's. Refuses nothing.
  [[nodiscard]] std::vector<std::uint32_t> lacking(FrameRange range) const;

  [[nodiscard]] const FramePattern& pattern() const { return pattern_; }
  [[nodiscard]] Size size() const { return size_; }

  [[nodiscard]] Content content() const override { return content_; }
  [[nodiscard]] bool in_order() const override { return false; }
  // Leaves a frame that is already there as it is. A foreign file is a RunError, unless take_stock was told to replace.
  void write(const Frame& frame) override;
  void finish() override {}

 private:
  enum class State : std::uint8_t { Missing, Good, Foreign };
  struct Entry {
    std::uint64_t number = 0;
    State state = State::Missing;
  };

  [[nodiscard]] std::string stamp(std::uint64_t number) const;
  [[nodiscard]] State inspect(std::uint64_t number) const;
  // The files that match the pattern, by rising number.
  [[nodiscard]] std::vector<Entry> entries() const;
  [[nodiscard]] std::string describe_foreign(const std::vector<std::uint64_t>& numbers) const;

  FramePattern pattern_;
  std::string digest_;
  Size size_;
  std::uint32_t frames_;
  Content content_;
  Foreign foreign_ = Foreign::Refuse;
};

}  // namespace escapade
