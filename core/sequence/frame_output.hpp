// Where the frames of a sequence go.
#pragma once

#include <cstdint>

#include "image/sink.hpp"

namespace escapade {

// A whole picture, valid during the call that is given it.
struct Frame {
  std::uint32_t number = 0;
  ImageHeader header;
  Rows rows;
};

class FrameOutput {
 public:
  virtual ~FrameOutput() = default;

  [[nodiscard]] virtual Content content() const = 0;
  // Such an outlet gets one frame at a time, by rising number. Any other gets them in any order, from many threads.
  [[nodiscard]] virtual bool in_order() const = 0;
  // Sees each frame before `write` does, in any order and from many threads.
  virtual void prepare(const Frame&) {}
  virtual void write(const Frame& frame) = 0;
  // After the last frame. An outlet destroyed before this leaves no partial file.
  virtual void finish() = 0;
};

}  // namespace escapade
