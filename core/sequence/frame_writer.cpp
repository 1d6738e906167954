#include "sequence/frame_writer.hpp"

#include <algorithm>

#include "base/parallel.hpp"
#include "render/picture.hpp"

namespace escapade {

std::size_t FrameWriter::write(const FrameBatch& batch, std::uint64_t first_row, const Rows& rows) {
  const Size size = sequence_.size();
  const std::size_t first = first_row / size.height;
  std::vector<Frame> frames(rows.height / size.height);
  std::vector<Milliseconds> times(frames.size());
  const auto send = [&](std::size_t i, bool in_order) {
    const Stopwatch encoding;
    for (FrameOutput* output : outputs_) {
      if (!in_order) output->prepare(frames[i]);
      if (output->in_order() == in_order) output->write(frames[i]);
    }
    times[i] += encoding.elapsed();
  };
  const Stopwatch encoding;
  parallel_for(frames.size(), [&](std::size_t i) {
    const Pose& pose = batch.poses[first + i];
    const FrameParams& params = batch.frames[first + i];
    frames[i] = {static_cast<std::uint32_t>(pose.frame),
                 header_of(*params.job, sequence_.timeline().scene_at(pose), params, workload_.channels), rows,
                 workload_.yuv_bits};
    frames[i].rows.height = size.height;
    frames[i].rows.for_each([&](Channel, auto& values) {
      values = values.subspan(i * (values.size() / frames.size()), values.size() / frames.size());
    });
    send(i, false);
  });
  Milliseconds encoded = encoding.elapsed();

  const std::size_t index = batch.first_index + first;
  std::unique_lock lock(mutex_);
  if (std::ranges::any_of(outputs_, &FrameOutput::in_order)) {
    advanced_.wait(lock, stop_, [&] { return next_index_ == index; });
    if (stop_.stop_requested()) return 0;
    lock.unlock();
    const Stopwatch streaming;
    for (std::size_t i = 0; i < frames.size(); ++i) send(i, true);
    encoded += streaming.elapsed();
    lock.lock();
    next_index_ += frames.size();
    advanced_.notify_all();
  }
  report_.whole.stages[Stage::Encode] += encoded;
  report_.frames_rendered += frames.size();
  report_.batch = std::max<std::uint32_t>(report_.batch, batch.outermost_strip ? 1 : frames.size());
  for (std::size_t i = 0; i < frames.size() && !report_.frames.empty(); ++i)
    report_.frames[index + i].encode = times[i];
  return frames.size();
}

void FrameWriter::add_batch(const FrameBatch& batch, std::uint32_t device, std::span<const StepCounts> steps,
                            const StageTimes& times) {
  const std::lock_guard lock(mutex_);
  StepCounts all;
  for (const StepCounts& of_frame : steps) all += of_frame;
  report_.whole.steps += all;
  report_.whole.stages += times;
  report_.devices.at(device).frames += steps.size();
  for (std::size_t i = 0; i < steps.size(); ++i) {
    const FrameParams& params = batch.frames[i];
    report_.whole.max_iter = std::max(report_.whole.max_iter, params.limit);
    if (report_.frames.empty()) continue;
    const Pose& pose = batch.poses[i];
    const double share = static_cast<double>(steps[i].taken + 1) / static_cast<double>(all.taken + steps.size());
    FrameReport& frame = report_.frames[batch.first_index + i];
    frame = {static_cast<std::uint32_t>(pose.frame),
             pose.zoom,
             params.limit,
             batch.methods[i],
             device,
             steps[i],
             times.compute() * share,
             times[Stage::Color] / steps.size(),
             frame.encode};
  }
}

void FrameWriter::add_strip(std::uint32_t device, bool was_loaded) {
  const std::lock_guard lock(mutex_);
  ++(was_loaded ? report_.strips_loaded : report_.strips_computed);
  ++report_.devices.at(device).strips;
}

}  // namespace escapade
