// Encodes a sequence as one video file through ffmpeg.
#pragma once

#include "base/progress.hpp"
#include "image/video_format.hpp"
#include "sequence/frame_files.hpp"

namespace escapade {

// Encodes a trial frame and leaves no file. Throws InputError for a video that cannot be made, and RunError when there
// is no ffmpeg. The functions below all make this check first.
void check_video(const Video& video);

// Missing folders are made with the first frame, and the file appears at `finish`.
std::unique_ptr<FrameOutput> open_video(const Video& video);

// Checks the video, and throws InputError if the files hold no pictures. Call it before rendering them.
void check_encoding(const FrameFiles& files, const Video& video);

// Makes the video from frame files. Throws RunError when some are missing.
void encode_frames(const FrameFiles& files, FrameRange range, const Video& video, const Progress& progress = {});

}  // namespace escapade
