// Encodes a video in segments, which are kept in a folder and joined without encoding again.
#pragma once

#include <future>

#include "sequence/video.hpp"

namespace escapade {

// Segments are cut at the multiples of so many frames.
std::uint32_t frames_a_segment(double fps);

// A segment's name has its frames and a digest of all else that it depends on, so none replaces another video's.
// Several processes may share a folder. A damaged segment counts as missing.
class Segments final : public FrameOutput {
 public:
  // The video shows the range of the frames that have this digest. The folder is made with the first segment.
  Segments(Video video, std::filesystem::path folder, const std::string& digest, FrameRange range);

  // Lists the shard's segments that are missing.
  [[nodiscard]] std::vector<FrameRange> lacking(Shard shard = {}) const;
  // Makes these the segments that `write` encodes. It needs all their frames, and passes over any others.
  void expect(std::vector<FrameRange> segments) { expected_ = std::move(segments); }
  // Encodes the shard's missing segments from frame files instead.
  void encode_from(const FrameFiles& files, Shard shard, const Progress& progress) const;
  // Makes the video. Throws RunError when segments are missing.
  void join() const;

  [[nodiscard]] Channels channels() const override { return only_colors; }
  [[nodiscard]] unsigned yuv_bits() const override { return yuv_bits_of(video_); }
  [[nodiscard]] bool in_order() const override { return true; }
  void write(const Frame& frame) override;
  void finish() override;

 private:
  [[nodiscard]] std::vector<FrameRange> all() const;
  [[nodiscard]] std::string name_of(FrameRange segment) const;
  [[nodiscard]] Video video_of(FrameRange segment) const;

  Video video_;
  std::filesystem::path folder_;
  std::string digest_;
  FrameRange range_;
  std::vector<FrameRange> expected_;
  std::unique_ptr<FrameOutput> open_;
  std::future<void> closing_;  // The last segment's encoder ends while the next one starts.
};

}  // namespace escapade
