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
  // This flag has these values for quality 0 and 100. A format with a palette has none.
  std::string_view quality_flag;
  double worst = 0;
  double best = 0;
  std::string_view chroma = "420";
  unsigned least_bits = 8;

  [[nodiscard]] bool has_palette() const { return quality_flag.empty(); }
};

constexpr Codec h264_codec{"libx264", "-preset fast", "-crf", 45, 5};
// Few players take H.264 at 10 bits. Apple's players need H.265 under the tag hvc1.
constexpr Codec h265_codec{"libx265", "-preset fast -tag:v hvc1 -x265-params log-level=error", "-crf", 47, 7};
constexpr Codec vp9_codec{"libvpx-vp9", "-b:v 0 -deadline good -cpu-used 4 -row-mt 1", "-crf", 63, 4};
// The profiles are LT, standard and HQ.
constexpr Codec prores_codec{"prores_ks", "-vendor apl0", "-profile:v", 1, 3.4, "422", 10};
// Frames are stored whole, because their palettes differ.
constexpr Codec gif_codec{"gif", "-gifflags 0"};

struct VideoFormat {
  std::string_view name;  // The name is the extension.
  std::string_view muxing;
  Codec eight_bits;
  Codec ten_bits;
  std::string_view audio;  // These arguments encode a sound track, in a container that keeps its exact start.
  double most_fps = HUGE_VAL;
};

constexpr std::array video_formats{
    VideoFormat{".mp4", "-f mp4 -movflags +faststart+write_colr", h264_codec, h265_codec, "-c:a aac -b:a 256k -f mp4"},
    VideoFormat{".webm", "-f webm", vp9_codec, vp9_codec, "-c:a libopus -b:a 192k -f webm"},
    VideoFormat{".mkv", "-f matroska", h264_codec, h265_codec, "-c:a flac -f matroska"},
    VideoFormat{".mov", "-f mov -movflags +write_colr", prores_codec, prores_codec, "-c:a pcm_s24le -f mov"},
    VideoFormat{".gif", "-f gif -loop 0", gif_codec, {}, "", 50},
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

const Codec& codec_of(const Video& video) {
  const VideoFormat& format = video_format_of(video.path);
  const Codec& codec = video.options.bits == 8 ? format.eight_bits : format.ten_bits;
  if (!codec.encoder.empty()) return codec;
  throw InputError("cannot write {}: a {} file has 8 bits a channel; drop --video-bits or write an .mp4", video.path,
                   format.name);
}

std::string pixel_format_of(const Video& video) {
  return fmt::format("yuv{}p{}", codec_of(video).chroma, bits_of(video) == 8 ? "" : "10le");
}

std::string reading_of(Feed feed, const Video& video) {
  if (feed == Feed::Png) return "-f image2pipe -c:v png -err_detect crccheck+explode";
  if (feed == Feed::Jpeg) return "-f image2pipe -c:v mjpeg -err_detect explode";
  return fmt::format("-f rawvideo -pixel_format {} -video_size {}x{}",
                     feed == Feed::Yuv    ? pixel_format_of(video)
                     : feed == Feed::Rgb8 ? "rgb24"
                                          : "rgb48be",
                     video.size.width, video.size.height);
}

std::string conversion_for(const Codec& codec, Feed feed, unsigned quality) {
  if (feed == Feed::Yuv) return "setparams=range=tv:colorspace=bt709:color_primaries=bt709:color_trc=iec61966-2-1";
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

bool may_need_all_chroma(std::string_view word) {
  return names_an_encoder(word) || names_a_filter(word) || word == "-s" || word.starts_with("-s:") ||
         word.starts_with("-pix_fmt");
}

void parse_audio(VideoOptions& options, std::string_view text) {
  if (text.empty()) throw InputError("give the path of a file with sound in it");
  options.audio = text;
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
      {"audio", "Video", "FILE", "A sound track, which is cut or padded to the video's length", parse_audio},
      {"ffmpeg", "Video", "PATH", "The program that encodes (default ffmpeg)", parse_ffmpeg},
      {"ffmpeg-arg", "Video", "ARG", "One more output argument for ffmpeg, which overrides ours; repeat for each",
       [](VideoOptions& options, std::string_view text) { options.ffmpeg_arguments.emplace_back(text); }},
  };
  return settings;
}

std::vector<std::string_view> video_extensions() { return names_in(video_formats); }

bool is_video(std::string_view path) { return row_for_extension(video_formats, path) != nullptr; }

double played_fps(const Video& video) { return std::min(video.fps, video_format_of(video.path).most_fps); }

bool names_a_filter(std::string_view word) { return word == "-vf" || word == "-lavfi" || word.starts_with("-filter"); }

unsigned bits_of(const Video& video) {
  return std::max(video.options.bits, video_format_of(video.path).eight_bits.least_bits);
}

bool takes_yuv(const Video& video) {
  return !codec_of(video).has_palette() && video.size.width % 2 == 0 && video.size.height % 2 == 0 &&
         std::ranges::none_of(video.options.ffmpeg_arguments, may_need_all_chroma);
}

bool halves_chroma_rows(const Video& video) { return codec_of(video).chroma == "420"; }

void check_joinable(const Video& video) {
  if (codec_of(video).has_palette())
    throw InputError("{} cannot be joined from segments; leave --segments out, or write an .mp4", video.path);
}

std::vector<std::string> sound_command(const Video& video, double start, double end) {
  const VideoFormat& format = video_format_of(video.path);
  if (format.audio.empty()) throw InputError("{} can hold no sound; leave --audio out, or write an .mp4", video.path);
  Words command{video.options.ffmpeg, "-nostdin", "-loglevel", "error", "-y", "-i", "file:" + video.options.audio};
  add_words(
      command,
      fmt::format("-map 0:a:0 -af aformat=cl=mono|stereo|5.1|7.1,apad,atrim=start={:f}:end={:f},asetpts=PTS-STARTPTS "
                  "{} file:/dev/fd/3",
                  start, end, format.audio));
  return command;
}

std::vector<std::string> ffmpeg_command(const Video& video, Feed feed) {
  const unsigned quality = video.options.quality;
  const Words& further = video.options.ffmpeg_arguments;
  const Codec& codec = codec_of(video);

  Words command{video.options.ffmpeg};
  // Without -xerror, ffmpeg exits with 0 after it has skipped a frame or failed to end the file.
  add_words(command, "-nostdin -loglevel error -xerror -y");
  add_words(command, feed == Feed::Segments
                         ? "-f concat -safe 0 -auto_convert 0 -protocol_whitelist file,pipe -i pipe:0"
                         : fmt::format("{} -framerate {} -i pipe:0", reading_of(feed, video), played_fps(video)));
  if (video.sound_track >= 0) add_words(command, "-i file:/dev/fd/5 -map 0:v -map 1:a -c:a copy");
  add_words(command, video_format_of(video.path).muxing);
  if (feed == Feed::Segments) {
    add_words(command, "-c:v copy file:/dev/fd/3");
    return command;
  }
  add_words(command, fmt::format("-c:v {}", codec.encoder));
  // Another encoder may refuse this one's tuning.
  if (std::ranges::none_of(further, names_an_encoder)) add_words(command, codec.tuning);
  if (!codec.has_palette()) {
    add_words(command,
              fmt::format("{} {} -pix_fmt {}", codec.quality_flag,
                          std::lround(std::lerp(codec.worst, codec.best, quality / 100.0)), pixel_format_of(video)));
    add_words(command, "-colorspace bt709 -color_primaries bt709 -color_trc iec61966-2-1 -color_range tv");
  }
  const std::string to_rgb = feed == Feed::Jpeg ? "format=rgb24," : "";
  const std::string conversion = conversion_for(codec, feed, quality);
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
