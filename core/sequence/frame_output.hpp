// Declares the outputs that take a sequence's frames, and opens the PNG stream on standard output.
#pragma once

#include <cstdint>

#include "image/sink.hpp"

namespace escapade {

// A frame is a whole picture. Its rows are valid only during the call that receives it.
struct Frame {
  std::uint32_t number = 0;
  ImageHeader header;
  Rows rows;
  unsigned yuv_bits = 0;  // Unless this is 0, each row of colors is Y'CbCr 4:2:2: its Y', then its Cb, then its Cr.

  // Writes the frame to the sink as a whole picture, and commits it.
  void encode(Sink& sink) const {
    sink.begin(header);
    sink.write(rows);
    sink.commit();
  }
};

class FrameOutput {
 public:
  virtual ~FrameOutput() = default;

  [[nodiscard]] virtual Channels channels() const = 0;
  // An output that is better served by Y'CbCr gives its bits. It gets that if no other output needs other colors.
  [[nodiscard]] virtual unsigned yuv_bits() const { return 0; }
  // An ordered output gets one frame at a time, by ascending number. Any other output gets frames in any order, from
  // many threads.
  [[nodiscard]] virtual bool in_order() const = 0;
  // This hook gets each frame before `write` does, in any order and from many threads.
  virtual void prepare(const Frame&) {}
  virtual void write(const Frame& frame) = 0;
  // This call follows the last frame. An output that is destroyed without it leaves no partial file.
  virtual void finish() = 0;
};

// Opens an output that writes one PNG after another. Throws InputError when standard output is a terminal.
std::unique_ptr<FrameOutput> open_frame_stream(Size size);

}  // namespace escapade
