// What the two ways to make frames share: the run's parts, and the tints and reports of a batch.
#pragma once

#include <deque>

#include "render/stages/shade.hpp"
#include "sequence/frame_writer.hpp"
#include "sequence/survey_cache.hpp"

namespace escapade {

struct Shoot {
  const Sequence& sequence;
  std::span<const std::uint32_t> frames;
  std::deque<Studio>& studios;  // One for each device.
  SurveyCache& surveys;
  FrameWriter& dispatch;
  std::optional<std::uint64_t> band_pixels;  // If the execution sets them.
};

// Tells the dispatch of one batch or strip as its points are iterated.
class WorkMeter {
 public:
  WorkMeter(FrameWriter& dispatch, PointsByDepth work) : dispatch_(dispatch), work_(std::move(work)) {}

  void reach(double share);

 private:
  FrameWriter& dispatch_;
  PointsByDepth work_;
  double share_ = 0;
  Stopwatch since_told_;
};

// Makes the forecast once the dispatch wants one. Only the first device's thread may call this, between its launches.
void forecast_if_wanted(const Shoot& shoot, const std::function<PointsByDepth()>& all_work);

// Gives each shot its survey, and the look its tints.
void tint_batch(const Shoot& shoot, Batch& batch, DeviceLook& look);

std::uint64_t limit_of(const Sequence& sequence, const Shot& shot);

std::vector<FrameReport> reports_of(const Sequence& sequence, const Batch& batch, std::uint32_t device);

// Enters the times in the whole report, and shares them among the frames.
void charge(FrameWriter& dispatch, const StageTimes& times, std::vector<FrameReport>& frames);

}  // namespace escapade
