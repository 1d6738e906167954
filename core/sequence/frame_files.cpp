#include "sequence/frame_files.hpp"

#include <algorithm>

#include "base/error.hpp"
#include "base/output_file.hpp"
#include "base/parallel.hpp"

namespace escapade {

FrameFiles::FrameFiles(FramePattern pattern, std::string digest, Size size, std::uint32_t frames)
    : pattern_(std::move(pattern)),
      digest_(std::move(digest)),
      size_(size),
      frames_(frames),
      channels_(check_format(pattern_.text(), size)) {}

std::string FrameFiles::stamp(std::uint64_t number) const {
  return fmt::format("escapade frame {} of sequence {}", number, digest_);
}

FrameState FrameFiles::inspect(std::uint64_t number, Scrutiny scrutiny) const {
  return number < frames_ ? inspect_frame(pattern_.path(number), stamp(number), size_, scrutiny) : FrameState::Foreign;
}

std::vector<FrameFiles::Entry> FrameFiles::entries(FrameRange range, Shard shard) const {
  std::vector<Entry> found;
  std::error_code error;
  for (std::filesystem::directory_iterator at(pattern_.folder(), error); at != end(at); at.increment(error)) {
    if (const auto number = pattern_.number_of(at->path().filename().native())) found.push_back({*number});
  }
  if (error && error != std::errc::no_such_file_or_directory && error != std::errc::not_a_directory) {
    throw InputError("cannot list the folder {}: {}; choose another", pattern_.folder().string(), error.message());
  }
  std::ranges::sort(found, {}, &Entry::number);
  parallel_for(found.size(), [&](std::size_t i) {
    const std::uint64_t number = found[i].number;
    const bool is_own = number >= range.first && number < range.end && number % shard.count == shard.index;
    found[i].state = inspect(number, is_own ? Scrutiny::Verify : Scrutiny::Ends);
  });
  return found;
}

std::string FrameFiles::describe_foreign(const std::vector<std::uint64_t>& numbers) const {
  const std::string first = pattern_.path(numbers.front());
  if (numbers.size() == 1) return fmt::format("{} is not a frame of this sequence", first);
  return fmt::format("{} files that match {}, such as {}, are not frames of this sequence", numbers.size(),
                     pattern_.text(), first);
}

ResumeState FrameFiles::resume_state(FrameRange range, OnMismatch foreign, Shard shard) {
  ResumeState found;
  foreign_ = foreign;
  std::vector<bool> good(frames_);
  std::vector<std::uint64_t> strangers;
  for (const auto& [number, state] : entries(range, shard)) {
    if (state == FrameState::Damaged) found.damaged.push_back(number);
    if (state == FrameState::Good) good[number] = true;
    if (state == FrameState::Foreign) strangers.push_back(number);
  }
  if (!strangers.empty() && foreign == OnMismatch::Refuse) {
    if (std::ranges::min(strangers) >= frames_) {
      throw InputError("{}; delete the files numbered from {} on, or choose another folder",
                       describe_foreign(strangers), frames_);
    }
    throw InputError("{}; add --force to replace frames made with other settings, or choose another folder",
                     describe_foreign(strangers));
  }

  for (std::uint32_t number = range.first; number < range.end; ++number) {
    if (!good.at(number)) found.missing.push_back(number);
  }
  if (!found.missing.empty()) check_writable(pattern_.path(found.missing.back()));
  std::vector<std::uint64_t> remaining;
  for (const std::uint64_t number : strangers) {
    if (number >= range.first && number < range.end) {
      check_writable(pattern_.path(number));
    } else {
      remaining.push_back(number);
    }
  }
  if (!remaining.empty()) found.warning = describe_foreign(remaining) + ", and will remain beside its frames";
  return found;
}

ResumeState FrameFiles::lacking(FrameRange range, Scrutiny scrutiny) const {
  std::vector<FrameState> states(range.end - range.first);
  parallel_for(states.size(), [&](std::size_t i) { states[i] = inspect(range.first + i, scrutiny); });
  ResumeState found;
  for (std::uint32_t number = range.first; number < range.end; ++number) {
    if (states[number - range.first] != FrameState::Good) found.missing.push_back(number);
    if (states[number - range.first] == FrameState::Damaged) found.damaged.push_back(number);
  }
  return found;
}

void FrameFiles::write(const Frame& frame) {
  const FrameState state = inspect(frame.number, Scrutiny::Verify);
  if (state == FrameState::Good) return;
  if (state == FrameState::Foreign && foreign_ == OnMismatch::Refuse) {
    throw RunError("{}, and has appeared during this run; give each sequence a folder of its own",
                   describe_foreign({frame.number}));
  }
  make_folder(pattern_.folder());
  try {
    write_frame(pattern_.path(frame.number), stamp(frame.number), frame);
  } catch (const InputError& error) {
    // The place was found sound before the first frame.
    throw RunError("{}", error.what());
  }
}

}  // namespace escapade
