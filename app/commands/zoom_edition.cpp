#include "commands/zoom_edition.hpp"

#include <algorithm>

#include "cli/console.hpp"
#include "cli/options.hpp"

namespace escapade {
namespace {

FrameNumbers lacking_in(const Edition& edition, FrameRange range) {
  FrameNumbers lacking;
  for (const FrameFiles& files : edition.files) {
    const ResumeState found = files.lacking(range);
    lacking = in_either(lacking, found.missing);
    for (const std::uint32_t frame : found.damaged) log_warning(files.pattern().path(frame) + " is damaged");
  }
  return lacking;
}

// That edition of the same command, if some of its frames are there.
std::optional<Edition> begun_as(const ZoomRequest& request, std::optional<Precision> precision, bool reuse) {
  try {
    Edition edition = edition_of(request, precision, reuse);
    const std::uint32_t frames = edition.sequence.path.frames();
    const auto has_some = [&](const FrameFiles& files) {
      return files.lacking({0, frames}, Scrutiny::Ends).missing.size() < frames;
    };
    return std::ranges::any_of(edition.files, has_some) ? std::optional(std::move(edition)) : std::nullopt;
  } catch (const InputError&) {
    return std::nullopt;
  }
}

}  // namespace

Edition edition_of(const ZoomRequest& request, std::optional<Precision> precision, bool reuse) {
  Scene scene = request.scene;
  scene.iteration.precision = precision;
  Sequence sequence = sequence_of(scene, request.motion, reuse);
  std::vector<FrameFiles> files;
  for (const FramePattern& pattern : request.outputs.patterns) {
    open_for_flag("output", [&] {
      files.emplace_back(pattern, sequence.digest(), sequence.deepest.view.size, sequence.path.frames());
    });
  }
  return {std::move(sequence), std::move(files)};
}

FrameNumbers in_either(const FrameNumbers& some, const FrameNumbers& others) {
  FrameNumbers all;
  std::ranges::set_union(some, others, std::back_inserter(all));
  return all;
}

std::optional<Edition> begun_without_fp64(const ZoomRequest& request) {
  return request.scene.iteration.precision ? std::nullopt : begun_as(request, Precision::Single, request.reuse);
}

void check_same_reuse(const ZoomRequest& request) {
  if (!begun_as(request, request.scene.iteration.precision, !request.reuse)) return;
  throw InputError(
      "--output {0}: its frames were made with --reuse {1}; give --reuse {1} again, or replace them with --force",
      request.outputs.patterns.front().text(), request.reuse ? "off" : "on");
}

void check_frames(const ZoomRequest& request, const Edition& edition, FrameRange range) {
  const std::uint32_t count = range.end - range.first;
  FrameNumbers lacking = lacking_in(edition, range);
  if (lacking.size() == count) {
    if (const auto single = begun_without_fp64(request)) lacking = lacking_in(*single, range);
  }
  if (lacking.empty()) return log_info(fmt::format("all {} frames are there", count));
  std::string ranges;
  for (std::size_t first = 0, i = 1; i <= lacking.size(); ++i) {
    if (i < lacking.size() && lacking[i] == lacking[i - 1] + 1) continue;
    ranges += fmt::format("{}:{}\n", lacking[first], lacking[i - 1] + 1);
    first = i;
  }
  print_data(ranges);
  throw RunError(
      "{} of {} frames are missing, damaged or made with other settings; run without --check to render them, and with "
      "--force "
      "to replace any others",
      lacking.size(), count);
}

}  // namespace escapade
