#include "sequence/run.hpp"

#include <algorithm>

#include "base/error.hpp"
#include "render/shortage.hpp"
#include "sequence/drawing_frames.hpp"
#include "sequence/shards.hpp"

namespace escapade {
namespace {

// A frame is held whole, on the device and on the host.
constexpr std::uint64_t most_frame_pixels = 1U << 28;
// Longer batches would gain nothing, and leave the encoders waiting for the first.
constexpr std::uint32_t usual_batch = 128;

LaunchShape load_of(const Sequence& sequence, const FrameSelection& selection) {
  if (sequence.reuse) return {1, std::make_shared<StripShape>(sequence.deepest.view.size, sequence.scene.look.samples)};
  return {std::clamp<std::uint32_t>(selection.missing.size(), 1, selection.batch.value_or(usual_batch))};
}

SequenceReport blank_report(std::deque<Studio>& studios, const Sequence& sequence) {
  SequenceReport report{.reuse = sequence.reuse};
  report.whole.size = sequence.deepest.view.size;
  for (Studio& studio : studios) {
    const std::string& name = studio.device().info().name;
    report.devices.push_back({name});
    report.whole.device += (report.whole.device.empty() ? "" : " + ") + name;
  }
  return report;
}

void enter_studios(std::deque<Studio>& studios, Report& report) {
  report.plan = studios.front().plan();
  for (Studio& studio : studios) {
    report.stages += studio.take_times();
    report.launches += studio.launches();
  }
}

std::uint64_t largest_band(std::span<Device* const> devices, const Sequence& sequence, const Execution& execution,
                           const LaunchShape& load) {
  std::uint64_t pixels = 0;
  for (const Device* device : devices) {
    pixels = std::max(pixels, make_plan(sequence.deepest, execution, device->info(), load).band_pixels);
  }
  return pixels;
}

unsigned programs_compiled(std::span<Device* const> devices) {
  unsigned count = 0;
  for (const Device* device : devices) count += device->programs_compiled();
  return count;
}

}  // namespace

void check_production(const Sequence& sequence, const Execution& execution, std::span<FrameOutput* const> outputs) {
  check_execution(sequence.deepest, execution);
  const Size size = sequence.deepest.view.size;
  if (size.area() > most_frame_pixels) {
    throw InputError("--size {}x{}: a frame has at most {} pixels, as 16384x16384; lower it", size.width, size.height,
                     most_frame_pixels);
  }
  if (!sequence.reuse) return;
  load_of(sequence, {});
  if (std::ranges::count(outputs, Content::Counts, &FrameOutput::content) > 0) {
    throw InputError("--reuse on: frames that are resampled from strips have colors and no counts; use --reuse off");
  }
  if (execution.order == Order::Given) {
    throw InputError("--order {}: it orders a frame's pixels, and strips have other points; use --reuse off",
                     shown(execution.order_file));
  }
}

SequenceReport produce(std::span<Device* const> devices, const Sequence& sequence, const Execution& execution,
                       const FrameSelection& selection, std::span<FrameOutput* const> outputs,
                       const SequenceProgress& progress) {
  check_production(sequence, execution, outputs);
  const unsigned compiled_before = programs_compiled(devices);
  std::unique_ptr<StripCache> folder;
  if (!selection.strips.empty()) folder = std::make_unique<StripCache>(selection.strips);
  FrameWriter dispatch(sequence, outputs, selection.reports_frames, progress);
  const LaunchShape load = load_of(sequence, selection);
  std::optional<std::vector<std::uint32_t>> frames;
  SequenceReport report;
  const auto produce_rest = [&](const Execution& how) {
    SurveyCache surveys(sequence, folder.get());
    std::deque<Studio> studios;
    for (Device* device : devices) {
      studios.emplace_back(*device, sequence, how, load, [&](double share) { dispatch.tell_of_reference(share); });
    }
    if (!frames) {
      frames = frames_of_shard(sequence, selection, [&](int at) { return surveys.effort(at, studios.front()); });
      dispatch.begin(frames->size(), blank_report(studios, sequence));
    }
    frames = dispatch.resume(std::move(*frames));
    if (!frames->empty()) {
      const Shoot shoot{sequence, *frames, studios, surveys, dispatch, how.band_pixels};
      sequence.reuse ? resample_frames(shoot, folder.get()) : iterate_frames(shoot);
    }
    dispatch.throw_if_failed();
    dispatch.account([&](SequenceReport& sums) { enter_studios(studios, sums.whole); });
    report = dispatch.take_report();
    report.whole.warnings = surveys.warnings();
  };
  const std::vector<std::string> shrunk = shrink_bands_to_fit(
      devices, execution, [&](const Execution& how) { return largest_band(devices, sequence, how, load); },
      produce_rest);
  report.whole.warnings.insert(report.whole.warnings.end(), shrunk.begin(), shrunk.end());
  report.whole.programs_compiled = programs_compiled(devices) - compiled_before;
  return report;
}

}  // namespace escapade
