#include "sequence/courier.hpp"

#include "device/launch.hpp"

namespace escapade {

Courier::Courier(Device& device, FrameWriter& dispatch, Size frame, std::uint32_t longest_batch)
    : device_(device), dispatch_(dispatch), frame_pixels_(frame.area()), most_pixels_(frame.area() * longest_batch) {}

Canvas Courier::next_canvas() {
  Tray& tray = trays_.at(sent_ % trays_.size());
  if (tray.underway.valid()) tray.underway.get();
  dispatch_.throw_if_failed();
  if (sent_ < trays_.size()) {
    if (dispatch_.color_bytes() > 0) tray.canvas.colors = device_.allocate(most_pixels_ * dispatch_.color_bytes());
    if (dispatch_.count_bytes() > 0) tray.canvas.counts = device_.allocate(most_pixels_ * dispatch_.count_bytes());
  }
  return tray.canvas;
}

void Courier::send(Batch batch, std::vector<FrameReport> reports) {
  cl::Event ready;
  device_.queue().enqueueMarkerWithWaitList(nullptr, &ready);
  device_.queue().flush();
  Tray& tray = trays_.at(sent_++ % trays_.size());
  tray.underway =
      std::async(std::launch::async, [this, &tray, ready, batch = std::move(batch), reports = std::move(reports)] {
        reporting_failure(dispatch_, [&] { deliver(tray, batch, reports, ready); });
      });
}

void Courier::deliver(Tray& tray, const Batch& batch, std::vector<FrameReport> reports, const cl::Event& ready) {
  if (dispatch_.color_bytes() > 0 && tray.colors.values().empty())
    tray.colors = {device_, most_pixels_ * dispatch_.color_bytes()};
  if (dispatch_.count_bytes() > 0 && tray.counts.values().empty()) tray.counts = {device_, most_pixels_};
  ready.wait();
  const auto download = [&](const cl::Buffer& buffer, std::size_t pixel_bytes, void* to) {
    if (pixel_bytes == 0) return;
    cl::Event event;
    device_.download_queue().enqueueReadBuffer(buffer, CL_TRUE, 0, batch.shots.size() * frame_pixels_ * pixel_bytes, to,
                                               nullptr, &event);
    dispatch_.account([&](SequenceReport& report) { report.whole.stages[Stage::Download] += duration_of(event); });
  };
  download(tray.canvas.colors, dispatch_.color_bytes(), tray.colors.values().data());
  download(tray.canvas.counts, dispatch_.count_bytes(), tray.counts.values().data());
  dispatch_.write(batch, tray.colors.values().data(), tray.counts.values().data(), std::move(reports));
}

}  // namespace escapade
