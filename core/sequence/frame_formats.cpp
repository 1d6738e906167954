#include "sequence/frame_formats.hpp"

#include <fcntl.h>
#include <isa-l/crc.h>
#include <stb_image.h>
#include <sys/stat.h>

#include <algorithm>
#include <array>
#include <cerrno>

#include "base/descriptor.hpp"
#include "base/digest.hpp"
#include "base/text.hpp"
#include "image/formats.hpp"

namespace escapade {
namespace {

// A stamp lies within this many bytes of a file's start.
constexpr std::size_t stamp_reach = 256;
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

void encode(Sink& sink, const ImageHeader& header, const Rows& rows) {
  sink.begin(header);
  sink.write(rows);
  sink.commit();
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
    const auto* const chunk = reinterpret_cast<const std::uint8_t*>(&file[at + 4]);
    if (crc32_gzip_refl(0, chunk, 4 + length) != number_at(at + 8 + length)) return false;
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

// An NPY file has room for nothing but its array. Its stamp and the checksums of its parts go in a file of their own.
constexpr std::size_t npy_parts = 8;

std::filesystem::path stamp_file_of(const std::filesystem::path& frame) {
  return frame.parent_path() / ".escapade" / frame.filename() += ".stamp";
}

std::string checksums_of_parts(std::string_view file) {
  std::string lines;
  for (std::size_t part = 0; part < npy_parts; ++part) {
    const std::size_t first = file.size() * part / npy_parts;
    lines += digest_of(file.substr(first, file.size() * (part + 1) / npy_parts - first)) + '\n';
  }
  return lines;
}

// An open frame is a regular file that is not empty.
struct OpenFrame {
  const std::string& path;
  const Descriptor& file;
  std::uint64_t length;
  std::string head;

  [[nodiscard]] bool opens_with(std::string_view magic) const { return head.starts_with(magic.substr(0, length)); }
  [[nodiscard]] bool holds(std::string_view stamp) const {
    return head.find(fmt::format("# {}", stamp)) != std::string::npos;
  }
  // A stub may end before its stamp does, and holds nothing that could be lost.
  [[nodiscard]] FrameState cut_short(bool is_stamped) const {
    return is_stamped || length < stub_bytes ? FrameState::Missing : FrameState::Foreign;
  }
};

FrameState inspect_picture(const OpenFrame& frame, std::string_view stamp, Scrutiny scrutiny, std::string_view closing,
                           bool (*is_intact)(std::string_view)) {
  const std::uint64_t length = frame.length;
  if (length < closing.size() || bytes_at(frame.file, length - closing.size(), closing.size()) != closing)
    return frame.cut_short(frame.holds(stamp));
  if (!frame.holds(stamp)) return FrameState::Foreign;
  return scrutiny == Scrutiny::Ends || is_intact(bytes_at(frame.file, 0, length)) ? FrameState::Good
                                                                                  : FrameState::Damaged;
}

FrameState inspect_counts(const OpenFrame& frame, std::string_view stamp, Size size, Scrutiny scrutiny) {
  // The header's only line break is its last byte, and bytes 8 and 9 hold its length.
  const std::size_t line_end = frame.head.find('\n', 10);
  const bool is_whole =
      line_end != std::string::npos && frame.length == line_end + 1 + size.area() * sizeof(std::int64_t);
  // Release 1.0.0 put the stamp in a comment in the header, and kept no checksum.
  if (frame.head.find('#', 10) < line_end) {
    if (!is_whole) return frame.cut_short(frame.holds(stamp));
    return frame.holds(stamp) ? FrameState::Good : FrameState::Foreign;
  }
  const std::string kept = bytes_at(open_to_read(stamp_file_of(frame.path)), 0, 2 * stamp_reach);
  const std::vector<std::string_view> lines = split(kept, '\n');
  const bool has_shape = frame.head.find(fmt::format("({}, {})", size.height, size.width)) != std::string::npos;
  const bool is_stamped = has_shape && lines.size() > npy_parts && lines.front() == stamp;
  if (!is_whole) return frame.cut_short(is_stamped);
  if (!is_stamped || scrutiny == Scrutiny::Ends) return is_stamped ? FrameState::Good : FrameState::Foreign;

  const std::string checksums = checksums_of_parts(bytes_at(frame.file, 0, frame.length));
  std::size_t equal = 0;
  for (std::size_t part = 0; part < npy_parts; ++part) equal += split(checksums, '\n')[part] == lines[part + 1] ? 1 : 0;
  // The stamp may have outlived its frame, and a file with little in common with that frame is someone else's.
  return equal == npy_parts ? FrameState::Good : equal >= npy_parts / 4 ? FrameState::Damaged : FrameState::Foreign;
}

}  // namespace

FrameState inspect_frame(const std::string& path, std::string_view stamp, Size size, Scrutiny scrutiny) {
  const Descriptor file = open_to_read(path);
  if (!file.is_open())
    return errno == ENOENT || errno == ENOTDIR || errno == ESTALE ? FrameState::Missing : FrameState::Foreign;
  struct stat status {};
  if (fstat(file.number(), &status) != 0 || !S_ISREG(status.st_mode)) return FrameState::Foreign;
  if (status.st_size == 0) return FrameState::Missing;

  const OpenFrame frame{path, file, static_cast<std::uint64_t>(status.st_size), bytes_at(file, 0, stamp_reach)};
  if (frame.opens_with("\x89PNG"))
    return inspect_picture(frame, stamp, scrutiny, "IEND\xae\x42\x60\x82", is_intact_png);
  if (frame.opens_with("\xff\xd8\xff")) return inspect_picture(frame, stamp, scrutiny, "\xff\xd9", is_intact_jpeg);
  return frame.opens_with("\x93NUMPY") ? inspect_counts(frame, stamp, size, scrutiny) : FrameState::Foreign;
}

void write_frame(const std::string& path, std::string_view stamp, const Frame& frame) {
  ImageHeader header = frame.header;
  header.scene.insert(0, fmt::format("# {}\n", stamp));
  const std::string name = lower_case(path);
  if (name.ends_with(".png")) return encode(*open_sink(path, header.size), header, frame.rows);

  std::string bytes;
  const bool holds_counts = name.ends_with(".npy");
  encode(*(holds_counts ? make_npy_sink : make_jpeg_sink)(OutputFile(&bytes)), header, frame.rows);
  if (holds_counts) {
    make_folder(stamp_file_of(path).parent_path());
    replace_file(stamp_file_of(path), fmt::format("{}\n{}", stamp, checksums_of_parts(bytes)));
  } else {
    bytes.insert(jfif_bytes, std::string(checksum_comment) + digest_of(std::string_view(bytes).substr(jfif_bytes)));
  }
  replace_file(path, bytes);
}

}  // namespace escapade
