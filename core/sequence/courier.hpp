// Downloads and encodes the batches of one device on other threads, while the next frames are drawn.
#pragma once

#include <array>
#include <future>

#include "device/host_array.hpp"
#include "render/stages/shade.hpp"
#include "sequence/frame_writer.hpp"

namespace escapade {

// Its destructor waits for what is on its way, so a failure must have reached the dispatch by then.
class Courier {
 public:
  Courier(Device& device, FrameWriter& dispatch, Size frame, std::uint32_t longest_batch);

  // Where to draw the next batch. Waits while all canvases are on their way.
  Canvas next_canvas();
  // Delivers that batch, once the work now on the device's queue is done.
  void send(Batch batch, std::vector<FrameReport> reports);

 private:
  struct Tray {
    Canvas canvas;
    HostArray<std::uint8_t> colors;
    HostArray<std::int64_t> counts;
    std::future<void> underway;  // Last, so that it is waited for before the rest is destroyed.
  };

  void deliver(Tray& tray, const Batch& batch, std::vector<FrameReport> reports, const cl::Event& ready);

  Device& device_;
  FrameWriter& dispatch_;
  std::uint64_t frame_pixels_;
  std::uint64_t most_pixels_;
  std::size_t sent_ = 0;
  std::array<Tray, 3> trays_;  // One is drawn on, one comes down, and one is encoded.
};

}  // namespace escapade
