// A file sink owns its file, and checks that the rows make up the picture.
#pragma once

#include <stdexcept>
#include <utility>

#include "image/sink.hpp"

namespace escapade {

class FileSink : public Sink {
 public:
  explicit FileSink(OutputFile file) : file_(std::move(file)) {}

  [[nodiscard]] Channels channels() const override { return only_colors; }
  void begin(const ImageHeader& header) final {
    if (header.depth != 8 && header.depth != 16) throw std::logic_error("a picture's depth is neither 8 nor 16");
    row_length_ = std::size_t{header.size.width} * (channels() == only_colors ? header.color_bytes() : 1);
    rows_left_ = header.size.height;
    write_header(header);
  }

  void write(const Rows& rows) final {
    const std::size_t length = channels() == only_colors ? rows.colors.size() : rows.counts.size();
    if (rows.height > rows_left_ || length != rows.height * row_length_) {
      throw std::logic_error("a band does not fit its picture");
    }
    write_rows(rows);
    rows_left_ -= rows.height;
  }

  void finish() final {
    if (finished_) return;
    if (row_length_ == 0 || rows_left_ != 0) throw std::logic_error("a picture ends before its last row");
    write_trailer();
    file_.finish();
    finished_ = true;
  }

  void commit() final {
    finish();
    file_.commit();
  }

 protected:
  OutputFile& file() { return file_; }

 private:
  virtual void write_header(const ImageHeader& header) = 0;
  virtual void write_rows(const Rows& rows) = 0;
  virtual void write_trailer() {}

  OutputFile file_;
  std::size_t row_length_ = 0;  // A row has so many elements in the span that this sink reads.
  std::uint32_t rows_left_ = 0;
  bool finished_ = false;
};

}  // namespace escapade
