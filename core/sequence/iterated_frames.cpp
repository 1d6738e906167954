// Makes frames by iterating each one.
#include <cmath>
#include <thread>

#include "render/drawing.hpp"
#include "sequence/courier.hpp"
#include "sequence/drawing_frames.hpp"

namespace escapade {
namespace {

void add_frames(PointsByDepth& work, const Sequence& sequence, double depth, std::size_t frames) {
  const std::uint64_t points = frames * sequence.deepest.view.size.area() * sequence.scene.look.samples;
  work[static_cast<int>(std::lround(depth))] += static_cast<double>(points);
}

// A pose takes microseconds, so in a long sequence one frame stands for several.
PointsByDepth points_of_frames(const Shoot& shoot) {
  PointsByDepth work;
  const std::size_t stride = divide_up(shoot.frames.size(), 10'000);
  for (std::size_t i = 0; i < shoot.frames.size(); i += stride)
    add_frames(work, shoot.sequence, shoot.sequence.path.pose(shoot.frames[i]).depth, stride);
  return work;
}

void iterate_batches(const Shoot& shoot, FrameQueue& batches, std::uint32_t device, Courier& courier) {
  const Sequence& sequence = shoot.sequence;
  Studio& studio = shoot.studios[device];
  const Size size = sequence.deepest.view.size;
  StageTimer timer;
  DeviceLook look(studio.device(), sequence.deepest);
  const auto painter = shoot.dispatch.color_bytes() > 0
                           ? std::make_unique<Painter>(studio.device(), look, studio.plan(), timer)
                           : nullptr;
  for (Batch batch; !(batch = batches.take(studio.plan().load.frames)).shots.empty();) {
    if (device == 0) forecast_if_wanted(shoot, [&] { return points_of_frames(shoot); });
    if (painter || !sequence.scene.iteration.max_iter) {
      for (const Shot& shot : batch.shots)
        shoot.surveys.survey(keyframes_between(shot.pose.depth, shot.pose.depth), studio);
      tint_batch(shoot, batch, look);
    }
    std::vector<Subject> subjects;
    subjects.reserve(batch.shots.size());
    for (const Shot& shot : batch.shots) subjects.push_back({shot.view, limit_of(sequence, shot)});
    std::vector<FrameReport> reports = reports_of(sequence, batch, device);

    Pipeline& pipeline = studio.pipeline(batch.shots.front().method, batch.depth);
    Canvas canvas = courier.next_canvas();
    PointsByDepth work;
    for (const Shot& shot : batch.shots) add_frames(work, sequence, shot.pose.depth, 1);
    WorkMeter meter(shoot.dispatch, work);
    for (const Band& band : studio.plan().bands(size)) {
      canvas.first_pixel = std::uint64_t{band.top} * size.width;
      const std::vector<StepCounts> tallies =
          draw_band(pipeline, painter.get(), subjects, band, canvas,
                    [&](double share) { meter.reach((band.top + share * band.size.height) / size.height); });
      for (std::size_t i = 0; i < tallies.size(); ++i) reports[i].tally += tallies[i];
    }
    timer.add(studio.take_times());
    charge(shoot.dispatch, timer.take(), reports);
    courier.send(std::move(batch), std::move(reports));
  }
}

}  // namespace

void iterate_frames(const Shoot& shoot) {
  FrameQueue batches(shoot.sequence, shoot.frames, shoot.studios.size());
  std::vector<std::jthread> threads;
  threads.reserve(shoot.studios.size());
  for (std::uint32_t device = 0; device < shoot.studios.size(); ++device) {
    threads.emplace_back([&, device] {
      Studio& studio = shoot.studios[device];
      Courier courier(studio.device(), shoot.dispatch, shoot.sequence.deepest.view.size, studio.plan().load.frames);
      reporting_failure(shoot.dispatch, [&] { iterate_batches(shoot, batches, device, courier); });
    });
  }
}

}  // namespace escapade
