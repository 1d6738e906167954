// What a video is to be like, and the ffmpeg command that makes it so.
#pragma once

#include <span>
#include <string>
#include <vector>

#include "base/setting.hpp"
#include "base/size.hpp"

namespace escapade {

struct VideoOptions {
  unsigned quality = 70;  // 0 to 100.
  unsigned bits = 8;      // A channel: 8 or 10. Frames of depth 16 make the most of 10.
  std::string ffmpeg = "ffmpeg";
  std::vector<std::string> ffmpeg_arguments;  // They follow ours, and so override them.
};

// The `parse` of ffmpeg-arg adds one argument each time that it is called.
std::span<const Setting<VideoOptions>> video_settings();

// In lower case and with the dot.
std::vector<std::string_view> video_extensions();
// By the extension.
bool is_video(std::string_view path);

struct Video {
  std::string path;
  Size size;
  double fps = 60;
  VideoOptions options;
};

// The video's own rate, but at most 50 for a GIF: browsers stretch a shorter delay than 2/100 s to a tenth.
double played_fps(const Video& video);

// What ffmpeg reads on its standard input.
enum class Feed { Rgb8, Rgb16, Png, Jpeg };

// It writes to descriptor 3, and so never sees the path. Throws InputError for what the format cannot hold.
std::vector<std::string> ffmpeg_command(const Video& video, Feed feed);

}  // namespace escapade
