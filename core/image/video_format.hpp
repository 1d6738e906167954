// Declares the options of a video, and builds the ffmpeg command for them.
#pragma once

#include <span>
#include <string>
#include <vector>

#include "base/setting.hpp"
#include "base/size.hpp"

namespace escapade {

struct VideoOptions {
  unsigned quality = 70;  // The quality runs from 0 to 100.
  unsigned bits = 8;      // A channel has 8 or 10 bits. Frames of depth 16 make the most of 10.
  std::string ffmpeg = "ffmpeg";
  std::vector<std::string> ffmpeg_arguments;  // These arguments follow ours, and so override them.
};

// The `parse` of ffmpeg-arg adds one argument each time that it is called.
std::span<const Setting<VideoOptions>> video_settings();

// The extensions are in lower case, and include the dot.
std::vector<std::string_view> video_extensions();
// Tells whether the path has one of those extensions.
bool is_video(std::string_view path);

struct Video {
  std::string path;
  Size size;
  double fps = 60;
  VideoOptions options;
};

// Returns the frame rate, capped at 50 for a GIF because browsers stretch a delay under 2/100 s to a tenth.
double played_fps(const Video& video);

// A feed is the format that ffmpeg reads on its standard input.
enum class Feed { Rgb8, Rgb16, Png, Jpeg };

// The command writes to descriptor 3, and so never sees the path. Throws InputError for options that the format cannot
// hold.
std::vector<std::string> ffmpeg_command(const Video& video, Feed feed);

}  // namespace escapade
