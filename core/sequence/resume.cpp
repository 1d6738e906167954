#include "sequence/resume.hpp"

#include <algorithm>

namespace escapade {
namespace {

FrameNumbers lacking_in(const SequenceFiles& sequence, FrameRange range, const Warn& warn) {
  FrameNumbers lacking;
  for (const FrameFiles& files : sequence.patterns) {
    const ResumeState found = files.lacking(range);
    lacking = union_of(lacking, found.missing);
    for (const std::uint32_t frame : found.damaged) warn(files.pattern().path(frame) + " is damaged");
  }
  return lacking;
}

// Returns the request's files under these two settings, if some of them exist.
std::optional<SequenceFiles> existing_files(const ZoomRequest& request, std::optional<Precision> precision,
                                            bool reuse) {
  try {
    SequenceFiles found = files_of(request, precision, reuse);
    const std::uint32_t frames = found.sequence.path.frames();
    const auto has_some = [&](const FrameFiles& files) {
      return files.lacking({0, frames}, FrameCheck::Ends).missing.size() < frames;
    };
    return std::ranges::any_of(found.patterns, has_some) ? std::optional(std::move(found)) : std::nullopt;
  } catch (const InputError&) {
    return std::nullopt;
  }
}

}  // namespace

std::optional<std::size_t> ZoomOutputs::video_source() const {
  for (const std::string_view extension : {".png", ".jpg", ".jpeg"}) {
    for (std::size_t i = 0; i < patterns.size(); ++i) {
      if (lower_case(patterns[i].text()).ends_with(extension)) return i;
    }
  }
  return std::nullopt;
}

SequenceFiles files_of(const ZoomRequest& request, std::optional<Precision> precision, bool reuse) {
  Scene scene = request.scene;
  scene.iteration.precision = precision;
  Sequence sequence = sequence_of(scene, request.motion, reuse);
  std::vector<FrameFiles> files;
  for (const FramePattern& pattern : request.outputs.patterns) {
    with_context("--output", [&] {
      files.emplace_back(pattern, sequence.digest(), sequence.deepest.view.size, sequence.path.frames());
    });
  }
  return {std::move(sequence), std::move(files)};
}

FrameNumbers union_of(const FrameNumbers& some, const FrameNumbers& others) {
  FrameNumbers all;
  std::ranges::set_union(some, others, std::back_inserter(all));
  return all;
}

std::optional<SequenceFiles> existing_files_without_fp64(const ZoomRequest& request) {
  return request.scene.iteration.precision ? std::nullopt : existing_files(request, Precision::Single, request.reuse);
}

bool resume_look_of_1_0(ZoomRequest& request) {
  if (!request.scene.look_in_1_0 || request.on_mismatch == OnMismatch::Replace) return false;
  ZoomRequest earlier = request;
  earlier.scene.look = *request.scene.look_in_1_0;
  if (!existing_files(earlier, earlier.scene.iteration.precision, earlier.reuse) &&
      !existing_files_without_fp64(earlier))
    return false;
  request = std::move(earlier);
  return true;
}

void check_same_reuse(const ZoomRequest& request) {
  if (!existing_files(request, request.scene.iteration.precision, !request.reuse)) return;
  throw InputError(
      "--output {0}: its frames were made with --reuse {1}; give --reuse {1} again, or replace them with --force",
      request.outputs.patterns.front().text(), request.reuse ? "off" : "on");
}

FrameNumbers lacking_frames(const ZoomRequest& request, const SequenceFiles& files, FrameRange range,
                            const Warn& warn) {
  const FrameNumbers lacking = lacking_in(files, range, warn);
  const auto single = lacking.size() == range.size() ? existing_files_without_fp64(request) : std::nullopt;
  return single ? lacking_in(*single, range, warn) : lacking;
}

}  // namespace escapade
