// Where the frames of a sequence go.
#pragma once

#include <cstdint>

#include "image/sink.hpp"

namespace escapade {

// A frame is a whole picture, and is valid during the call that is given it.
struct Frame {
  std::uint32_t number = 0;
  ImageHeader header;
  Rows rows;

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
  // An output that is in order gets one frame at a time, by rising number. Any other gets them in any order, from many
  // threads.
  [[nodiscard]] virtual bool in_order() const = 0;
  // Sees each frame before `write` does, in any order and from many threads.
  virtual void prepare(const Frame&) {}
  virtual void write(const Frame& frame) = 0;
  // This follows the last frame. An output destroyed before this leaves no partial file.
  virtual void finish() = 0;
};

// Throws InputError when that is a terminal.
std::unique_ptr<FrameOutput> open_frame_stream(Size size);

}  // namespace escapade
