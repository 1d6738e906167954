#include "sequence/video.hpp"

#include <sys/mman.h>

#include <optional>

#include "base/child.hpp"
#include "base/error.hpp"
#include "base/input_file.hpp"
#include "base/output_file.hpp"
#include "base/text.hpp"

namespace escapade {
namespace {

Child start_ffmpeg(const Video& video, Feed feed, int output) {
  try {
    return Child(ffmpeg_command(video, feed), output);
  } catch (const RunError& error) {
    throw RunError(
        "cannot write {}: {}; install ffmpeg, name it with --ffmpeg, or write frames with -o frames/%05d.png",
        video.path, error.what());
  }
}

// Encodes a video of one black frame, and returns ffmpeg's error if that fails.
std::optional<std::string> objection_to(const Video& video) {
  const Descriptor output(memfd_create("trial", MFD_CLOEXEC));
  Child ffmpeg = start_ffmpeg(video, Feed::Rgb8, output.number());
  const std::vector<std::uint8_t> row(std::size_t{3} * video.size.width);
  std::uint32_t rows = 0;
  while (rows < video.size.height && ffmpeg.write(row)) ++rows;
  if (!ffmpeg.wait()) return ffmpeg.last_words();
  if (lseek(output.number(), 0, SEEK_END) <= 0) return "it wrote nothing, with " + ffmpeg.last_words();
  return std::nullopt;
}

OutputFile open_with_folders(const std::string& path) {
  make_folder(std::filesystem::path(path).parent_path());
  return OutputFile(path);
}

// An encoder is an ffmpeg process that writes the video to a temporary file.
class Encoder {
 public:
  Encoder(const Video& video, Feed feed)
      : path_(video.path), file_(open_with_folders(path_)), ffmpeg_(start_ffmpeg(video, feed, file_.descriptor())) {}

  void write(std::span<const std::uint8_t> bytes) {
    if (ffmpeg_.write(bytes)) return;
    std::ignore = ffmpeg_.wait();
    fail("stopped before the last frame");
  }

  void commit() {
    if (!ffmpeg_.wait()) fail("failed");
    file_.commit();
  }

 private:
  [[noreturn]] void fail(std::string_view how) const {
    throw RunError("cannot write {}: ffmpeg {} ({})", path_, how, ffmpeg_.last_words());
  }

  std::string path_;
  OutputFile file_;
  Child ffmpeg_;
};

class VideoOutput final : public FrameOutput {
 public:
  explicit VideoOutput(Video video) : video_(std::move(video)) {}

  [[nodiscard]] Channels channels() const override { return only_colors; }
  [[nodiscard]] bool in_order() const override { return true; }

  void write(const Frame& frame) override {
    if (!encoder_) {
      depth_ = frame.header.depth;
      encoder_.emplace(video_, depth_ == 16 ? Feed::Rgb16 : Feed::Rgb8);
    }
    if (frame.rows.colors.size() != video_.size.area() * 3 * depth_ / 8) {
      throw std::logic_error("a frame does not fit its video");
    }
    encoder_->write(frame.rows.colors);
  }

  void finish() override {
    if (!encoder_) throw std::logic_error("a video ends before its first frame");
    encoder_->commit();
  }

 private:
  Video video_;
  unsigned depth_ = 0;
  std::optional<Encoder> encoder_;
};

std::span<const std::uint8_t> bytes_of(const std::string& file) {
  return {reinterpret_cast<const std::uint8_t*>(file.data()), file.size()};
}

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
    Child ffmpeg = start_ffmpeg(video, Feed::Jpeg, output.number());
    std::ignore = ffmpeg.write(bytes_of(read_frame(path)));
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

std::unique_ptr<FrameOutput> open_video(const Video& video) {
  check_video(video);
  return std::make_unique<VideoOutput>(video);
}

void check_encoding(const FrameFiles& files, const Video& video) {
  if (files.channels() != only_colors) {
    throw InputError("cannot make {} from {}: those frames hold counts, not colors; write .png frames", video.path,
                     files.pattern().text());
  }
  check_video(video);
}

void encode_frames(const FrameFiles& files, FrameRange range, const Video& video, const Progress& progress) {
  check_encoding(files, video);
  const std::uint32_t total = range.size();
  if (const std::vector<std::uint32_t> lacking = files.lacking(range).missing; !lacking.empty()) {
    throw RunError("cannot make {}: it lacks {} of its {} frames, starting with {}; render them first", video.path,
                   lacking.size(), total, files.pattern().path(lacking.front()));
  }
  Encoder encoder(video, lower_case(files.pattern().text()).ends_with(".png") ? Feed::Png : Feed::Jpeg);
  try {
    const Stopwatch feeding;
    for (std::uint32_t done = 1; done <= total; ++done) {
      encoder.write(bytes_of(read_frame(files.pattern().path(range.first + done - 1))));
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
