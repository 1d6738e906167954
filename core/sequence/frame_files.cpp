#include "sequence/frame_files.hpp"

#include <fcntl.h>
#include <stb_image.h>
#include <sys/stat.h>

#include <algorithm>
#include <cerrno>

#include "base/descriptor.hpp"
#include "base/digest.hpp"
#include "base/parallel.hpp"
#include "image/sink.hpp"

namespace escapade {
namespace {

// A stamp lies within this many bytes of a file's start.
constexpr std::size_t head_bytes = 256;
// No frame is this short, whatever its format.
constexpr std::uint64_t stub_bytes = 128;

Descriptor open_to_read(const std::string& path) {
  // Without O_NONBLOCK a named pipe would wait for a writer.
  return Descriptor(open(path.c_str(), O_RDONLY | O_CLOEXEC | O_NONBLOCK | O_NOCTTY));
}

std::string bytes_at(const Descriptor& file, std::uint64_t offset, std::size_t most) {
  std::string bytes(most, '\0');
  std::size_t filled = 0;
  for (ssize_t more = 1; more > 0 && filled < most; filled += std::max<ssize_t>(more, 0))
    more = pread(file.number(), &bytes[filled], most - filled, static_cast<off_t>(offset + filled));
  bytes.resize(filled);
  return bytes;
}

// A PNG has a CRC in each chunk.
bool is_intact_png(std::string_view file) {
  const auto number_at = [&](std::size_t at) {
    std::uint64_t number = 0;
    for (const char byte : file.substr(at, 4)) number = number << 8 | static_cast<std::uint8_t>(byte);
    return number;
  };
  for (std::size_t at = 8; at < file.size(); at += 12 + number_at(at)) {
    const std::uint64_t length = number_at(at);
    if (at + 12 + length > file.size()) return false;
    if (crc32_of(file.substr(at + 4, 4 + length)) != number_at(at + 8 + length)) return false;
  }
  return true;
}

// A JPEG has no checksum, so a frame gets a comment behind its JFIF segment with the CRC of all later bytes.
constexpr std::size_t jfif_bytes = 20;
constexpr std::string_view checksum_comment(
    "\xff\xfe\0\x18"
    "crc64 ",
    10);

bool is_intact_jpeg(std::string_view file) {
  constexpr std::size_t digest_at = jfif_bytes + checksum_comment.size();
  if (file.size() > digest_at + 16 && file.substr(jfif_bytes).starts_with(checksum_comment))
    return file.substr(digest_at, 16) == digest_of(file.substr(digest_at + 16));
  // Frames of release 1.0.0 lack the comment. A lost block of a disk reads as zeros, which decode but which no encoder
  // writes; other damage may make decoding fail.
  if (file.find(std::string(128, '\0')) != std::string_view::npos) return false;
  int width = 0;
  int height = 0;
  stbi_uc* const pixels = stbi_load_from_memory(reinterpret_cast<const stbi_uc*>(file.data()),
                                                static_cast<int>(file.size()), &width, &height, nullptr, 1);
  const bool decodes = pixels != nullptr;
  stbi_image_free(pixels);
  return decodes;
}

// The formats that hold numbers have no room for a stamp or a checksum near their start. The stamp and the checksums of
// a frame's parts go in a file of their own.
constexpr std::size_t stamped_parts = 8;

std::filesystem::path stamp_file_of(const std::filesystem::path& frame) {
  return frame.parent_path() / ".escapade" / frame.filename() += ".stamp";
}

std::string checksums_of_parts(std::string_view file) {
  std::string lines;
  for (std::size_t part = 0; part < stamped_parts; ++part) {
    const std::size_t first = file.size() * part / stamped_parts;
    lines += digest_of(file.substr(first, file.size() * (part + 1) / stamped_parts - first)) + '\n';
  }
  return lines;
}

// An open frame is a regular file that is not empty, with the stamp that it should carry.
struct OpenFrame {
  const std::string& path;
  const Descriptor& file;
  std::uint64_t length;
  std::string stamp;
  std::string head = bytes_at(file, 0, head_bytes);

  [[nodiscard]] bool opens_with(std::string_view magic) const { return head.starts_with(magic.substr(0, length)); }
  [[nodiscard]] bool has_stamp() const { return head.find("# " + stamp) != std::string::npos; }
  // A very short file may end before its stamp does, and holds nothing that could be lost.
  [[nodiscard]] FrameState cut_short(bool is_stamped) const {
    return is_stamped || length < stub_bytes ? FrameState::Missing : FrameState::Mismatched;
  }
};

FrameState inspect_picture(const OpenFrame& frame, FrameCheck check, std::string_view trailer,
                           bool (*is_intact)(std::string_view)) {
  const std::uint64_t length = frame.length;
  if (length < trailer.size() || bytes_at(frame.file, length - trailer.size(), trailer.size()) != trailer)
    return frame.cut_short(frame.has_stamp());
  if (!frame.has_stamp()) return FrameState::Mismatched;
  return check == FrameCheck::Ends || is_intact(bytes_at(frame.file, 0, length)) ? FrameState::Good
                                                                                 : FrameState::Damaged;
}

std::optional<FrameState> state_of_npy_of_1_0(const OpenFrame& frame, std::uint64_t whole_length) {
  // Release 1.0.0 put the stamp in a comment in the header, and kept no checksum.
  if (frame.head.find('#', 10) >= frame.head.find('\n', 10)) return std::nullopt;
  if (frame.length != whole_length) return frame.cut_short(frame.has_stamp());
  return frame.has_stamp() ? FrameState::Good : FrameState::Mismatched;
}

// A whole NPY file has a known length. That of any other format follows the checksums in its stamp file.
FrameState inspect_by_stamp_file(const OpenFrame& frame, FrameCheck check, bool may_be_frame = true,
                                 std::optional<std::uint64_t> whole_length = {}) {
  const std::string stamp_file = bytes_at(open_to_read(stamp_file_of(frame.path)), 0, 2 * head_bytes);
  const std::vector<std::string_view> lines = split(stamp_file, '\n');
  const bool is_stamped = may_be_frame && lines.size() > stamped_parts + 1 && lines.front() == frame.stamp;
  if (!whole_length && is_stamped) whole_length = number_in<std::uint64_t>(lines[stamped_parts + 1]);
  if (frame.length != whole_length) return frame.cut_short(is_stamped);
  if (!is_stamped || check == FrameCheck::Ends) return is_stamped ? FrameState::Good : FrameState::Mismatched;

  const std::string checksums = checksums_of_parts(bytes_at(frame.file, 0, frame.length));
  std::size_t equal = 0;
  for (std::size_t part = 0; part < stamped_parts; ++part)
    equal += split(checksums, '\n')[part] == lines[part + 1] ? 1 : 0;
  // The stamp file may have outlived its frame, so an array that shares few parts with that frame is another one.
  return equal == stamped_parts       ? FrameState::Good
         : equal >= stamped_parts / 4 ? FrameState::Damaged
                                      : FrameState::Mismatched;
}

FrameState inspect_counts(const OpenFrame& frame, Size size, FrameCheck check) {
  // The header's only line break is its last byte, and bytes 8 and 9 hold its length.
  const std::size_t line_end = frame.head.find('\n', 10);
  const std::uint64_t length = line_end == std::string::npos ? 0 : line_end + 1 + size.area() * sizeof(std::int64_t);
  if (const auto state = state_of_npy_of_1_0(frame, length)) return *state;
  const bool has_shape = frame.head.find(fmt::format("({}, {})", size.height, size.width)) != std::string::npos;
  return inspect_by_stamp_file(frame, check, has_shape, length);
}

void write_stamped(const std::string& path, std::string_view stamp, Frame frame) {
  frame.header.scene.insert(0, fmt::format("# {}\n", stamp));
  const std::string name = lower_case(path);
  if (name.ends_with(".png")) return frame.encode(*open_sink(path, frame.header.size));

  std::string bytes;
  frame.encode(*make_sink(path, OutputFile(&bytes)));
  if (name.ends_with(".jpg") || name.ends_with(".jpeg")) {
    bytes.insert(jfif_bytes, std::string(checksum_comment) + digest_of(std::string_view(bytes).substr(jfif_bytes)));
  } else {
    make_folder(stamp_file_of(path).parent_path());
    replace_file(stamp_file_of(path), fmt::format("{}\n{}{}\n", stamp, checksums_of_parts(bytes), bytes.size()));
  }
  replace_file(path, bytes);
}

// Returns the numbers of the files that match the pattern, in ascending order.
std::vector<std::uint64_t> numbers_on_disk(const FramePattern& pattern) {
  std::vector<std::uint64_t> numbers;
  std::error_code error;
  for (std::filesystem::directory_iterator at(pattern.folder(), error); at != end(at); at.increment(error)) {
    if (const auto number = pattern.number_of(at->path().filename().native())) numbers.push_back(*number);
  }
  if (error && error != std::errc::no_such_file_or_directory && error != std::errc::not_a_directory) {
    throw InputError("cannot list the folder {}: {}; choose another", pattern.folder().string(), error.message());
  }
  std::ranges::sort(numbers);
  return numbers;
}

}  // namespace

FrameFiles::FrameFiles(FramePattern pattern, std::string digest, Size size, std::uint32_t frames)
    : pattern_(std::move(pattern)),
      digest_(std::move(digest)),
      size_(size),
      frames_(frames),
      channels_(check_format(pattern_.text(), size)) {}

std::string FrameFiles::stamp(std::uint64_t number) const {
  return fmt::format("escapade frame {} of sequence {}", number, digest_);
}

FrameState FrameFiles::inspect(std::uint64_t number, FrameCheck check) const {
  if (number >= frames_) return FrameState::Mismatched;
  const std::string path = pattern_.path(number);
  const Descriptor file = open_to_read(path);
  if (!file.is_open())
    return errno == ENOENT || errno == ENOTDIR || errno == ESTALE ? FrameState::Missing : FrameState::Mismatched;
  struct stat status {};
  if (fstat(file.number(), &status) != 0 || !S_ISREG(status.st_mode)) return FrameState::Mismatched;
  if (status.st_size == 0) return FrameState::Missing;

  const OpenFrame frame{path, file, static_cast<std::uint64_t>(status.st_size), stamp(number)};
  if (frame.opens_with("\x89PNG")) return inspect_picture(frame, check, "IEND\xae\x42\x60\x82", is_intact_png);
  if (frame.opens_with("\xff\xd8\xff")) return inspect_picture(frame, check, "\xff\xd9", is_intact_jpeg);
  if (frame.opens_with("PK\3\4") || frame.opens_with("v/1\1")) return inspect_by_stamp_file(frame, check);
  return frame.opens_with("\x93NUMPY") ? inspect_counts(frame, size_, check) : FrameState::Mismatched;
}

std::string FrameFiles::describe_mismatched(const std::vector<std::uint64_t>& numbers) const {
  const std::string first = pattern_.path(numbers.front());
  if (numbers.size() == 1) return fmt::format("{} is not a frame of this sequence", first);
  return fmt::format("{} files that match {}, such as {}, are not frames of this sequence", numbers.size(),
                     pattern_.text(), first);
}

ResumeState FrameFiles::resume_state(FrameRange range, OnMismatch on_mismatch, Shard shard) {
  on_mismatch_ = on_mismatch;
  const std::vector<std::uint64_t> numbers = numbers_on_disk(pattern_);
  std::vector<FrameState> states(numbers.size());
  parallel_for(numbers.size(), [&](std::size_t i) {
    const bool is_own = range.contains(numbers[i]) && shard.owns(numbers[i]);
    states[i] = inspect(numbers[i], is_own ? FrameCheck::Checksums : FrameCheck::Ends);
  });
  ResumeState found;
  std::vector<bool> good(frames_);
  std::vector<std::uint64_t> mismatched;
  for (std::size_t i = 0; i < numbers.size(); ++i) {
    if (states[i] == FrameState::Damaged) found.damaged.push_back(numbers[i]);
    if (states[i] == FrameState::Good) good[numbers[i]] = true;
    if (states[i] == FrameState::Mismatched) mismatched.push_back(numbers[i]);
  }
  if (!mismatched.empty() && on_mismatch == OnMismatch::Refuse) {
    if (mismatched.front() >= frames_) {
      throw InputError("{}; delete the files numbered from {} on, or choose another folder",
                       describe_mismatched(mismatched), frames_);
    }
    throw InputError("{}; add --force to replace frames made with other settings, or choose another folder",
                     describe_mismatched(mismatched));
  }

  for (std::uint32_t number = range.first; number < range.end; ++number) {
    if (!good.at(number)) found.missing.push_back(number);
  }
  if (!found.missing.empty()) check_writable(pattern_.path(found.missing.back()));
  std::vector<std::uint64_t> remaining;
  for (const std::uint64_t number : mismatched) {
    if (range.contains(number)) {
      check_writable(pattern_.path(number));
    } else {
      remaining.push_back(number);
    }
  }
  if (!remaining.empty()) found.warning = describe_mismatched(remaining) + ", and will remain beside its frames";
  return found;
}

ResumeState FrameFiles::lacking(FrameRange range, FrameCheck check) const {
  std::vector<FrameState> states(range.size());
  parallel_for(states.size(), [&](std::size_t i) { states[i] = inspect(range.first + i, check); });
  ResumeState found;
  std::vector<std::uint64_t> mismatched;
  for (std::uint32_t number = range.first; number < range.end; ++number) {
    if (states[number - range.first] != FrameState::Good) found.missing.push_back(number);
    if (states[number - range.first] == FrameState::Damaged) found.damaged.push_back(number);
    if (states[number - range.first] == FrameState::Mismatched) mismatched.push_back(number);
  }
  if (!mismatched.empty())
    found.warning = describe_mismatched(mismatched) + "; give the same settings as before, or --force to draw afresh";
  return found;
}

void FrameFiles::write(const Frame& frame) {
  const FrameState state = inspect(frame.number, FrameCheck::Checksums);
  if (state == FrameState::Good) return;
  if (state == FrameState::Mismatched && on_mismatch_ == OnMismatch::Refuse) {
    throw RunError("{}, and has appeared during this run; give each sequence a folder of its own",
                   describe_mismatched({frame.number}));
  }
  make_folder(pattern_.folder());
  try {
    write_stamped(pattern_.path(frame.number), stamp(frame.number), frame);
  } catch (const InputError& error) {
    // The path was writable before the first frame, so this failure is not the user's mistake.
    throw RunError("{}", error.what());
  }
}

}  // namespace escapade
