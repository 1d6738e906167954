// The flags of the `zoom` command, and what they ask for.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "cli/command.hpp"
#include "sequence/run.hpp"
#include "sequence/video.hpp"

namespace escapade {

struct ZoomOutputs {
  std::vector<FramePattern> patterns;
  std::vector<std::string> videos;
  bool stream = false;

  // The pattern whose files the videos are made from. Without one, videos take frames as they are rendered.
  [[nodiscard]] std::optional<std::size_t> video_source() const;
};

struct ZoomRequest {
  Scene scene;
  Motion motion;
  bool reuse = false;
  Execution execution;
  ZoomOutputs outputs;
  VideoOptions video;
  OnMismatch foreign = OnMismatch::Refuse;
  bool only_checks = false;
  std::optional<std::string> report;
};

std::vector<Flag> zoom_flags();

// Throws InputError for a bad value, and for flags that do not go together. Makes no file.
ZoomRequest zoom_request(const Arguments& arguments);

// For a sequence of so many frames, and with none marked as missing. Throws InputError.
FrameSelection selection_from(const Arguments& arguments, std::uint32_t frames);

}  // namespace escapade
