// Encodes a sequence as one video file through ffmpeg.
#pragma once

#include "base/progress.hpp"
#include "image/video_format.hpp"
#include "sequence/frame_files.hpp"

namespace escapade {

// Encodes a trial frame and leaves no file. Throws InputError for a video that cannot be made, and RunError when there
// is no ffmpeg. The functions below take a video that has passed this check.
void check_video(const Video& video);

// Missing folders are made with the first frame, and the file appears at `finish`.
std::unique_ptr<FrameOutput> open_video(const Video& video);
// Returns what `yuv_bits` gives for that output.
unsigned yuv_bits_of(const Video& video);

// Makes the video from frame files. Throws RunError when some are missing.
void encode_frames(const FrameFiles& files, FrameRange range, const Video& video, const Progress& progress = {});

}  // namespace escapade
