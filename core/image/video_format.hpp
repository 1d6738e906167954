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
  std::string audio;                          // This file, if any, gives the sound track.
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
  int sound_track = -1;  // This descriptor, if there is one, is of a file that `sound_command` has made.
};

// Returns the frame rate, capped at 50 for a GIF because browsers stretch a delay under 2/100 s to a tenth.
double played_fps(const Video& video);

// Tells whether an argument for ffmpeg is followed by filters.
bool names_a_filter(std::string_view word);

// Returns the bits of a sample, which ProRes has more of than the options may say.
unsigned bits_of(const Video& video);
// These two tell whether the video is Y'CbCr with half as many columns of chroma, and whether with half as many rows.
// Filters and formats that the user gives ffmpeg may need all of it.
bool takes_yuv(const Video& video);
bool halves_chroma_rows(const Video& video);
// Throws InputError for a video that cannot be joined from segments.
void check_joinable(const Video& video);

// A feed is the format that ffmpeg reads on its standard input. Yuv is the planes that the encoder takes. Segments is a
// list of files for the concat demuxer, which are joined without encoding again.
enum class Feed { Rgb8, Rgb16, Yuv, Png, Jpeg, Segments };

// Both commands write to descriptor 3, and so never see the path. They throw InputError for options that the format
// cannot hold. The first reads any sound track from descriptor 5.
std::vector<std::string> ffmpeg_command(const Video& video, Feed feed);
// This command encodes the audio from one second to another, and pads it with silence.
std::vector<std::string> sound_command(const Video& video, double start, double end);

}  // namespace escapade
