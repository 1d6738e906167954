// A sequence as one video file, encoded by ffmpeg, or as a stream of pictures.
#pragma once

#include <functional>
#include <memory>
#include <span>
#include <string>
#include <vector>

#include "base/setting.hpp"
#include "sequence/frame_files.hpp"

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

// Encodes a trial frame and leaves nothing behind. Throws InputError for a video that cannot be made, and RunError
// when there is no ffmpeg. The next two do this themselves.
void check_video(const Video& video);

// Missing folders are made with the first frame, and the file appears at `finish`.
std::unique_ptr<Outlet> open_video(const Video& video);

// Also throws InputError when these files are not pictures. Call it before rendering them.
void check_encoding(const FrameFiles& files, const Video& video);

// Makes the video from frame files. Throws RunError when some are lacking.
void encode_frames(
    const FrameFiles& files, FrameRange range, const Video& video,
    const std::function<void(std::uint64_t done, std::uint64_t total)>& progress = [](std::uint64_t, std::uint64_t) {});

// PNG after PNG on standard output. Throws InputError for a terminal.
std::unique_ptr<Outlet> open_frame_stream(Size size);

}  // namespace escapade
