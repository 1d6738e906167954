#include "sequence/segments.hpp"

#include <fcntl.h>

#include <algorithm>
#include <cmath>

#include "base/digest.hpp"
#include "base/input_file.hpp"
#include "base/parallel.hpp"
#include "sequence/encoder.hpp"

namespace escapade {
namespace {

// Each segment starts with a key frame, and streaming services ask for one this often.
constexpr double segment_seconds = 2;
constexpr std::uint32_t least_segment_frames = 8;

// An encoder's output depends on the number of its threads, which would otherwise be that of the host's cores.
Video as_segment(Video video) {
  video.sound_track = -1;
  std::vector<std::string>& arguments = video.options.ffmpeg_arguments;
  arguments.insert(arguments.begin(), {"-threads", "15"});
  return video;
}

std::string checksum_of_file(const std::string& path) {
  constexpr std::size_t block = 1U << 22;
  InputFile file(path);
  std::uint32_t crc = 0;
  for (std::string bytes = file.read(block); !bytes.empty(); bytes = file.read(block)) crc = crc32_of(bytes, crc);
  return fmt::format("{:08x}\n", crc);
}

std::string checksum_path(const std::string& path) { return path + ".crc32"; }

void store_checksum(const std::string& path) try {
  replace_file(checksum_path(path), checksum_of_file(path));
} catch (const InputError& error) {
  throw RunError("{}: {}", path, error.what());
}

bool is_whole(const std::string& path) try {
  return read_input(checksum_path(path), 64) == checksum_of_file(path);
} catch (const InputError&) {
  return false;
}

}  // namespace

std::uint32_t frames_a_segment(double fps) {
  return std::max<std::uint32_t>(std::lround(segment_seconds * fps), least_segment_frames);
}

Segments::Segments(Video video, std::filesystem::path folder, const std::string& digest, FrameRange range)
    : video_(std::move(video)), folder_(std::move(folder)), range_(range) {
  check_joinable(video_);
  check_writable(folder_ / "segments");
  // The first word is the program, which hosts may keep in different places.
  const std::vector<std::string> command = ffmpeg_command(as_segment(video_), Feed::Rgb8);
  digest_ = digest_of(fmt::format("{}\n{}", digest, fmt::join(std::span(command).subspan(1), "\n")));
}

std::vector<FrameRange> Segments::all() const {
  const std::uint32_t length = frames_a_segment(video_.fps);
  std::vector<FrameRange> segments;
  for (std::uint32_t first = range_.first; first < range_.end; first = segments.back().end)
    segments.push_back({first, std::min((first / length + 1) * length, range_.end)});
  return segments;
}

std::string Segments::name_of(FrameRange segment) const {
  return fmt::format("{:08}-{:08}-{}{}", segment.first, segment.end, digest_,
                     lower_case(video_.path.substr(video_.path.rfind('.'))));
}

Video Segments::video_of(FrameRange segment) const {
  Video video = as_segment(video_);
  video.path = folder_ / name_of(segment);
  return video;
}

std::vector<FrameRange> Segments::lacking(Shard shard) const {
  std::vector<FrameRange> segments = all();
  parallel_for(segments.size(), [&](std::size_t i) {
    if (!shard.owns(segments[i].first) || is_whole(video_of(segments[i]).path)) segments[i] = {};
  });
  std::erase_if(segments, [](FrameRange segment) { return segment.size() == 0; });
  return segments;
}

void Segments::encode_from(const FrameFiles& files, Shard shard, const Progress& progress) const {
  const std::vector<FrameRange> segments = lacking(shard);
  const auto count = static_cast<double>(segments.size());
  for (double done = 0; const FrameRange segment : segments) {
    encode_frames(files, segment, video_of(segment), progress.part(done / count, (done + 1) / count));
    store_checksum(video_of(segment).path);
    ++done;
  }
}

void Segments::write(const Frame& frame) {
  const auto segment = std::ranges::upper_bound(expected_, frame.number, {}, &FrameRange::end);
  if (segment == expected_.end() || !segment->contains(frame.number)) return;
  if (frame.number == segment->first) open_ = open_video(video_of(*segment));
  if (!open_) return;
  open_->write(frame);
  if (frame.number + 1 < segment->end) return;
  finish();
  closing_ = std::async(std::launch::async, [video = std::move(open_), path = video_of(*segment).path] {
    video->finish();
    store_checksum(path);
  });
}

void Segments::finish() {
  if (closing_.valid()) closing_.get();
}

// Each segment's duration is given, since some containers round their times.
void Segments::join() const {
  if (const std::vector<FrameRange> missing = lacking(); !missing.empty()) {
    throw RunError("cannot make {}: it lacks {} segments, starting with {}; run this again", video_.path,
                   missing.size(), video_of(missing.front()).path);
  }
  const Descriptor folder(open(folder_.c_str(), O_RDONLY | O_DIRECTORY | O_CLOEXEC));
  Encoder joiner(video_, Feed::Segments, folder.number());
  const auto microseconds = [&](std::uint32_t frame) { return std::llround(frame * 1e6 / video_.fps); };
  for (const FrameRange segment : all()) {
    joiner.write(fmt::format("file file:/dev/fd/6/{}\nduration {}us\n", name_of(segment),
                             microseconds(segment.end) - microseconds(segment.first)));
  }
  joiner.commit();
}

}  // namespace escapade
