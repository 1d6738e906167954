#include "sequence/resume.hpp"

#include <algorithm>

namespace escapade {
namespace {

FrameNumbers lacking_in(const SequenceRequest& request, const SequenceFiles& sequence, FrameRange range,
                        const Warn& warn) {
  FrameNumbers lacking;
  for (const FrameFiles& files : sequence.patterns) {
    const ResumeState found = files.lacking(range);
    lacking = union_of(lacking, found.missing);
    for (const std::uint32_t frame : found.damaged) warn(files.pattern().path(frame) + " is damaged");
    if (!found.warning.empty()) warn(found.warning);
  }
  for (const auto& segments : segments_of(request, sequence.sequence, range, videos_of(request, sequence.sequence)))
    lacking = union_of(lacking, frames_in(segments->lacking()));
  return lacking;
}

// Returns the request's files under these two settings, if some of them exist.
std::optional<SequenceFiles> existing_files(const SequenceRequest& request, std::optional<Precision> precision,
                                            bool reuse) {
  try {
    SequenceFiles found = files_of(request, precision, reuse);
    const std::uint32_t frames = found.sequence.path().frames();
    const auto has_some = [&](const FrameFiles& files) {
      return files.lacking({0, frames}, FrameCheck::Ends).missing.size() < frames;
    };
    bool exists = std::ranges::any_of(found.patterns, has_some);
    if (found.patterns.empty() && !request.outputs.segments.empty())
      exists = lacking_in(request, found, {0, frames}, {}).size() < frames;
    return exists ? std::optional(std::move(found)) : std::nullopt;
  } catch (const InputError&) {
    return std::nullopt;
  }
}

}  // namespace

std::optional<std::size_t> SequenceOutputs::video_source() const {
  for (const std::string_view extension : {".png", ".jpg", ".jpeg"}) {
    for (std::size_t i = 0; i < patterns.size(); ++i) {
      if (lower_case(patterns[i].text()).ends_with(extension)) return i;
    }
  }
  return std::nullopt;
}

SequenceFiles files_of(const SequenceRequest& request, std::optional<Precision> precision, bool reuse) {
  std::vector<Key> keys = request.keys;
  for (Key& key : keys) {
    if (precision != request.scene().iteration.precision) key.scene.iteration.precision = precision;
  }
  Sequence sequence(keys, request.motion, reuse);
  std::vector<FrameFiles> files;
  for (const FramePattern& pattern : request.outputs.patterns) {
    with_context("--output",
                 [&] { files.emplace_back(pattern, sequence.digest(), sequence.size(), sequence.path().frames()); });
  }
  return {std::move(sequence), std::move(files)};
}

std::vector<Video> videos_of(const SequenceRequest& request, const Sequence& sequence) {
  std::vector<Video> videos;
  videos.reserve(request.outputs.videos.size());
  for (const std::string& path : request.outputs.videos)
    videos.push_back({path, sequence.size(), request.motion.fps, request.video});
  return videos;
}

std::vector<std::unique_ptr<Segments>> segments_of(const SequenceRequest& request, const Sequence& sequence,
                                                   FrameRange range, std::span<const Video> videos) {
  std::vector<std::unique_ptr<Segments>> all;
  if (request.outputs.segments.empty()) return all;
  // Frame files are converted by ffmpeg, and a JPEG loses detail, so each source of frames has segments of its own.
  const std::optional<std::size_t> source = request.outputs.video_source();
  const std::string digest =
      sequence.digest() +
      (source ? lower_case(std::filesystem::path(request.outputs.patterns[*source].text()).extension().string()) : "");
  with_context("--segments", [&] {
    for (const Video& video : videos)
      all.push_back(std::make_unique<Segments>(video, request.outputs.segments, digest, range));
  });
  return all;
}

FrameNumbers frames_in(std::span<const FrameRange> ranges) {
  FrameNumbers frames;
  for (const FrameRange range : ranges) {
    for (std::uint32_t frame = range.first; frame < range.end; ++frame) frames.push_back(frame);
  }
  return frames;
}

FrameNumbers union_of(const FrameNumbers& some, const FrameNumbers& others) {
  FrameNumbers all;
  std::ranges::set_union(some, others, std::back_inserter(all));
  return all;
}

std::optional<SequenceFiles> existing_files_without_fp64(const SequenceRequest& request) {
  return request.scene().iteration.precision ? std::nullopt : existing_files(request, Precision::Single, request.reuse);
}

bool resume_look_of_1_0(SequenceRequest& request) {
  if (request.keys.size() > 1 || !request.scene().look_in_1_0 || request.on_mismatch == OnMismatch::Replace)
    return false;
  SequenceRequest earlier = request;
  earlier.keys.front().scene.look = *request.scene().look_in_1_0;
  if (!existing_files(earlier, earlier.scene().iteration.precision, earlier.reuse) &&
      !existing_files_without_fp64(earlier))
    return false;
  request = std::move(earlier);
  return true;
}

void check_same_reuse(const SequenceRequest& request) {
  if (request.outputs.patterns.empty() || !existing_files(request, request.scene().iteration.precision, !request.reuse))
    return;
  throw InputError(
      "--output {0}: its frames were made with --reuse {1}; give --reuse {1} again, or replace them with --force",
      request.outputs.patterns.front().text(), request.reuse ? "off" : "on");
}

FrameNumbers lacking_frames(const SequenceRequest& request, const SequenceFiles& files, FrameRange range,
                            const Warn& warn) {
  std::vector<std::string> warnings;
  FrameNumbers lacking = lacking_in(request, files, range, [&](std::string_view text) { warnings.emplace_back(text); });
  const auto single = lacking.size() == range.size() ? existing_files_without_fp64(request) : std::nullopt;
  if (single) return lacking_in(request, *single, range, warn);
  std::ranges::for_each(warnings, warn);
  return lacking;
}

}  // namespace escapade
