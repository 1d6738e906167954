// Runs ffmpeg for a video.
#pragma once

#include "base/child.hpp"
#include "base/output_file.hpp"
#include "image/video_format.hpp"

namespace escapade {

// The process writes to `output`. A folder, if it is given one, is its descriptor 6. Throws RunError.
Child start_ffmpeg(const Video& video, std::vector<std::string> command, int output, int folder = -1);

// An encoder is an ffmpeg process that writes the video to a temporary file. Its members throw RunError.
class Encoder {
 public:
  Encoder(const Video& video, Feed feed, int folder = -1);

  void write(std::string_view bytes);
  void commit();

 private:
  [[noreturn]] void fail(std::string_view how) const;

  std::string path_;
  OutputFile file_;
  Child ffmpeg_;
};

// Encodes the video's audio from one second to another, into a temporary file that is never committed. Throws
// InputError for a file that has no sound that ffmpeg can read.
OutputFile encode_sound_track(const Video& video, double start, double end);

}  // namespace escapade
