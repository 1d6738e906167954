// Writes colors as a JPEG. stb encodes a picture whole, so the rows are kept until the last has come.
#include <stb_image_write.h>

#include <vector>

#include "base/error.hpp"
#include "image/file_sink.hpp"
#include "image/metadata.hpp"

namespace escapade {
namespace {

// Above 90 stb keeps color at full resolution, which thin filaments need.
constexpr int jpeg_quality = 92;

std::string comments_holding(std::string_view scene) {
  constexpr std::size_t room = 0xffff - 2 - scene_label.size();
  std::string segments;
  for (std::size_t at = 0; at < scene.size(); at += room) {
    const std::string_view part = scene.substr(at, room);
    const std::size_t length = 2 + scene_label.size() + part.size();
    segments += {'\xff', '\xfe', static_cast<char>(length >> 8), static_cast<char>(length)};
    segments.append(scene_label).append(part);
  }
  return segments;
}

class JpegSink final : public FileSink {
 public:
  using FileSink::FileSink;

 private:
  void write_header(const ImageHeader& header) override {
    header_ = header;
    levels_.reserve(3 * header.size.area());
  }

  void write_rows(const Rows& rows) override {
    if (header_.depth == 8) {
      levels_.insert(levels_.end(), rows.colors.begin(), rows.colors.end());
      return;
    }
    for (std::size_t i = 0; i < rows.colors.size(); i += 2) {
      levels_.push_back((256 * rows.colors[i] + rows.colors[i + 1] + 128) / 257);
    }
  }

  void write_trailer() override {
    const int encoded = stbi_write_jpg_to_func(take_bytes, this, static_cast<int>(header_.size.width),
                                               static_cast<int>(header_.size.height), 3, levels_.data(), jpeg_quality);
    if (encoded == 0) throw RunError("stb cannot encode the JPEG; write a PNG instead");
    flush();
  }

  // stb is compiled as C++, and its JPEG encoder holds no memory, so a failed write may throw through it.
  static void take_bytes(void* context, void* bytes, int length) {
    constexpr std::size_t flush_bytes = 1U << 20;
    JpegSink& sink = *static_cast<JpegSink*>(context);
    sink.pending_.append(static_cast<const char*>(bytes), length);
    if (sink.pending_.size() >= flush_bytes) sink.flush();
  }

  // The JFIF segment must come first, so the scene goes behind it.
  void flush() {
    constexpr std::size_t jfif_end = 20;
    if (!header_.scene.empty()) pending_.insert(jfif_end, comments_holding(std::exchange(header_.scene, {})));
    file().write(pending_);
    pending_.clear();
  }

  ImageHeader header_;
  std::vector<std::uint8_t> levels_;
  std::string pending_;
};

}  // namespace

std::unique_ptr<Sink> make_jpeg_sink(OutputFile file) { return std::make_unique<JpegSink>(std::move(file)); }

}  // namespace escapade
