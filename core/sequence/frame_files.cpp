#include "sequence/frame_files.hpp"

#include <fcntl.h>
#include <sys/stat.h>

#include <algorithm>
#include <array>
#include <cerrno>

#include "base/descriptor.hpp"
#include "base/error.hpp"
#include "base/output_file.hpp"
#include "base/parallel.hpp"

namespace escapade {
namespace {

// A stamp lies within so many bytes of a file's start.
constexpr std::size_t stamp_reach = 256;
// No frame is this short, whatever its format.
constexpr std::uint64_t stub_bytes = 128;

struct Envelope {
  std::string_view opening;
  std::string_view closing;  // Empty where the length tells instead.
};

constexpr std::array<Envelope, 3> envelopes{
    {{"\x89PNG", "IEND\xae\x42\x60\x82"}, {"\xff\xd8\xff", "\xff\xd9"}, {"\x93NUMPY", ""}}};

std::string bytes_at(const Descriptor& file, std::uint64_t offset, std::size_t most) {
  std::string bytes(most, '\0');
  bytes.resize(std::max<ssize_t>(0, pread(file.number(), bytes.data(), most, static_cast<off_t>(offset))));
  return bytes;
}

bool ends_properly(const Descriptor& file, std::uint64_t length, std::string_view head, std::string_view closing,
                   Size size) {
  if (closing.empty()) {
    // The header's only line break is its last byte, and bytes 8 and 9 hold its length.
    const std::size_t line_end = head.find('\n', 10);
    return line_end != std::string_view::npos && length == line_end + 1 + size.area() * sizeof(std::int64_t);
  }
  return length >= closing.size() && bytes_at(file, length - closing.size(), closing.size()) == closing;
}

}  // namespace

FrameFiles::FrameFiles(FramePattern pattern, std::string digest, Size size, std::uint32_t frames)
    : pattern_(std::move(pattern)),
      digest_(std::move(digest)),
      size_(size),
      frames_(frames),
      content_(check_format(pattern_.text(), size)) {}

std::string FrameFiles::stamp(std::uint64_t number) const {
  return fmt::format("escapade frame {} of sequence {}", number, digest_);
}

FrameFiles::State FrameFiles::inspect(std::uint64_t number) const {
  if (number >= frames_) return State::Foreign;
  // Without O_NONBLOCK a named pipe would wait for a writer.
  const Descriptor file(open(pattern_.path(number).c_str(), O_RDONLY | O_CLOEXEC | O_NONBLOCK | O_NOCTTY));
  if (!file.is_open()) return errno == ENOENT || errno == ENOTDIR || errno == ESTALE ? State::Missing : State::Foreign;
  struct stat status {};
  if (fstat(file.number(), &status) != 0 || !S_ISREG(status.st_mode)) return State::Foreign;
  const auto length = static_cast<std::uint64_t>(status.st_size);
  if (length == 0) return State::Missing;

  const std::string head = bytes_at(file, 0, stamp_reach);
  const bool stamped = head.find("# " + stamp(number)) != std::string::npos;
  for (const auto& [opening, closing] : envelopes) {
    if (!head.starts_with(opening.substr(0, length))) continue;
    if (ends_properly(file, length, head, closing, size_)) return stamped ? State::Good : State::Foreign;
    // A stub may end before its stamp does, and holds nothing that could be lost.
    if (stamped || length < stub_bytes) return State::Missing;
  }
  return State::Foreign;
}

std::vector<FrameFiles::Entry> FrameFiles::entries() const {
  std::vector<Entry> found;
  std::error_code error;
  for (std::filesystem::directory_iterator at(pattern_.folder(), error); at != end(at); at.increment(error)) {
    if (const auto number = pattern_.number_of(at->path().filename().native())) found.push_back({*number});
  }
  if (error && error != std::errc::no_such_file_or_directory && error != std::errc::not_a_directory) {
    throw InputError("cannot list the folder {}: {}; choose another", pattern_.folder().string(), error.message());
  }
  std::ranges::sort(found, {}, &Entry::number);
  parallel_for(found.size(), [&](std::size_t i) { found[i].state = inspect(found[i].number); });
  return found;
}

std::string FrameFiles::describe_foreign(const std::vector<std::uint64_t>& numbers) const {
  const std::string first = pattern_.path(numbers.front());
  if (numbers.size() == 1) return fmt::format("{} is not a frame of this sequence", first);
  return fmt::format("{} files that match {}, such as {}, are not frames of this sequence", numbers.size(),
                     pattern_.text(), first);
}

Stock FrameFiles::take_stock(FrameRange range, Foreign foreign) {
  foreign_ = foreign;
  std::vector<bool> good(frames_);
  std::vector<std::uint64_t> strangers;
  for (const auto& [number, state] : entries()) {
    if (state == State::Good) good[number] = true;
    if (state == State::Foreign) strangers.push_back(number);
  }
  if (!strangers.empty() && foreign == Foreign::Refuse) {
    if (std::ranges::min(strangers) >= frames_) {
      throw InputError("{}; delete the files numbered from {} on, or choose another folder",
                       describe_foreign(strangers), frames_);
    }
    throw InputError("{}; add --force to replace frames made with other settings, or choose another folder",
                     describe_foreign(strangers));
  }

  Stock stock;
  for (std::uint32_t number = range.first; number < range.end; ++number) {
    if (!good.at(number)) stock.missing.push_back(number);
  }
  if (!stock.missing.empty()) check_writable(pattern_.path(stock.missing.back()));
  std::vector<std::uint64_t> remaining;
  for (const std::uint64_t number : strangers) {
    if (number >= range.first && number < range.end) {
      check_writable(pattern_.path(number));
    } else {
      remaining.push_back(number);
    }
  }
  if (!remaining.empty()) stock.warning = describe_foreign(remaining) + ", and will remain beside its frames";
  return stock;
}

std::vector<std::uint32_t> FrameFiles::lacking(FrameRange range) const {
  std::vector<State> states(range.end - range.first);
  parallel_for(states.size(), [&](std::size_t i) { states[i] = inspect(range.first + i); });
  std::vector<std::uint32_t> numbers;
  for (std::uint32_t number = range.first; number < range.end; ++number) {
    if (states[number - range.first] != State::Good) numbers.push_back(number);
  }
  return numbers;
}

void FrameFiles::write(const Frame& frame) {
  const State state = inspect(frame.number);
  if (state == State::Good) return;
  if (state == State::Foreign && foreign_ == Foreign::Refuse) {
    throw RunError("{}, and has appeared during this run; give each sequence a folder of its own",
                   describe_foreign({frame.number}));
  }
  make_folder(pattern_.folder());
  ImageHeader header = frame.header;
  header.remark = stamp(frame.number);
  try {
    const std::unique_ptr<Sink> sink = open_sink(pattern_.path(frame.number), size_);
    sink->begin(header);
    sink->write(frame.rows);
    sink->commit();
  } catch (const InputError& error) {
    // The place was found sound before the first frame.
    throw RunError("{}", error.what());
  }
}

}  // namespace escapade
