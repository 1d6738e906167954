#include "image/video_format.hpp"

#include <algorithm>
#include <array>
#include <cmath>

#include "base/names.hpp"

namespace escapade {
namespace {

using Words = std::vector<std::string>;

struct Codec {
  std::string_view encoder;  // The name is empty where a format has no encoder.
  std::string_view tuning;
  // These are the rate factors for quality 0 and 100. A format with a palette has none.
  double worst_crf = 0;
  double best_crf = 0;

  [[nodiscard]] bool has_palette() const { return worst_crf == 0; }
};

constexpr Codec h264_codec{"libx264", "-preset fast", 45, 5};
// Few players take H.264 at 10 bits. Apple's players need H.265 under the tag hvc1.
constexpr Codec h265_codec{"libx265", "-preset fast -tag:v hvc1 -x265-params log-level=error", 47, 7};
constexpr Codec vp9_codec{"libvpx-vp9", "-b:v 0 -deadline good -cpu-used 4 -row-mt 1", 63, 4};
// Frames are stored whole, because their palettes differ.
constexpr Codec gif_codec{"gif", "-gifflags 0"};

struct VideoFormat {
  std::string_view name;  // The name is the extension.
  std::string_view muxing;
  Codec eight_bits;
  Codec ten_bits;
  double most_fps = HUGE_VAL;
};

constexpr std::array video_formats{
    VideoFormat{".mp4", "-f mp4 -movflags +faststart+write_colr", h264_codec, h265_codec},
    VideoFormat{".webm", "-f webm", vp9_codec, vp9_codec},
    VideoFormat{".mkv", "-f matroska", h264_codec, h265_codec},
    VideoFormat{".gif", "-f gif -loop 0", gif_codec, {}, 50},
};

const VideoFormat& video_format_of(std::string_view path) {
  if (const VideoFormat* format = row_for_extension(video_formats, path)) return *format;
  throw InputError("cannot write {}: unknown video format; give a file name that ends in {}", shown(path),
                   list_choices(video_extensions()));
}

// Only our own text is split at spaces, never the user's.
void add_words(Words& command, std::string_view text) {
  for (const std::string_view word : split(text, ' ')) command.emplace_back(word);
}

std::string reading_of(Feed feed, Size size) {
  if (feed == Feed::Png) return "-f image2pipe -c:v png -err_detect crccheck+explode";
  if (feed == Feed::Jpeg) return "-f image2pipe -c:v mjpeg -err_detect explode";
  return fmt::format("-f rawvideo -pixel_format {} -video_size {}x{}", feed == Feed::Rgb8 ? "rgb24" : "rgb48be",
                     size.width, size.height);
}

std::string conversion_for(const Codec& codec, unsigned quality) {
  if (!codec.has_palette()) {
    // From ffmpeg 7.1 on, the encoder takes its tags from the frames and not from the output's flags.
    return "scale=out_color_matrix=bt709:out_range=tv:flags=bicubic+accurate_rnd+full_chroma_int,"
           "setparams=color_primaries=bt709:color_trc=iec61966-2-1";
  }
  // A palette for the whole video would keep every frame in memory. Ordered dither does not flicker between frames.
  return fmt::format(
      "split[all][seen];[seen]palettegen=stats_mode=single:reserve_transparent=0:max_colors={}[palette];"
      "[all][palette]paletteuse=new=1:dither=bayer:bayer_scale=4",
      std::min(256U, 16 + 4 * quality));
}

bool names_an_encoder(std::string_view word) {
  return word == "-c" || word == "-codec" || word == "-vcodec" || word.starts_with("-c:v") ||
         word.starts_with("-codec:v");
}

void parse_quality(VideoOptions& options, std::string_view text) {
  const auto quality = number_in<unsigned>(trim(text));
  if (!quality || *quality > 100) throw InputError("give a whole number from 0 to 100");
  options.quality = *quality;
}

constexpr std::array<Named<unsigned>, 2> video_bits{{{"8", 8}, {"10", 10}}};

void parse_ffmpeg(VideoOptions& options, std::string_view text) {
  if (text.empty()) throw InputError("give the program's name or path");
  options.ffmpeg = text;
}

}  // namespace

std::span<const Setting<VideoOptions>> video_settings() {
  static const std::vector<Setting<VideoOptions>> settings{
      {"quality", "Video", "0..100", "Higher keeps more detail in a larger file (default 70)", parse_quality},
      setting("video-bits", "Video", &VideoOptions::bits, choice_type(video_bits),
              "Bits a channel; 10 gives smoother gradients (default 8)"),
      {"ffmpeg", "Video", "PATH", "The program that encodes (default ffmpeg)", parse_ffmpeg},
      {"ffmpeg-arg", "Video", "ARG", "One more output argument for ffmpeg, which overrides ours; repeat for each",
       [](VideoOptions& options, std::string_view text) { options.ffmpeg_arguments.emplace_back(text); }},
  };
  return settings;
}

std::vector<std::string_view> video_extensions() { return names_in(video_formats); }

bool is_video(std::string_view path) { return row_for_extension(video_formats, path) != nullptr; }

double played_fps(const Video& video) { return std::min(video.fps, video_format_of(video.path).most_fps); }

std::vector<std::string> ffmpeg_command(const Video& video, Feed feed) {
  const auto& [quality, bits, ffmpeg, further] = video.options;
  const VideoFormat& format = video_format_of(video.path);
  const Codec& codec = bits == 8 ? format.eight_bits : format.ten_bits;
  if (codec.encoder.empty()) {
    throw InputError("cannot write {}: a {} file has 8 bits a channel; drop --video-bits or write an .mp4", video.path,
                     format.name);
  }

  Words command{ffmpeg};
  // Without -xerror, ffmpeg exits with 0 after it has skipped a frame or failed to end the file.
  add_words(command, fmt::format("-nostdin -loglevel error -xerror -y {} -framerate {} -i pipe:0 {} -c:v {}",
                                 reading_of(feed, video.size), played_fps(video), format.muxing, codec.encoder));
  // Another encoder may refuse this one's tuning.
  if (std::ranges::none_of(further, names_an_encoder)) add_words(command, codec.tuning);
  if (!codec.has_palette()) {
    add_words(command, fmt::format("-crf {} -pix_fmt {}",
                                   std::lround(std::lerp(codec.worst_crf, codec.best_crf, quality / 100.0)),
                                   bits == 8 ? "yuv420p" : "yuv420p10le"));
    add_words(command, "-colorspace bt709 -color_primaries bt709 -color_trc iec61966-2-1 -color_range tv");
  }
  const std::string to_rgb = feed == Feed::Jpeg ? "format=rgb24," : "";
  const std::string conversion = conversion_for(codec, quality);
  command.insert(command.end(), {"-vf", to_rgb + conversion});
  for (std::size_t i = 0; i < further.size(); ++i) {
    // The user's filters run before our conversion. If they replaced it, the colors would not match the tags.
    const bool is_filter = i > 0 && further[i - 1] == "-vf";
    command.push_back(is_filter ? fmt::format("{}{},{}", to_rgb, further[i], conversion) : further[i]);
  }
  command.emplace_back("file:/dev/fd/3");
  return command;
}

}  // namespace escapade
