// The stages download and encode. They run on a thread of their own while the next band is computed.
#pragma once

#include <array>
#include <future>
#include <span>

#include "device/device.hpp"
#include "image/sink.hpp"
#include "render/stages/shade.hpp"

namespace escapade {

bool any_wants(std::span<Sink* const> sinks, Content content);

class Delivery {
 public:
  // The problem has its limit.
  Delivery(Device& device, std::span<Sink* const> sinks, const Job& job);

  // Makes way for the plan's bands, and returns those that are still to be sent: all of them at first, and after a
  // failure of the device, those from the first that did not arrive whole.
  std::vector<Band> bands_left(const Plan& plan);
  // Where to put the next band. The band before it may still be on its way.
  const Canvas& next_canvas();
  // Delivers that band, once the work now on the device's queue is done.
  void send(Band band);
  // Finishes every sink, and returns the times of the two stages.
  StageTimes finish();

 private:
  Rows download(const Canvas& canvas, std::uint32_t top, std::uint32_t height);
  void deliver(const Canvas& canvas, Band band, const cl::Event& ready);

  Device& device_;
  std::span<Sink* const> sinks_;
  std::uint64_t band_pixels_ = 0;
  Size size_;
  std::size_t color_bytes_;  // Of a pixel, like the next two; 0 when not wanted.
  std::size_t count_bytes_;
  std::size_t record_bytes_;  // Of its details, and of its light.
  std::uint32_t piece_rows_;
  std::array<Canvas, 2> canvases_;
  std::size_t sent_ = 0;
  std::uint32_t rows_written_ = 0;
  std::uint32_t rows_settled_ = 0;  // Those of bands that are written whole.
  std::array<std::unique_ptr<std::int64_t[]>, 2> pieces_;
  StageTimer timer_;
  std::future<void> underway_;  // Last, so that it is waited for before the rest is destroyed.
};

}  // namespace escapade
