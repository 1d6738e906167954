#include "sequence/video.hpp"

#include <sys/mman.h>

#include <optional>

#include "base/error.hpp"
#include "base/input_file.hpp"
#include "base/text.hpp"
#include "sequence/encoder.hpp"

namespace escapade {
namespace {

// Encodes a video of one black frame, and returns ffmpeg's error if that fails.
std::optional<std::string> objection_to(Video video) {
  video.sound_track = -1;
  const Descriptor output(memfd_create("trial", MFD_CLOEXEC));
  Child ffmpeg = start_ffmpeg(video, ffmpeg_command(video, Feed::Rgb8), output.number());
  const std::string row(std::size_t{3} * video.size.width, '\0');
  std::uint32_t rows = 0;
  while (rows < video.size.height && ffmpeg.write(row)) ++rows;
  if (!ffmpeg.wait()) return ffmpeg.last_words();
  if (lseek(output.number(), 0, SEEK_END) <= 0) return "it wrote nothing, with " + ffmpeg.last_words();
  return std::nullopt;
}

// Rearranges rows of 4:2:2 as planes. Under 4:2:0 two rows of chroma become their mean, which rounds up in every other
// column.
template <class Sample>
void make_planes(std::span<const std::uint8_t> bytes, Size size, bool halves_rows, std::vector<std::uint8_t>& planes) {
  const std::size_t width = size.width;
  planes.resize(halves_rows ? bytes.size() / 4 * 3 : bytes.size());
  const auto* const rows = reinterpret_cast<const Sample*>(bytes.data());
  auto* next = reinterpret_cast<Sample*>(planes.data());
  for (std::size_t row = 0; row < size.height; ++row) next = std::copy_n(rows + 2 * width * row, width, next);
  for (const std::size_t start : {width, width + width / 2}) {
    for (std::size_t row = 0; row < size.height; row += halves_rows ? 2 : 1) {
      const Sample* const upper = rows + 2 * width * row + start;
      const Sample* const lower = halves_rows ? upper + 2 * width : upper;
      for (std::size_t x = 0; x < width / 2; ++x) next[x] = static_cast<Sample>((upper[x] + lower[x] + x % 2) / 2);
      next += width / 2;
    }
  }
}

class VideoOutput final : public FrameOutput {
 public:
  explicit VideoOutput(Video video) : video_(std::move(video)) {}

  [[nodiscard]] Channels channels() const override { return only_colors; }
  [[nodiscard]] unsigned yuv_bits() const override { return yuv_bits_of(video_); }
  [[nodiscard]] bool in_order() const override { return true; }

  void write(const Frame& frame) override {
    const unsigned depth = frame.header.depth;
    if (!encoder_) encoder_.emplace(video_, frame.yuv_bits > 0 ? Feed::Yuv : depth == 16 ? Feed::Rgb16 : Feed::Rgb8);
    const std::size_t pixel_bytes = frame.yuv_bits > 0 ? 2 * divide_up(frame.yuv_bits, 8) : 3 * depth / 8;
    if (frame.rows.colors.size() != video_.size.area() * pixel_bytes) {
      throw std::logic_error("a frame does not fit its video");
    }
    if (frame.yuv_bits == 0) return encoder_->write(bytes_of(frame.rows.colors));
    (frame.yuv_bits == 8 ? make_planes<std::uint8_t> : make_planes<std::uint16_t>)(frame.rows.colors, video_.size,
                                                                                   halves_chroma_rows(video_), planes_);
    encoder_->write(bytes_of(planes_));
  }

  void finish() override {
    if (!encoder_) throw std::logic_error("a video ends before its first frame");
    encoder_->commit();
  }

 private:
  Video video_;
  std::optional<Encoder> encoder_;
  std::vector<std::uint8_t> planes_;
};

std::string read_frame(const std::string& path) try {
  return read_input(path, UINT32_MAX);
} catch (const InputError& error) {
  throw RunError("{}: {}", path, error.what());
}

// A JPEG frame of release 1.0.0 has no checksum, so ffmpeg may be the first to find it damaged.
void throw_for_damaged_jpeg(const FrameFiles& files, FrameRange range, const Video& video) {
  for (std::uint32_t frame = range.first; frame < range.end; ++frame) {
    const std::string path = files.pattern().path(frame);
    const Descriptor output(memfd_create("trial", MFD_CLOEXEC));
    Child ffmpeg = start_ffmpeg(video, ffmpeg_command(video, Feed::Jpeg), output.number());
    std::ignore = ffmpeg.write(read_frame(path));
    if (!ffmpeg.wait())
      throw RunError("cannot make {}: {} is damaged; delete it, and run this again", video.path, path);
  }
}

}  // namespace

void check_video(const Video& video) {
  check_writable(video.path);
  const std::optional<std::string> objection = objection_to(video);
  if (!objection) return;
  const auto [width, height] = video.size;
  Video even = video;
  even.size = {width + width % 2, height + height % 2};
  if (even.size != video.size && !objection_to(even)) {
    throw InputError("cannot write {} at {}x{}: its codec needs an even width and height; use --size {}x{}", video.path,
                     width, height, even.size.width, even.size.height);
  }
  throw InputError("cannot write {}: {} fails on a trial frame ({}); {}", video.path, video.options.ffmpeg, *objection,
                   video.options.ffmpeg_arguments.empty()
                       ? "choose another format or size, or name another build with --ffmpeg"
                       : "check --ffmpeg-arg, which takes one argument each time");
}

std::unique_ptr<FrameOutput> open_video(const Video& video) { return std::make_unique<VideoOutput>(video); }

unsigned yuv_bits_of(const Video& video) { return takes_yuv(video) ? bits_of(video) : 0; }

void encode_frames(const FrameFiles& files, FrameRange range, const Video& video, const Progress& progress) {
  const std::uint32_t total = range.size();
  if (const std::vector<std::uint32_t> lacking = files.lacking(range).missing; !lacking.empty()) {
    throw RunError("cannot make {}: it lacks {} of its {} frames, starting with {}; render them first", video.path,
                   lacking.size(), total, files.pattern().path(lacking.front()));
  }
  Encoder encoder(video, lower_case(files.pattern().text()).ends_with(".png") ? Feed::Png : Feed::Jpeg);
  try {
    const Stopwatch feeding;
    for (std::uint32_t done = 1; done <= total; ++done) {
      encoder.write(read_frame(files.pattern().path(range.first + done - 1)));
      progress.report({"video", 1.0 * done / total, done, total, feeding.elapsed() / done * (total - done)});
    }
    encoder.commit();
  } catch (const RunError& error) {
    if (std::string_view(error.what()).find("mjpeg") != std::string_view::npos)
      throw_for_damaged_jpeg(files, range, video);
    throw;
  }
}

}  // namespace escapade
