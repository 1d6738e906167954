// Makes frames by resampling strips.
#include <cmath>
#include <thread>

#include "render/stages/resample.hpp"
#include "sequence/courier.hpp"
#include "sequence/drawing_frames.hpp"
#include "sequence/strips/producer.hpp"

namespace escapade {
namespace {

// The angle by which `view` is turned against `base`, as seen in their pixels.
double turn_between(const View& base, const View& view) {
  const Mat2& a = base.matrix;
  const Mat2& b = view.matrix;
  const double sign = a.xx * a.yy - a.xy * a.yx < 0 ? -1 : 1;
  return std::atan2(sign * (a.xx * b.yx - a.yx * b.xx), sign * (a.yy * b.xx - a.xy * b.yx));
}

void resample_batches(const Shoot& shoot, StripProducer& supply, std::uint32_t longest_batch, Courier& courier) {
  const Sequence& sequence = shoot.sequence;
  Studio& studio = shoot.studios.front();
  const Size size = sequence.deepest.view.size;
  StageTimer timer;
  DeviceLook look(studio.device(), sequence.deepest);
  Resampler resampler(studio.device(), look, *studio.plan().load.strip, size, timer);
  FrameQueue batches(sequence, shoot.frames, 1);
  std::optional<int> depth;
  for (Batch batch; !(batch = batches.take(longest_batch)).shots.empty();) {
    FrameReport of_strips;
    const auto hold = [&](const Strip& strip) {
      resampler.hold(strip.depth, strip.counts.values(), strip.details.values());
      of_strips.tally += strip.tally;
      of_strips.compute += strip.times.compute();
      shoot.dispatch.account([&](SequenceReport& report) {
        report.whole.stages += strip.times;
        ++(strip.was_loaded ? report.strips_loaded : report.strips_computed);
        ++report.devices.at(strip.device).strips;
      });
    };
    for (auto due = strips_entering(std::exchange(depth, batch.depth), batch.depth).size(); due > 0; --due) {
      if (!supply.use_next(hold)) return;
    }
    tint_batch(shoot, batch, look);
    const Canvas canvas = courier.next_canvas();
    for (std::uint32_t frame = 0; const Shot& shot : batch.shots) {
      resampler.resample(frame++, shot.pose.depth, turn_between(sequence.deepest.view, shot.view), canvas.colors);
    }
    std::vector<FrameReport> reports = reports_of(sequence, batch, 0);
    charge(shoot.dispatch, timer.take(), reports);
    reports.front().tally = of_strips.tally;
    reports.front().compute = of_strips.compute;
    courier.send(std::move(batch), std::move(reports));
  }
}

std::vector<int> strips_in_order(const Shoot& shoot) {
  std::vector<int> strips;
  std::optional<int> before;
  for (const std::uint32_t frame : shoot.frames) {
    const auto depth = static_cast<int>(std::ceil(shoot.sequence.path.pose(frame).depth));
    for (const int strip : strips_entering(std::exchange(before, depth), depth)) strips.push_back(strip);
  }
  return strips;
}

}  // namespace

void resample_frames(const Shoot& shoot, const StripCache* folder) {
  StripProducer supply(shoot, folder, strips_in_order(shoot));
  std::vector<std::jthread> threads;
  threads.reserve(shoot.studios.size());
  const auto make_strips = [&](std::uint32_t device) {
    if (!reporting_failure(shoot.dispatch, [&] { supply.work(shoot.studios[device], device); })) supply.stop();
  };
  Device& device = shoot.studios.front().device();
  const Size size = shoot.sequence.deepest.view.size;
  const std::uint64_t room = shoot.band_pixels.value_or(band_budget(device.info()));
  const auto longest_batch = static_cast<std::uint32_t>(std::clamp<std::uint64_t>(room / size.area(), 1, 64));
  Courier courier(device, shoot.dispatch, size, longest_batch);
  reporting_failure(shoot.dispatch, [&] {
    // If the system refuses one thread, the others must still be stopped.
    for (std::uint32_t index = 0; index < shoot.studios.size(); ++index) threads.emplace_back(make_strips, index);
    resample_batches(shoot, supply, longest_batch, courier);
  });
  supply.stop();
}

}  // namespace escapade
