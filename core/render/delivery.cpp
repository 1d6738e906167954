#include "render/delivery.hpp"

#include <algorithm>

namespace escapade {
namespace {

// A band comes down in pieces: each large enough to give every core strips to deflate, and small enough that the
// next one's download hides behind that.
constexpr std::size_t piece_bytes = 8U << 20;

}  // namespace

bool any_wants(std::span<Sink* const> sinks, Content content) {
  return std::ranges::any_of(sinks, [content](const Sink* sink) { return sink->content() == content; });
}

Delivery::Delivery(Device& device, std::span<Sink* const> sinks, const ImageHeader& header, std::uint64_t band_pixels)
    : device_(device),
      sinks_(sinks),
      band_pixels_(band_pixels),
      width_(header.size.width),
      color_bytes_(any_wants(sinks, Content::Colors) ? 3 * header.depth / 8 : 0),
      count_bytes_(any_wants(sinks, Content::Counts) ? sizeof(std::int64_t) : 0) {
  const std::size_t row_bytes = width_ * std::max<std::size_t>(color_bytes_ + count_bytes_, 1);
  piece_rows_ = std::clamp<std::size_t>(piece_bytes / row_bytes, 1, header.size.height);
  for (auto& piece : pieces_) piece = std::make_unique_for_overwrite<std::int64_t[]>(piece_rows_ * row_bytes / 8 + 1);
  for (Sink* sink : sinks) sink->begin(header);
}

const Canvas& Delivery::next_canvas() {
  Canvas& canvas = canvases_.at(sent_ % 2);
  if (color_bytes_ > 0 && canvas.colors() == nullptr) canvas.colors = device_.allocate(band_pixels_ * color_bytes_);
  if (count_bytes_ > 0 && canvas.counts() == nullptr) canvas.counts = device_.allocate(band_pixels_ * count_bytes_);
  return canvas;
}

void Delivery::send(std::uint32_t rows) {
  cl::Event ready;
  device_.queue().enqueueMarkerWithWaitList(nullptr, &ready);
  device_.queue().flush();
  if (underway_.valid()) underway_.get();
  underway_ = std::async(std::launch::async, &Delivery::deliver, this, canvases_.at(sent_++ % 2), rows, ready);
}

void Delivery::deliver(const Canvas& canvas, std::uint32_t rows, const cl::Event& ready) {
  const auto download = [&](std::uint32_t top) {
    const std::uint32_t height = std::min(piece_rows_, rows - top);
    const std::size_t pixels = height * width_;
    std::int64_t* const counts = pieces_.at(top / piece_rows_ % 2).get();
    auto* const colors = reinterpret_cast<std::uint8_t*>(counts) + pixels * count_bytes_;
    const auto read = [&](const cl::Buffer& buffer, std::size_t bytes, void* to) {
      if (bytes == 0) return;
      cl::Event event;
      device_.download_queue().enqueueReadBuffer(buffer, CL_TRUE, top * width_ * bytes, pixels * bytes, to, nullptr,
                                                 &event);
      timeline_.record(Stage::Download, event);
    };
    read(canvas.counts, count_bytes_, counts);
    read(canvas.colors, color_bytes_, colors);
    return Rows{height, {colors, pixels * color_bytes_}, {counts, count_bytes_ > 0 ? pixels : 0}};
  };

  ready.wait();
  Milliseconds encoding{};
  Rows piece = download(0);
  for (std::uint32_t top = piece_rows_;; top += piece_rows_) {
    std::future<Rows> next = top < rows ? std::async(std::launch::async, download, top) : std::future<Rows>();
    const Stopwatch stopwatch;
    for (Sink* sink : sinks_) sink->write(piece);
    encoding += stopwatch.elapsed();
    if (!next.valid()) break;
    piece = next.get();
  }
  timeline_.add(Stage::Encode, encoding);
}

StageTimes Delivery::finish() {
  if (underway_.valid()) underway_.get();
  const Stopwatch encoding;
  for (Sink* sink : sinks_) sink->finish();
  timeline_.add(Stage::Encode, encoding.elapsed());
  return timeline_.take();
}

}  // namespace escapade
