// Fills in the library's pictures from rows.
#pragma once

#include "escapade/escapade.hpp"
#include "image/sink.hpp"

namespace escapade {

class PictureSink final : public Sink {
 public:
  // Of the picture's numbers it fills in those that these channels give.
  PictureSink(DetailedPicture& picture, Channels channels) : picture_(picture), channels_(channels) {}

  [[nodiscard]] Channels channels() const override { return channels_; }
  void begin(const ImageHeader& header) override;
  void write(const Rows& rows) override;
  void finish() override {}
  void commit() override {}

 private:
  DetailedPicture& picture_;
  Channels channels_;
  ImageHeader header_;
};

}  // namespace escapade
