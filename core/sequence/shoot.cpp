#include "sequence/shoot.hpp"

namespace escapade {

void WorkMeter::reach(double share) {
  const double gained = std::max(0.0, share - share_);
  share_ += gained;
  const Seconds took = std::exchange(since_told_, {}).elapsed();
  for (const auto& [depth, points] : work_) dispatch_.tell_of_work(depth, gained * points, took / work_.size());
}

void forecast_if_wanted(const Shoot& shoot, const std::function<PointsByDepth()>& all_work) {
  if (!shoot.dispatch.wants_forecast()) return;
  const PointsByDepth work = all_work();
  shoot.dispatch.plan_forecast(
      work, sample_effort(work, [&](int depth) { return shoot.surveys.effort(depth, shoot.studios.front()); }));
}

void tint_batch(const Shoot& shoot, Batch& batch, DeviceLook& look) {
  std::vector<Tint> tints;
  for (Shot& shot : batch.shots) {
    shot.survey = shoot.surveys.at(shot.pose.depth);
    tints.push_back({*shot.survey, shot.survey->max_iter, shoot.sequence.palette_offset_at(shot.pose)});
  }
  look.tint(tints);
}

std::uint64_t limit_of(const Sequence& sequence, const Shot& shot) {
  return shot.survey ? shot.survey->max_iter : sequence.scene.iteration.max_iter.value();
}

std::vector<FrameReport> reports_of(const Sequence& sequence, const Batch& batch, std::uint32_t device) {
  std::vector<FrameReport> reports;
  reports.reserve(batch.shots.size());
  for (const Shot& shot : batch.shots) {
    reports.push_back({shot.number, shot.pose.zoom, limit_of(sequence, shot), shot.method, device});
  }
  return reports;
}

void charge(FrameWriter& dispatch, const StageTimes& times, std::vector<FrameReport>& frames) {
  const auto count = static_cast<double>(frames.size());
  double steps = count;
  for (const FrameReport& frame : frames) steps += static_cast<double>(frame.tally.steps);
  for (FrameReport& frame : frames) {
    frame.compute += times.compute() * ((static_cast<double>(frame.tally.steps) + 1) / steps);
    frame.color += times[Stage::Color] / count;
  }
  dispatch.account([&](SequenceReport& report) { report.whole.stages += times; });
}

}  // namespace escapade
