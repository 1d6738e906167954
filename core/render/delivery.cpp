#include "render/delivery.hpp"

#include <algorithm>

#include "render/smoothing.hpp"
#include "scene/scene_file.hpp"

namespace escapade {
namespace {

// A band comes down in pieces: each large enough to give every core strips to deflate, and small enough that the
// next one's download hides behind that.
constexpr std::size_t piece_bytes = 8U << 20;

}  // namespace

bool any_wants(std::span<Sink* const> sinks, Content content) {
  return std::ranges::any_of(sinks, [content](const Sink* sink) { return sink->content() == content; });
}

Delivery::Delivery(Device& device, std::span<Sink* const> sinks, const Problem& problem, std::uint64_t band_pixels)
    : device_(device),
      sinks_(sinks),
      band_pixels_(band_pixels),
      width_(problem.view.size.width),
      color_bytes_(any_wants(sinks, Content::Colors) ? 3 * problem.scene.look.depth / 8 : 0),
      count_bytes_(any_wants(sinks, Content::Counts) || any_wants(sinks, Content::Records) ? sizeof(std::int64_t) : 0),
      record_bytes_(any_wants(sinks, Content::Records) ? sizeof(EscapeDetail) : 0) {
  const std::size_t row_bytes = width_ * std::max<std::size_t>(color_bytes_ + count_bytes_ + 2 * record_bytes_, 1);
  // Records are compressed in blocks of many long rows.
  piece_rows_ =
      std::clamp<std::size_t>(piece_bytes * (record_bytes_ > 0 ? 6 : 1) / row_bytes, 1, problem.view.size.height);
  for (auto& piece : pieces_) piece = std::make_unique_for_overwrite<std::int64_t[]>(piece_rows_ * row_bytes / 8 + 1);
  ImageHeader header{problem.view.size, problem.scene.look.depth, to_toml(problem.scene)};
  header.limit = problem.limit();
  header.smooth_shift = smooth_shift(problem.traits.growth, problem.scene.iteration.bailout);
  for (Sink* sink : sinks) sink->begin(header);
}

const Canvas& Delivery::next_canvas() {
  Canvas& canvas = canvases_.at(sent_ % 2);
  const auto provide = [&](cl::Buffer& buffer, std::size_t bytes) {
    if (bytes > 0 && buffer() == nullptr) buffer = device_.allocate(band_pixels_ * bytes);
  };
  provide(canvas.colors, color_bytes_);
  provide(canvas.counts, count_bytes_);
  provide(canvas.details, record_bytes_);
  provide(canvas.lights, record_bytes_);
  return canvas;
}

void Delivery::send(std::uint32_t rows) {
  cl::Event ready;
  device_.queue().enqueueMarkerWithWaitList(nullptr, &ready);
  device_.queue().flush();
  if (underway_.valid()) underway_.get();
  underway_ = std::async(std::launch::async, &Delivery::deliver, this, canvases_.at(sent_++ % 2), rows, ready);
}

Rows Delivery::download(const Canvas& canvas, std::uint32_t top, std::uint32_t height) {
  auto* free = reinterpret_cast<std::uint8_t*>(pieces_.at(top / piece_rows_ % 2).get());
  const auto read = [&]<class Value>(const cl::Buffer& buffer, std::size_t bytes, std::span<const Value>& values) {
    if (bytes == 0) return;
    const std::size_t length = height * width_ * bytes;
    cl::Event event;
    device_.download_queue().enqueueReadBuffer(buffer, CL_TRUE, top * width_ * bytes, length, free, nullptr, &event);
    timeline_.record(Stage::Download, event);
    values = {reinterpret_cast<const Value*>(std::exchange(free, free + length)), length / sizeof(Value)};
  };
  Rows rows{height};
  read(canvas.details, record_bytes_, rows.details);
  read(canvas.lights, record_bytes_, rows.lights);
  read(canvas.counts, count_bytes_, rows.counts);
  read(canvas.colors, color_bytes_, rows.colors);
  return rows;
}

void Delivery::deliver(const Canvas& canvas, std::uint32_t rows, const cl::Event& ready) {
  const auto fetch = [&](std::uint32_t top) { return download(canvas, top, std::min(piece_rows_, rows - top)); };
  ready.wait();
  Milliseconds encoding{};
  Rows piece = fetch(0);
  for (std::uint32_t top = piece_rows_;; top += piece_rows_) {
    std::future<Rows> next = top < rows ? std::async(std::launch::async, fetch, top) : std::future<Rows>();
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
