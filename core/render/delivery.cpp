#include "render/delivery.hpp"

#include <algorithm>

#include "device/opencl_error.hpp"
#include "render/stages/smoothing.hpp"
#include "scene/toml.hpp"

namespace escapade {
namespace {

// A band comes down in pieces: each large enough to give every core strips to deflate, and small enough that the
// next one's download hides behind that.
constexpr std::size_t piece_bytes = 8U << 20;

}  // namespace

bool any_wants(std::span<Sink* const> sinks, Content content) {
  return std::ranges::any_of(sinks, [content](const Sink* sink) { return sink->content() == content; });
}

Delivery::Delivery(Device& device, std::span<Sink* const> sinks, const Job& job)
    : device_(device),
      sinks_(sinks),
      size_(job.view.size),
      color_bytes_(any_wants(sinks, Content::Colors) ? 3 * job.scene.look.depth / 8 : 0),
      count_bytes_(any_wants(sinks, Content::Counts) || any_wants(sinks, Content::Records) ? sizeof(std::int64_t) : 0),
      record_bytes_(any_wants(sinks, Content::Records) ? sizeof(RecordDetail) : 0) {
  const std::size_t row_bytes = size_.width * std::max<std::size_t>(color_bytes_ + count_bytes_ + 2 * record_bytes_, 1);
  // Records are compressed in blocks of many long rows.
  piece_rows_ = std::clamp<std::size_t>(piece_bytes * (record_bytes_ > 0 ? 6 : 1) / row_bytes, 1, job.view.size.height);
  for (auto& piece : pieces_) piece = std::make_unique_for_overwrite<std::int64_t[]>(piece_rows_ * row_bytes / 8 + 1);
  ImageHeader header{job.view.size, job.scene.look.depth, to_toml(job.scene)};
  header.limit = job.limit();
  header.smooth_shift = smooth_shift(job.traits.growth, job.scene.iteration.bailout);
  for (Sink* sink : sinks) sink->begin(header);
}

std::vector<Band> Delivery::bands_left(const Plan& plan) {
  try {
    if (underway_.valid()) underway_.get();
  } catch (const cl::Error&) {
    if (!is_out_of_memory(std::current_exception())) throw;
  }
  canvases_ = {};
  band_pixels_ = plan.band_pixels;
  if (rows_settled_ == size_.height) return {};
  std::vector<Band> bands = plan.bands({size_.width, size_.height - rows_settled_});
  for (Band& band : bands) band.top += rows_settled_;
  return bands;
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

void Delivery::send(Band band) {
  cl::Event ready;
  device_.queue().enqueueMarkerWithWaitList(nullptr, &ready);
  device_.queue().flush();
  if (underway_.valid()) underway_.get();
  underway_ = std::async(std::launch::async, &Delivery::deliver, this, canvases_.at(sent_++ % 2), band, ready);
}

Rows Delivery::download(const Canvas& canvas, std::uint32_t top, std::uint32_t height) {
  auto* free = reinterpret_cast<std::uint8_t*>(pieces_.at(top / piece_rows_ % 2).get());
  const auto read = [&]<class Value>(const cl::Buffer& buffer, std::size_t bytes, std::span<const Value>& values) {
    if (bytes == 0) return;
    const std::size_t length = bytes * height * size_.width;
    cl::Event event;
    device_.download_queue().enqueueReadBuffer(buffer, CL_TRUE, bytes * top * size_.width, length, free, nullptr,
                                               &event);
    timer_.record(Stage::Download, event);
    values = {reinterpret_cast<const Value*>(std::exchange(free, free + length)), length / sizeof(Value)};
  };
  Rows rows{height};
  read(canvas.details, record_bytes_, rows.details);
  read(canvas.lights, record_bytes_, rows.lights);
  read(canvas.counts, count_bytes_, rows.counts);
  read(canvas.colors, color_bytes_, rows.colors);
  return rows;
}

void Delivery::deliver(const Canvas& canvas, Band band, const cl::Event& ready) {
  const std::uint32_t rows = band.size.height;
  const auto fetch = [&](std::uint32_t top) { return download(canvas, top, std::min(piece_rows_, rows - top)); };
  ready.wait();
  Milliseconds encoding{};
  // A band that is sent again may have been written in part.
  std::uint32_t top = rows_written_ - band.top;
  for (Rows piece = top < rows ? fetch(top) : Rows{}; piece.height > 0;) {
    top += piece.height;
    std::future<Rows> next = top < rows ? std::async(std::launch::async, fetch, top) : std::future<Rows>();
    const Stopwatch stopwatch;
    for (Sink* sink : sinks_) sink->write(piece);
    encoding += stopwatch.elapsed();
    rows_written_ += piece.height;
    piece = next.valid() ? next.get() : Rows{};
  }
  rows_settled_ += rows;
  timer_.add(Stage::Encode, encoding);
}

StageTimes Delivery::finish() {
  if (underway_.valid()) underway_.get();
  const Stopwatch encoding;
  for (Sink* sink : sinks_) sink->finish();
  timer_.add(Stage::Encode, encoding.elapsed());
  return timer_.take();
}

}  // namespace escapade
